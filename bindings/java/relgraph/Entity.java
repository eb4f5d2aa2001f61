package relgraph;

/** The entity {@code text.substring(start, end)} of its document. Its type may be null. */
public record Entity(int start, int end, String type) {
  public Entity(int start, int end) {
    this(start, end, null);
  }
}

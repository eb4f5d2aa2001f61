package relgraph;

/** An ordered pair of indices of entities: to learn from, or with a null label to classify. */
public record Relation(int head, int tail, String label) {
  public Relation(int head, int tail) {
    this(head, tail, null);
  }
}

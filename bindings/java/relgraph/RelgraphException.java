package relgraph;

import java.lang.foreign.MemorySegment;

/** A failure that the library reports. */
public final class RelgraphException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The codes of relgraph.h, in order. {@code OTHER} is any that a later library adds. */
  public enum Code {
    OTHER,
    ARGUMENT,
    INPUT,
    LIMIT,
    MODEL,
    DEVICE,
    IO,
    CANCELLED,
    INTERNAL
  }

  private final Code code;
  private final int line;

  RelgraphException(Code code, String message, int line) {
    super(message);
    this.code = code;
    this.line = line;
  }

  static RelgraphException copy(MemorySegment error) {
    if (Native.isNull(error)) {
      return null;
    }
    int number = Native.code("error_code", error);
    var code = number < Code.values().length ? Code.values()[number] : Code.OTHER;
    return new RelgraphException(
        code, Native.string("error_message", error), Native.size("error_line", error));
  }

  public Code code() {
    return code;
  }

  /** The line at fault, counted from 1, or 0 if the error is not about one line. */
  public int line() {
    return line;
  }
}

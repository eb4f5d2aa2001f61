package relgraph;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * A call's figures, and the errors that it went on after. A key names a value, such as "macro_f1"
 * or "labels/0/recall".
 */
public final class Report {
  private final MemorySegment report;
  private final String json;
  private final List<RelgraphException> errors;

  /** A report is small, so the garbage collector frees it. */
  @SuppressWarnings("restricted")
  Report(MemorySegment pointer) {
    json = Native.string("report_json", pointer);
    errors = Native.list("report_error", pointer, RelgraphException::copy);
    report = pointer.reinterpret(Arena.ofAuto(), it -> Native.run("report_free", it));
  }

  /** The whole object on one line. */
  public String json() {
    return json;
  }

  /** The errors for which the command line would exit with status 1. */
  public List<RelgraphException> errors() {
    return errors;
  }

  /** False is 0, true is 1, and null is NaN. */
  public double number(String key) {
    var out = new Call.Out();
    Call.run("report_number", report, key, out);
    return out.number();
  }

  /** Null is an empty string. */
  public String text(String key) {
    return Call.text("report_text", report, key);
  }

  /** The length of a list. */
  public int length(String key) {
    var out = new Call.Out();
    Call.run("report_length", report, key, out);
    return out.size();
  }

  @Override
  public String toString() {
    return json;
  }
}

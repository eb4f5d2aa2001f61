package relgraph;

import java.lang.foreign.MemorySegment;
import java.util.function.Function;

/** What a call made, and its report. */
public record Reported<T>(T value, Report report) {
  static <T> Reported<T> from(Function<MemorySegment, T> take, String call, Object... arguments) {
    var value = new Call.Out();
    var report = new Report(Call.make(call, Call.append(arguments, value)));
    return new Reported<>(take.apply(value.pointer()), report);
  }
}

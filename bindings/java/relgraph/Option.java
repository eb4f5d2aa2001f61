package relgraph;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.Consumer;

/** A setting for a call, which ignores those that do not concern it. */
public final class Option {
  private final String name;
  private final String value;
  private final Consumer<Progress> observer;

  private Option(String name, String value, Consumer<Progress> observer) {
    this.name = name;
    this.value = value;
    this.observer = observer;
  }

  /** Spells an option as the command line does: {@code --shots 5} is {@code of("shots", 5)}. */
  public static Option of(String name, Object value) {
    return new Option(name, value.toString(), null);
  }

  /**
   * Has {@code observer} called between batches, on the calling thread. If it throws, the call
   * stops and then throws the same.
   */
  public static Option progress(Consumer<Progress> observer) {
    return new Option(null, null, Objects.requireNonNull(observer));
  }

  static MemorySegment convert(Option[] options, Call call) {
    var converted = Call.make("options_new");
    call.atEnd(() -> Native.run("options_free", converted));
    Consumer<Progress> observer = _ -> {};
    for (var option : options) {
      if (option.observer == null) {
        Call.run("options_set", converted, option.name, option.value);
      } else {
        observer = option.observer;
      }
    }
    call.watch(converted, observer);
    return converted;
  }
}

package relgraph;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** A call that can fail, and what its arguments hold while it runs. */
final class Call implements AutoCloseable {
  /** Text that is passed as a pointer and a length. A plain string is a name, ending in a NUL. */
  record Contents(String text) {}

  /** An output parameter, which the call fills with a pointer, a size_t or a double. */
  static final class Out {
    private MemorySegment slot;
    private long bits;

    MemorySegment pointer() {
      return MemorySegment.ofAddress(bits);
    }

    int size() {
      return Math.toIntExact(bits);
    }

    double number() {
      return Double.longBitsToDouble(bits);
    }
  }

  private final Arena arena = Arena.ofConfined();
  private final Deque<Runnable> cleanups = new ArrayDeque<>();
  private Watch watch;

  static void run(String name, Object... arguments) {
    try (var call = new Call()) {
      var converted = new ArrayList<>();
      for (var argument : arguments) {
        call.convert(argument, converted);
      }
      call.check(name, converted.toArray());
      for (var argument : arguments) {
        if (argument instanceof Out out) {
          out.bits = out.slot.get(JAVA_LONG, 0);
        }
      }
    }
  }

  /** Runs a call whose last parameter gives a new handle. */
  static MemorySegment make(String name, Object... arguments) {
    var out = new Out();
    run(name, append(arguments, out));
    return out.pointer();
  }

  static Object[] append(Object[] arguments, Out out) {
    var all = Arrays.copyOf(arguments, arguments.length + 1);
    all[arguments.length] = out;
    return all;
  }

  static String text(String name, Object... arguments) {
    return Native.takeText(make(name, arguments));
  }

  /** Runs a call whose arguments are converted already, which is quicker. */
  void check(String name, Object... converted) {
    var error = Native.pointer(name, converted);
    if (!Native.isNull(error)) {
      atEnd(() -> Native.run("error_free", error));
      if (watch != null) {
        watch.rethrow();
      }
      throw RelgraphException.copy(error);
    }
  }

  void atEnd(Runnable cleanup) {
    cleanups.push(cleanup);
  }

  void watch(MemorySegment options, Consumer<Progress> observer) {
    watch = new Watch(options, observer, this);
  }

  @Override
  public void close() {
    try (arena) {
      cleanups.forEach(Runnable::run);
    }
  }

  private void convert(Object argument, List<Object> converted) {
    switch (argument) {
      case null -> converted.add(MemorySegment.NULL);
      case String _, Path _ -> converted.add(name(argument.toString()));
      case Contents(String text) -> {
        var bytes = contents(text);
        converted.addAll(List.of(bytes, bytes.byteSize()));
      }
      case String[] names -> {
        var array = arena.allocate(ADDRESS, names.length);
        for (int i = 0; i < names.length; i++) {
          array.setAtIndex(ADDRESS, i, name(names[i]));
        }
        converted.add(array);
      }
      case Out out -> converted.add(out.slot = arena.allocate(JAVA_LONG));
      case Handle handle -> converted.add(handle.use(this));
      case Option[] options -> converted.add(Option.convert(options, this));
      case Integer size when size < 0 -> throw new IndexOutOfBoundsException(size);
      default -> converted.add(argument);
    }
  }

  MemorySegment contents(String text) {
    var terminated = arena.allocateFrom(wellFormed(text));
    return terminated.asSlice(0, terminated.byteSize() - 1);
  }

  MemorySegment name(String name) {
    if (name == null) {
      return MemorySegment.NULL;
    }
    if (name.indexOf(0) >= 0) {
      throw new IllegalArgumentException('"' + name.replace("\0", "\\0") + "\" holds a NUL");
    }
    return arena.allocateFrom(wellFormed(name));
  }

  /** Java's encoder would write a question mark for a lone surrogate. */
  private static String wellFormed(String text) {
    for (int index = 0; index < text.length(); index++) {
      if (Character.isSurrogate(text.charAt(index))) {
        if (!Character.isSupplementaryCodePoint(text.codePointAt(index))) {
          throw new IllegalArgumentException("there is a lone surrogate at index " + index);
        }
        index++;
      }
    }
    return text;
  }
}

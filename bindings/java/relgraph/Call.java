package relgraph;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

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
      var error = Native.pointer(name, converted.toArray());
      if (!Native.isNull(error)) {
        call.atEnd(() -> Native.run("error_free", error));
        if (call.watch != null) {
          call.watch.rethrow();
        }
        throw RelgraphException.copy(error);
      }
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
        var bytes = arena.allocateFrom(JAVA_BYTE, wellFormed(text).getBytes(UTF_8));
        converted.addAll(List.of(bytes, bytes.byteSize()));
      }
      case String[] names -> {
        var array = arena.allocate(ADDRESS, names.length);
        for (int i = 0; i < names.length; i++) {
          array.setAtIndex(ADDRESS, i, names[i] == null ? MemorySegment.NULL : name(names[i]));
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

  private MemorySegment name(String name) {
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

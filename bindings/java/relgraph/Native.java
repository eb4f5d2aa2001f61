package relgraph;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The functions of relgraph.h, by their names without the prefix. Each parameter is a pointer, a
 * size_t or a flag, so a call's arguments give its signature.
 */
@SuppressWarnings("restricted")
final class Native {
  private static final SymbolLookup LIBRARY = load();
  private static final Map<String, MethodHandle> FUNCTIONS = new ConcurrentHashMap<>();

  private Native() {}

  static void run(String name, Object... arguments) {
    invoke(null, name, arguments);
  }

  static MemorySegment pointer(String name, Object... arguments) {
    return (MemorySegment) invoke(ADDRESS, name, arguments);
  }

  /** RELGRAPH_NONE becomes -1. */
  static int size(String name, Object... arguments) {
    return Math.toIntExact((long) invoke(JAVA_LONG, name, arguments));
  }

  static int code(String name, Object... arguments) {
    return (int) invoke(JAVA_INT, name, arguments);
  }

  static float score(String name, Object... arguments) {
    return (float) invoke(JAVA_FLOAT, name, arguments);
  }

  static String string(String name, Object... arguments) {
    return copyString(pointer(name, arguments));
  }

  /** Copies the items that an indexed accessor gives before its first NULL. */
  static <T> List<T> list(String name, MemorySegment owner, Function<MemorySegment, T> copy) {
    var items = new ArrayList<T>();
    for (MemorySegment item; !isNull(item = pointer(name, owner, items.size())); ) {
      items.add(copy.apply(item));
    }
    return List.copyOf(items);
  }

  static boolean isNull(MemorySegment pointer) {
    return pointer.address() == 0;
  }

  static String copyString(MemorySegment string) {
    return isNull(string) ? null : string.reinterpret(Long.MAX_VALUE).getString(0);
  }

  static float[] copyFloats(MemorySegment start, int count) {
    return isNull(start) ? null : start.reinterpret((long) count * Float.BYTES).toArray(JAVA_FLOAT);
  }

  static String takeText(MemorySegment text) {
    try {
      var bytes = pointer("text_data", text).reinterpret(size("text_length", text));
      return new String(bytes.toArray(JAVA_BYTE), UTF_8);
    } finally {
      run("text_free", text);
    }
  }

  private static SymbolLookup load() {
    var file = System.getenv().getOrDefault("RELGRAPH_LIBRARY", System.mapLibraryName("relgraph"));
    try {
      return SymbolLookup.libraryLookup(file, Arena.global());
    } catch (IllegalArgumentException _) {
      throw new UnsatisfiedLinkError(
          "cannot load " + file + ": set RELGRAPH_LIBRARY to the path of librelgraph.so");
    }
  }

  private static Object invoke(MemoryLayout result, String name, Object[] arguments) {
    var function = FUNCTIONS.computeIfAbsent(name, _ -> link(result, name, arguments));
    try {
      return (Object) function.invokeExact(arguments);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable checked) {
      throw new AssertionError(checked);
    }
  }

  private static MethodHandle link(MemoryLayout result, String name, Object[] arguments) {
    var parameters = Arrays.stream(arguments).map(Native::layout).toArray(MemoryLayout[]::new);
    var signature =
        result == null
            ? FunctionDescriptor.ofVoid(parameters)
            : FunctionDescriptor.of(result, parameters);
    var address =
        LIBRARY
            .find("relgraph_" + name)
            .orElseThrow(() -> new UnsatisfiedLinkError("this librelgraph lacks relgraph_" + name));
    return Linker.nativeLinker()
        .downcallHandle(address, signature)
        .asType(MethodType.genericMethodType(arguments.length))
        .asSpreader(Object[].class, arguments.length);
  }

  /** The linker widens a boolean to the 32 bits of a flag. */
  private static MemoryLayout layout(Object argument) {
    return switch (argument) {
      case Number _ -> JAVA_LONG;
      case Boolean _ -> JAVA_BOOLEAN;
      default -> ADDRESS;
    };
  }
}

package relgraph;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The functions of relgraph.h, by their names without the prefix.
 *
 * <p>Each takes at most six pointers, sizes and flags. On x86-64 and AArch64 those travel in the
 * same registers, and a function ignores the ones that it does not declare. So two method handles
 * serve for all, which the JVM compiles much sooner than one for each function.
 */
@SuppressWarnings("restricted")
final class Native {
  private static final int REGISTERS = 6;
  private static final MethodHandle TO_WORD = returning(JAVA_LONG);
  private static final MethodHandle TO_FLOAT = returning(JAVA_FLOAT);
  private static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
  private static final SymbolLookup LIBRARY = load();
  private static final Map<String, MemorySegment> FUNCTIONS = new ConcurrentHashMap<>();

  private Native() {}

  static void run(String name, Object... arguments) {
    invoke(false, name, arguments);
  }

  static MemorySegment pointer(String name, Object... arguments) {
    return MemorySegment.ofAddress(invoke(false, name, arguments));
  }

  /** RELGRAPH_NONE becomes -1. */
  static int size(String name, Object... arguments) {
    return Math.toIntExact(invoke(false, name, arguments));
  }

  static int code(String name, Object... arguments) {
    return (int) invoke(false, name, arguments);
  }

  static float score(String name, Object... arguments) {
    return Float.intBitsToFloat((int) invoke(true, name, arguments));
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
    return isNull(string) ? null : MEMORY.getString(string.address());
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

  private static MethodHandle returning(MemoryLayout result) {
    var parameters = Collections.nCopies(REGISTERS, JAVA_LONG).toArray(MemoryLayout[]::new);
    return Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(result, parameters));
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

  private static MemorySegment find(String name) {
    return LIBRARY
        .find("relgraph_" + name)
        .orElseThrow(() -> new UnsatisfiedLinkError("this librelgraph lacks relgraph_" + name));
  }

  /** Returns the bits of the result. */
  private static long invoke(boolean isFloat, String name, Object[] arguments) {
    var function = FUNCTIONS.computeIfAbsent(name, Native::find);
    Objects.checkIndex(arguments.length, REGISTERS + 1);
    long a = word(arguments, 0), b = word(arguments, 1), c = word(arguments, 2);
    long d = word(arguments, 3), e = word(arguments, 4), f = word(arguments, 5);
    try {
      return isFloat
          ? Float.floatToRawIntBits((float) TO_FLOAT.invokeExact(function, a, b, c, d, e, f))
          : (long) TO_WORD.invokeExact(function, a, b, c, d, e, f);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable checked) {
      throw new AssertionError(checked);
    } finally {
      // The garbage collector frees a report once nothing refers to its segment.
      Reference.reachabilityFence(arguments);
    }
  }

  private static long word(Object[] arguments, int index) {
    var argument = index < arguments.length ? arguments[index] : MemorySegment.NULL;
    if (argument instanceof MemorySegment pointer) {
      return pointer.address();
    }
    return argument instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) argument).longValue();
  }
}

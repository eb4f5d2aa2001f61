package relgraph;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Passes on a call's progress. Stops it if the observer throws or the thread is interrupted. */
@SuppressWarnings("restricted")
final class Watch {
  /** By the address of their cancel handles. Making a stub is slow, so all calls share one. */
  private static final Map<Long, Watch> RUNNING = new ConcurrentHashMap<>();

  private static final MemorySegment STUB = stub();
  private static final long PROGRESS_BYTES = 36;

  private final Consumer<Progress> observer;
  private Throwable thrown;

  Watch(MemorySegment options, Consumer<Progress> observer, Call call) {
    this.observer = observer;
    var cancel = Call.make("cancel_new");
    RUNNING.put(cancel.address(), this);
    call.atEnd(
        () -> {
          RUNNING.remove(cancel.address());
          Native.run("cancel_free", cancel);
        });
    Call.run("options_set_cancel", options, cancel);
    Call.run("options_set_observer", options, STUB, cancel);
  }

  /** Throws what the observer threw, be it a checked exception of another JVM language. */
  @SuppressWarnings("unchecked")
  <T extends Throwable> void rethrow() throws T {
    if (thrown != null) {
      throw (T) thrown;
    }
  }

  /** An exception that left this method would end the JVM. */
  private static void observe(MemorySegment cancel, MemorySegment progress) {
    var watch = RUNNING.get(cancel.address());
    try {
      var fields = progress.reinterpret(PROGRESS_BYTES);
      watch.observer.accept(
          new Progress(
              fields.get(JAVA_LONG, 0),
              fields.get(JAVA_LONG, 8),
              fields.get(JAVA_LONG, 16),
              fields.get(JAVA_INT, 24) != 0,
              fields.get(JAVA_FLOAT, 28),
              fields.get(JAVA_FLOAT, 32)));
    } catch (Throwable thrown) {
      watch.thrown = thrown;
    }
    if (watch.thrown != null || Thread.currentThread().isInterrupted()) {
      Native.run("cancel_trigger", cancel);
    }
  }

  private static MemorySegment stub() {
    var signature = FunctionDescriptor.ofVoid(ADDRESS, ADDRESS);
    try {
      var type = signature.toMethodType();
      var observe = MethodHandles.lookup().findStatic(Watch.class, "observe", type);
      return Linker.nativeLinker().upcallStub(observe, signature, Arena.global());
    } catch (ReflectiveOperationException impossible) {
      throw new AssertionError(impossible);
    }
  }
}

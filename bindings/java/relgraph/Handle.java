package relgraph;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;

/** Memory of the library's. Threads may share it, and may close it while others use it. */
public abstract sealed class Handle implements AutoCloseable
    permits Batch, Embedder, Index, Model, Prompter {
  private static final Cleaner CLEANER = Cleaner.create();

  /** The users are the calls in progress, and the handle itself until it is closed. */
  private record Shared(MemorySegment pointer, String free, AtomicInteger users) {
    void release() {
      if (users.decrementAndGet() == 0) {
        Native.run(free, pointer);
      }
    }
  }

  private final Shared shared;
  private final Cleaner.Cleanable ownership;
  private volatile boolean closed;

  Handle(MemorySegment pointer, String free) {
    shared = new Shared(pointer, free, new AtomicInteger(1));
    ownership = CLEANER.register(this, shared::release);
  }

  /** Lends the pointer until the call ends. */
  MemorySegment use(Call call) {
    if (closed || shared.users.getAndUpdate(users -> users == 0 ? 0 : users + 1) == 0) {
      throw new IllegalStateException(getClass().getSimpleName() + " is closed");
    }
    // Until the call counted as a user, the cleaner could have freed an unreachable handle.
    Reference.reachabilityFence(this);
    call.atEnd(shared::release);
    return shared.pointer;
  }

  /**
   * Frees the memory as soon as the calls in progress have returned. It does not wait for them, and
   * may be called again. Later calls throw {@link IllegalStateException}.
   */
  @Override
  public void close() {
    closed = true;
    ownership.clean();
  }
}

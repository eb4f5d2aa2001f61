package relgraph;

import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Labelled pairs to retrieve. {@link #add} and the other calls wait for each other, so an observer
 * may not use the index that it reports on.
 */
public final class Index extends Handle {
  private final ReentrantReadWriteLock access = new ReentrantReadWriteLock();

  private Index(MemorySegment index) {
    super(index, "index_free");
  }

  /** Makes an empty index, which outlives the embedder's {@code close}. */
  public static Index of(Embedder embedder) {
    return new Index(Call.make("index_new", embedder));
  }

  public static Index open(Path folder, Option... options) {
    return new Index(Call.make("index_open", folder, options));
  }

  /** Throws if {@link #save} would refuse the folder. */
  public static void checkDestination(Path folder) {
    Call.run("index_check_destination", folder);
  }

  /** Embeds and keeps the labelled pairs of a batch. */
  public void add(Batch examples, Option... options) {
    try (var call = new Call()) {
      Call.run("index_add", use(call, access.writeLock()), examples, options);
    }
  }

  /** Writes to a new or empty folder, or in place of an earlier index. */
  public void save(Path folder) {
    Call.run("index_save", this, folder);
  }

  /** The number of pairs. */
  public int size() {
    try (var call = new Call()) {
      return Native.size("index_count", use(call));
    }
  }

  public Report describe() {
    return new Report(Call.make("index_describe", this));
  }

  /** Finds each pair's neighbours, and labels it with their vote. */
  public List<Row> retrieve(Batch batch, Option... options) {
    return Row.from("retrieve", this, batch, options);
  }

  @Override
  MemorySegment use(Call call) {
    return use(call, access.readLock());
  }

  private MemorySegment use(Call call, Lock lock) {
    if (access.isWriteLockedByCurrentThread() || access.getReadHoldCount() > 0) {
      throw new IllegalStateException("an observer used the index that it reports on");
    }
    lock.lock();
    call.atEnd(lock::unlock);
    return super.use(call);
  }
}

package relgraph;

import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;

/** The documents of a call. It never changes. A document that cannot be read keeps its place. */
public final class Batch extends Handle {
  private final int size;

  private Batch(MemorySegment batch) {
    super(batch, "batch_free");
    size = Native.size("batch_count", batch);
  }

  /** Copies documents. An {@link IllegalArgumentException} names one that cannot be built. */
  public static Batch of(List<Document> documents) {
    var batch = Call.make("batch_new");
    try {
      for (var document : documents) {
        try {
          document.addTo(batch);
        } catch (RuntimeException cause) {
          var place = "documents[" + Native.size("batch_count", batch) + "]";
          throw new IllegalArgumentException(place + ": " + cause.getMessage(), cause);
        }
      }
    } catch (RuntimeException | Error failure) {
      Native.run("batch_free", batch);
      throw failure;
    }
    return new Batch(batch);
  }

  public static Batch of(Document... documents) {
    return of(List.of(documents));
  }

  /** Reads JSON Lines, whose offsets count code points. */
  public static Batch parse(String jsonl) {
    return new Batch(Call.make("batch_from_jsonl", new Call.Contents(jsonl)));
  }

  /** Reads a whole file of JSON Lines. */
  public static Batch open(Path file) {
    return new Batch(Call.make("batch_open", file));
  }

  /** Reads a corpus in a format such as "brat" or "semeval", and reports what it left out. */
  public static Reported<Batch> convert(String format, Path path, Option... options) {
    return Reported.from(Batch::new, "convert", format, path, options);
  }

  /** The number of documents, bad ones included. */
  public int size() {
    return size;
  }

  /** Copies a document out, or throws the error that stands in its place. */
  public Document get(int index) {
    return Document.take(Call.make("batch_document", this, index));
  }

  public String toJsonl() {
    return Call.text("batch_to_jsonl", this);
  }

  /** Copies the batch with its AMR graphs aligned to their words, and reports the coverage. */
  public Reported<Batch> align(Option... options) {
    return Reported.from(Batch::new, "align", this, options);
  }

  /** Finds the path between the entities of each pair. */
  public List<Row> trim(Option... options) {
    return Row.from("trim", this, options);
  }
}

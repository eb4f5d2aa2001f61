package relgraph;

import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;

/** Turns pairs and graphs into vectors of length 1. */
public final class Embedder extends Handle {
  private final int width;

  private Embedder(MemorySegment embedder) {
    super(embedder, "embedder_free");
    width = Native.size("embedder_width", embedder);
  }

  /** Loads a Hugging Face checkpoint or any relgraph model. */
  public static Embedder open(Path folder, Option... options) {
    return new Embedder(Call.make("embedder_open", folder, options));
  }

  /** Learns from the AMR graphs of documents, without labels. */
  public static Embedder train(Path encoder, Batch batch, Option... options) {
    return new Embedder(Call.make("train_embedder", encoder, batch, options));
  }

  /** Learns from the graphs of a Penman text. */
  public static Embedder trainPenman(Path encoder, String penman, Option... options) {
    var graphs = new Call.Contents(penman);
    return new Embedder(Call.make("train_embedder_penman", encoder, graphs, options));
  }

  /** Writes to a new or empty folder, or in place of an earlier model. */
  public void save(Path folder) {
    Call.run("embedder_save", this, folder);
  }

  /** The number of floats in a vector. */
  public int width() {
    return width;
  }

  public Report describe() {
    return new Report(Call.make("embedder_describe", this));
  }

  /** Gives each pair a vector. */
  public List<Row> embed(Batch batch, Option... options) {
    return Row.from("embed", this, batch, options);
  }

  /** Gives each graph of a Penman text a vector. */
  public List<Row> embedPenman(String penman, Option... options) {
    return Row.from("embed_penman", this, new Call.Contents(penman), options);
  }
}

package relgraph;

import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;

/** A loaded classifier, with its own pool of threads. */
public final class Model extends Handle {
  private final List<String> labels;

  private Model(MemorySegment model) {
    super(model, "model_free");
    labels = Native.list("model_label", model, Native::copyString);
  }

  public static Model open(Path folder, Option... options) {
    return new Model(Call.make("model_open", folder, options));
  }

  /**
   * Learns the labels of the examples in closed form, on a frozen encoder. The pairs of {@code
   * unlabelled}, which may be null, show how common each relation is.
   */
  public static Model fit(Path encoder, Batch examples, Batch unlabelled, Option... options) {
    return new Model(Call.make("fit", encoder, examples, unlabelled, options));
  }

  /** Learns by gradient descent. The best epoch is chosen on {@code dev}, which may be null. */
  public static Model train(Path encoder, Batch examples, Batch dev, Option... options) {
    return new Model(Call.make("train", encoder, examples, dev, options));
  }

  /** Throws if {@link #save} would refuse the folder. */
  public static void checkDestination(Path folder) {
    Call.run("model_check_destination", folder);
  }

  /** Writes to a new or empty folder, or in place of an earlier model. */
  public void save(Path folder) {
    Call.run("model_save", this, folder);
  }

  /** In sorted order. */
  public List<String> labels() {
    return labels;
  }

  public Report describe() {
    return new Report(Call.make("model_describe", this));
  }

  /** Names the relation of each pair. A bad document gets a row with its error. */
  public List<Row> classify(Batch batch, Option... options) {
    return Row.from("classify", this, batch, options);
  }

  /** Tests the model on labelled documents. */
  public Report evaluate(Batch batch, Option... options) {
    return new Report(Call.make("evaluate", this, batch, options));
  }
}

package relgraph;

import java.nio.file.Path;
import java.util.List;

/** The calls that need no batch or model. */
public final class Relgraph {
  private Relgraph() {}

  /** The version of the library that is running. */
  public static String version() {
    return Native.string("version");
  }

  /** Ties the nodes of each graph in a Penman text to its words, and reports the coverage. */
  public static Reported<String> alignPenman(String penman) {
    return Reported.from(Native::takeText, "align_penman", new Call.Contents(penman));
  }

  /** Like {@link Model#evaluate}, from labels. A null prediction is a pair without an answer. */
  public static Report evaluate(List<String> gold, List<String> predicted, Option... options) {
    String[] right = gold.toArray(String[]::new), given = predicted.toArray(String[]::new);
    if (right.length != given.length) {
      throw new IllegalArgumentException(
          right.length + " gold labels, but " + given.length + " predicted");
    }
    return new Report(Call.make("evaluate_labels", right, given, right.length, options));
  }

  /**
   * Does the runs of a plan that the folder does not hold yet, and reports its results.json. Unless
   * it is null, {@code encoder} is the folder of the encoder that the plan names.
   */
  public static Report experiment(Path plan, Path encoder, Path folder, Option... options) {
    return new Report(Call.make("experiment", plan, encoder, folder, options));
  }
}

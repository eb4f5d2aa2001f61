package relgraph;

import java.util.List;

/** Writes prompts for a language model, and reads its answers. */
public final class Prompter extends Handle {
  /** What an answer says. The label is null if it names none, and {@code found} says why. */
  public record Reading(String label, String found) {}

  /** Asks for the labels that an index holds. */
  public Prompter(Index index, Option... options) {
    super(Call.make("prompter_new", index, options), "prompter_free");
  }

  /** Like {@link Index#retrieve}, with a prompt in each row unless the vote is to stand. */
  public List<Row> prompt(Index index, Batch batch, Option... options) {
    return Row.from("prompt", this, index, batch, options);
  }

  /** Finds the label in an answer, which is cut off if it ended at the server's length limit. */
  public Reading read(String answer, boolean cutOff) {
    // The strings belong to the prompter, so it is held until they are copied.
    try (var call = new Call()) {
      Call.Out label = new Call.Out(), found = new Call.Out();
      Call.run("prompter_read", use(call), new Call.Contents(answer), cutOff, label, found);
      return new Reading(Native.copyString(label.pointer()), Native.copyString(found.pointer()));
    }
  }
}

package relgraph;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * One line of results: a pair, or a bad document. What it lacks is null, -1, NaN or an empty list.
 *
 * @param document its index in the batch
 * @param json the line that the command line prints, unless it has a vector
 * @param error why the document has no answers
 * @param score a probability, a share of the vote, or a neighbour's similarity
 * @param top as many labels as the option "top" asks for, best first
 * @param notes what was missing for the pair
 * @param path from {@link Batch#trim}, as Penman
 * @param edges the length of that path
 * @param vector from {@link Embedder#embed}
 * @param neighbours from {@link Index#retrieve}, nearest first
 * @param context a neighbour's sentences
 * @param prompt from {@link Prompter#prompt}
 */
public record Row(
    int document,
    String id,
    String json,
    RelgraphException error,
    int head,
    int tail,
    String headText,
    String tailText,
    String label,
    float score,
    List<LabelScore> top,
    List<String> notes,
    String path,
    int edges,
    float[] vector,
    List<Row> neighbours,
    String context,
    String prompt,
    String systemPrompt) {

  /** A label and its probability. */
  public record LabelScore(String label, float score) {}

  static List<Row> from(String call, Object... arguments) {
    var results = Call.make(call, arguments);
    try {
      return Native.list("results_row", results, Row::copy);
    } finally {
      Native.run("results_free", results);
    }
  }

  private static Row copy(MemorySegment row) {
    var top = new ArrayList<LabelScore>();
    for (var label : Native.list("row_top_label", row, Native::copyString)) {
      top.add(new LabelScore(label, Native.score("row_top_score", row, top.size())));
    }
    var vector =
        Native.copyFloats(Native.pointer("row_vector", row), Native.size("row_vector_length", row));
    return new Row(
        Native.size("row_document", row),
        Native.string("row_id", row),
        vector == null ? Native.string("row_json", row) : null, // Spelling one out is slow.
        RelgraphException.copy(Native.pointer("row_error", row)),
        Native.size("row_head", row),
        Native.size("row_tail", row),
        Native.string("row_head_text", row),
        Native.string("row_tail_text", row),
        Native.string("row_label", row),
        Native.score("row_score", row),
        List.copyOf(top),
        Native.list("row_note", row, Native::copyString),
        Native.string("row_path", row),
        Native.size("row_edges", row),
        vector,
        Native.list("row_neighbour", row, Row::copy),
        Native.string("row_context", row),
        Native.string("row_prompt", row),
        Native.string("row_system_prompt", row));
  }
}

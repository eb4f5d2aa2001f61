// Aligning, trimming and converting.

#include "check.h"

#define TREE                                \
  "1\tGeese\t_\t_\t_\t_\t2\tnsubj\t_\t_\n"  \
  "2\tate\t_\t_\t_\t_\t0\troot\t_\t_\n"     \
  "3\tgrass\t_\t_\t_\t_\t2\tobj\t_\t_\n"
#define AMR "(e / eat-01 :ARG0 (g / goose) :ARG1 (g2 / grass))"

static void penman(void) {
  relgraph_text *aligned;
  relgraph_report *report;
  OK(relgraph_align_penman(SIZED("# ::snt Cut\n(c / cut-01\n\n# ::snt Geese ate grass\n" AMR),
                           &aligned, &report));
  const char *text = relgraph_text_data(aligned);
  CHECK(strstr(text, "# ::snt Cut\n(c / cut-01\n\n") == text && strstr(text, "(g / goose~e.0)"));
  CHECK(number(report, "aligned_nodes") == 3 && number(report, "aligned_share") == 1);
  IS_ERROR(relgraph_report_error(report, 0), INPUT, "graph 1");
  CHECK(relgraph_report_error(report, 1) == NULL);
  relgraph_report_free(report);
  relgraph_text_free(aligned);
}

// Both graphs; a broken AMR; no graph.
static relgraph_batch *three_documents(void) {
  relgraph_batch *batch;
  OK(relgraph_batch_new(&batch));
  relgraph_document *document = pair_in("Geese ate grass", "Geese", "grass");
  OK(relgraph_document_set_conllu(document, SIZED(TREE)));
  OK(relgraph_document_set_amr(document, SIZED(AMR)));
  OK(relgraph_batch_add(batch, document));
  OK(relgraph_document_set_amr(document, SIZED("(e / eat-01")));
  add_and_free(batch, document);
  add_and_free(batch, pair_in("Ada met Bob", "Ada", "Bob"));
  return batch;
}

static void align(const relgraph_batch *batch) {
  relgraph_batch *aligned;
  relgraph_report *report;
  OK(relgraph_align(batch, NULL, &aligned, &report));
  CHECK(relgraph_batch_count(aligned) == 3 && number(report, "pairs") == 2);
  CHECK(number(report, "pairs_without_graph") == 1 && number(report, "without_node_share") == 0.5);
  IS_ERROR(relgraph_report_error(report, 0), INPUT, "line 2: amr");

  relgraph_document *document;
  relgraph_text *amr, *jsonl;
  OK(relgraph_batch_document(aligned, 0, &document));
  OK(relgraph_document_amr(document, &amr));
  CHECK(strstr(relgraph_text_data(amr), "(g2 / grass~e.2)") != NULL);
  OK(relgraph_batch_to_jsonl(aligned, &jsonl));
  CHECK(strstr(relgraph_text_data(jsonl), "}\n{\"id\":2,\"line\":2,\"error\":\"amr") != NULL);

  relgraph_text_free(jsonl);
  relgraph_text_free(amr);
  relgraph_document_free(document);
  relgraph_report_free(report);
  relgraph_batch_free(aligned);
}

static void trim(const relgraph_batch *batch) {
  relgraph_results *results;
  OK(relgraph_trim(batch, NULL, &results));
  const relgraph_row *row = relgraph_results_row(results, 0);
  CHECK(strstr(relgraph_row_path(row), ":ARG0-of (e / eat-01") && relgraph_row_edges(row) == 2);
  CHECK(relgraph_row_tail(row) == 1 && !relgraph_row_note(row, 0) && !relgraph_row_label(row));
  IS_ERROR(relgraph_row_error(relgraph_results_row(results, 1)), INPUT, "line 2: amr");
  row = relgraph_results_row(results, 2);
  CHECK(relgraph_row_path(row) == NULL && relgraph_row_edges(row) == RELGRAPH_NONE);
  SAME(relgraph_row_note(row, 0), "no_graph");
  relgraph_results_free(results);

  relgraph_options *options = option("graph", "dep");
  OK(relgraph_trim(batch, options, &results));
  CHECK(strstr(relgraph_row_path(relgraph_results_row(results, 1)), ":nsubj-of") != NULL);
  relgraph_results_free(results);
  OK(relgraph_options_set(options, "graph", "none"));
  FAILS(relgraph_trim(batch, options, &results), ARGUMENT, "needs a graph");
  relgraph_options_free(options);
}

static void convert(void) {
  relgraph_options *options = option("direction", "given");
  OK(relgraph_options_set(options, "labels", write_file("map", "{\"Food-Eater\": \"feeds\"}")));
  OK(relgraph_options_set(options, "ids", write_file("ids.txt", "1\n2\n")));
  OK(relgraph_options_set(options, "pair-by", "id"));
  OK(relgraph_options_set(options, "conllu", write_file("trees", "# sent_id = 1\n" TREE)));
  OK(relgraph_options_set(options, "amr", write_file("graphs", "# ::id 1\n" AMR)));
  const char *corpus =
      write_file("corpus.txt",
                 "1\t\"<e1>Geese</e1> ate <e2>grass</e2>\"\nFood-Eater(e2,e1)\nComment:\n\n"
                 "2\t\"<e1>Cows</e1> ate hay\"\nOther\nComment:\n\n"
                 "3\t\"<e1>Ada</e1> met <e2>Bob</e2>\"\nOther\nComment:\n");
  relgraph_batch *batch;
  relgraph_report *report;
  FAILS(relgraph_convert("xml", corpus, NULL, &batch, &report), ARGUMENT, "unknown corpus format");
  OK(relgraph_convert("semeval", corpus, options, &batch, &report));
  CHECK(relgraph_batch_count(batch) == 2);
  IS_ERROR(relgraph_report_error(report, 0), INPUT, "corpus.txt, line 5");
  CHECK(strstr(relgraph_report_json(report), "{\"notices\":[") != NULL);
  CHECK(strstr(relgraph_report_json(report), "documents: 1, pairs: 1") != NULL);

  relgraph_text *jsonl;
  OK(relgraph_batch_to_jsonl(batch, &jsonl));
  const char *text = relgraph_text_data(jsonl);
  CHECK(strstr(text, "{\"head\":1,\"tail\":0,\"label\":\"feeds\"}") != NULL);
  CHECK(strstr(text, "nsubj") && strstr(text, "eat-01"));

  relgraph_text_free(jsonl);
  relgraph_report_free(report);
  relgraph_batch_free(batch);
  relgraph_options_free(options);
}

int main(void) {
  relgraph_batch *batch = three_documents();
  penman();
  align(batch);
  trim(batch);
  convert();
  relgraph_batch_free(batch);
}

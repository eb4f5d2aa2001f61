// Aligns an AMR graph with its sentence, and trims it to the path between two entities. Neither
// needs a model.

#include <string.h>

#include "check.h"

static const char TEXT[] = "Pour the rum into a bottle.";
static const char AMR[] = "(p / pour-01 :ARG1 (r / rum) :ARG3 (b / bottle) :mode imperative)";

static void print_amr(const relgraph_batch *batch) {
  relgraph_document *document;
  relgraph_text *amr;
  check(relgraph_batch_document(batch, 0, &document));
  check(relgraph_document_amr(document, &amr));
  puts(relgraph_text_data(amr));
  relgraph_text_free(amr);
  relgraph_document_free(document);
}

int main(void) {
  relgraph_document *document;
  check(relgraph_document_new(TEXT, strlen(TEXT), &document));
  check(relgraph_document_add_entity(document, 9, 12, NULL));
  check(relgraph_document_add_entity(document, 20, 26, NULL));
  check(relgraph_document_add_relation(document, 0, 1, NULL));
  check(relgraph_document_set_amr(document, AMR, strlen(AMR)));
  relgraph_batch *batch;
  check(relgraph_batch_new(&batch));
  check(relgraph_batch_add(batch, document));

  // Every call aligns the graphs that it reads. This one gives them back with their marks.
  relgraph_batch *aligned;
  relgraph_report *coverage;
  double share;
  check(relgraph_align(batch, NULL, &aligned, &coverage));
  check(relgraph_report_error(coverage, 0));
  check(relgraph_report_number(coverage, "aligned_share", &share));
  print_amr(aligned);
  printf("%.0f%% of the nodes are aligned\n", 100 * share);

  relgraph_results *paths;
  check(relgraph_trim(aligned, NULL, &paths));
  const relgraph_row *row = relgraph_results_row(paths, 0);
  check(relgraph_row_error(row));
  if (relgraph_row_path(row)) {
    printf("%zu edges: %s\n", relgraph_row_edges(row), relgraph_row_path(row));
  } else {
    printf("no path: %s\n", relgraph_row_note(row, 0));
  }

  relgraph_results_free(paths);
  relgraph_report_free(coverage);
  relgraph_batch_free(aligned);
  relgraph_batch_free(batch);
  relgraph_document_free(document);
}

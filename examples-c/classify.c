// Names the relations in a sentence built in C, and then in a file of documents.
//
//   classify INPUT.jsonl MODEL                  with a saved model
//   classify INPUT.jsonl ENCODER TRAIN.jsonl    with one that it fits first

#include <string.h>

#include "check.h"

static relgraph_model *fit(const char *encoder, const char *path) {
  relgraph_batch *examples;
  relgraph_model *model;
  check(relgraph_batch_open(path, &examples));
  check(relgraph_fit(encoder, examples, NULL, NULL, &model));
  relgraph_batch_free(examples);
  return model;
}

static relgraph_batch *one_sentence(void) {
  const char *text = "Zoë Adler founded Café Lumen in 2019.";
  relgraph_document *document;
  check(relgraph_document_new(text, strlen(text), &document));
  check(relgraph_document_add_entity(document, 0, 10, "PERSON"));  // bytes: "ë" is two
  check(relgraph_document_add_entity(document, 19, 30, "ORG"));
  check(relgraph_document_add_relation(document, 0, 1, NULL));

  relgraph_batch *batch;
  check(relgraph_batch_new(&batch));
  check(relgraph_batch_add(batch, document));
  relgraph_document_free(document);
  return batch;
}

// Returns the number of documents that could not be answered.
static size_t print_relations(const relgraph_model *model, const relgraph_batch *batch) {
  relgraph_results *results;
  check(relgraph_classify(model, batch, NULL, &results));
  size_t failures = 0;
  for (size_t i = 0; i < relgraph_results_count(results); i++) {
    const relgraph_row *row = relgraph_results_row(results, i);
    if (relgraph_row_error(row)) {
      fprintf(stderr, "error: %s\n", relgraph_error_message(relgraph_row_error(row)));
      failures++;
    } else {
      printf("%s -[%s]-> %s (%.2f)\n", relgraph_row_head_text(row), relgraph_row_label(row),
             relgraph_row_tail_text(row), relgraph_row_score(row));
    }
  }
  relgraph_results_free(results);
  return failures;
}

int main(int argc, char **argv) {
  check_usage(argc == 3 || argc == 4, "classify INPUT.jsonl (MODEL | ENCODER TRAIN.jsonl)");
  relgraph_model *model;
  if (argc == 3) {
    check(relgraph_model_open(argv[2], NULL, &model));
  } else {
    model = fit(argv[2], argv[3]);
  }

  relgraph_batch *sentence = one_sentence(), *input;
  check(relgraph_batch_open(argv[1], &input));
  size_t failures = print_relations(model, sentence);
  failures += print_relations(model, input);

  relgraph_batch_free(input);
  relgraph_batch_free(sentence);
  relgraph_model_free(model);
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

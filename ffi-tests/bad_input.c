// Each mistake gives an error that names its cause, and the rest of a batch is still answered.

#include "check.h"

#define PAIR(start, end)                                                                    \
  "\"entities\":[{\"start\":0,\"end\":3},{\"start\":" #start ",\"end\":" #end "}]," \
  "\"relations\":[{\"head\":0,\"tail\":1,\"label\":\"x\"}]}\n"

static const char JSONL[] =
    "{\"text\":\"Ada met Bob.\"," PAIR(8, 11)
    "{\"id\":\"far\",\"text\":\"Ada met Bob.\"," PAIR(8, 99)
    "{\"text\":\"Ada met B\xff" "b.\"," PAIR(8, 11)
    "not JSON\n"
    "{\"text\":\"Ada met Bob.\",\"amr\":\"# ::snt Geese fly south\\n(f / fly-01)\"," PAIR(8, 11)
    "{\"text\":\"Ada met Eve.\"," PAIR(8, 11);

static void bad_options(void) {
  relgraph_options *options = option("threads", "5000");
  FAILS(relgraph_options_set(options, "shot", "5"), ARGUMENT, "no option \"shot\"");
  FAILS(relgraph_options_set(options, "shots", "0"), ARGUMENT, "above 0, not \"0\"");
  FAILS(relgraph_options_set(options, "top", "-1"), ARGUMENT, "top takes a whole number");
  FAILS(relgraph_options_set(options, "negatives", "yes"), ARGUMENT, "true or false");
  FAILS(relgraph_options_set(options, "device", "tpu"), ARGUMENT, "unknown device");
  FAILS(relgraph_options_set(options, "none-label", "\xe9"), INPUT, "`value` is not valid UTF-8");

  relgraph_batch *examples = open_batch(TRAIN);
  relgraph_model *model = NULL;
  FAILS(relgraph_fit(ENCODER, examples, NULL, options, &model), LIMIT, "5000 threads");
  OK(relgraph_options_set(options, "threads", "1"));
  OK(relgraph_options_set(options, "device", "cuda:99"));
  FAILS(relgraph_fit(ENCODER, examples, NULL, options, &model), DEVICE, "CUDA");
  CHECK(model == NULL);
  relgraph_batch_free(examples);
  relgraph_options_free(options);
}

static void bad_pieces(void) {
  relgraph_document *document = NULL;
  FAILS(relgraph_document_new(SIZED("caf\xe9"), &document), INPUT, "not valid UTF-8 at byte 3");
  FAILS(relgraph_document_new("text", (size_t)-1, &document), ARGUMENT, "cannot have the length");
  CHECK(document == NULL);

  document = pair_in("Zoë 🎉 Ada", "Zoë", "Ada");
  FAILS(relgraph_document_add_entity(document, 10, 14, NULL), INPUT, "outside the text");
  FAILS(relgraph_document_add_entity(document, 4, 2, NULL), INPUT, "ends before it starts");
  FAILS(relgraph_document_add_entity(document, 0, 3, NULL), INPUT, "byte 3 is inside a character");
  FAILS(relgraph_document_add_entity(document, 7, 9, NULL), INPUT, "byte 7 is inside a character");
  FAILS(relgraph_document_add_entity(document, 0, 4, "\xff"), INPUT, "`entity_type` is not valid");
  FAILS(relgraph_document_add_relation(document, 0, 2, NULL), INPUT, "tail 2 is not an entity");
  FAILS(relgraph_document_set_amr(document, SIZED("(\xc3")), INPUT, "`amr` is not valid UTF-8");
  size_t start, end;
  FAILS(relgraph_document_entity_span(document, 2, &start, &end), ARGUMENT, "no entity 2 among 2");
  relgraph_document_free(document);
}

static void bad_lines(const relgraph_model *model) {
  const char *causes[] = {NULL, "outside the text", "UTF-8", "invalid JSON", "amr", NULL};
  relgraph_batch *from_text, *from_file = open_batch(write_file("mixed.jsonl", JSONL));
  OK(relgraph_batch_from_jsonl(SIZED(JSONL), &from_text));
  relgraph_results *results = classify(model, from_file), *again = classify(model, from_text);
  check_same_rows(results, again);
  CHECK(relgraph_batch_count(from_text) == 6 && relgraph_results_count(results) == 6);
  for (size_t i = 0; i < COUNT(causes); i++) {
    const relgraph_row *row = relgraph_results_row(results, i);
    CHECK(relgraph_row_document(row) == i);
    CHECK((relgraph_row_label(row) == NULL) == (causes[i] != NULL));
    if (causes[i]) {
      IS_ERROR(relgraph_row_error(row), INPUT, causes[i]);
      IS_ERROR(relgraph_row_error(row), INPUT, "mixed.jsonl, line ");
      CHECK(relgraph_error_line(relgraph_row_error(row)) == i + 1);
      CHECK(relgraph_row_head(row) == RELGRAPH_NONE && isnan(relgraph_row_score(row)));
    }
  }
  SAME(relgraph_row_id(relgraph_results_row(results, 1)), "far");

  relgraph_report *report;
  OK(relgraph_evaluate(model, from_file, NULL, &report));
  CHECK(number(report, "pairs") == 3 && number(report, "unanswered") == 1);
  IS_ERROR(relgraph_report_error(report, 3), INPUT, "line 5");
  relgraph_model *refused;
  FAILS(relgraph_fit(ENCODER, from_file, NULL, NULL, &refused), INPUT,
        "mixed.jsonl: cannot learn from 4 of the documents");
  relgraph_document *document;
  FAILS(relgraph_batch_document(from_text, 1, &document), INPUT, "line 2: entity 1");
  FAILS(relgraph_batch_document(from_text, 6, &document), ARGUMENT, "no document 6 among 6");

  relgraph_report_free(report);
  relgraph_results_free(again);
  relgraph_results_free(results);
  relgraph_batch_free(from_text);
  relgraph_batch_free(from_file);
}

static void tree_of_another_sentence(const relgraph_model *model) {
  const char *tree = "1\tGeese\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\tfly\t_\t_\t_\t_\t0\troot\t_\t_\n";
  relgraph_batch *batch;
  OK(relgraph_batch_new(&batch));
  relgraph_document *document = pair_in("Ada met Bob.", "Ada", "Bob");
  OK(relgraph_batch_add(batch, document));
  OK(relgraph_document_set_conllu(document, SIZED(tree)));
  add_and_free(batch, document);
  add_and_free(batch, pair_in("Ada met Eve.", "Ada", "Eve"));

  relgraph_results *results = classify(model, batch);
  CHECK(relgraph_row_label(relgraph_results_row(results, 0)) != NULL);
  IS_ERROR(relgraph_row_error(relgraph_results_row(results, 1)), INPUT, "line 2: conllu");
  IS_ERROR(relgraph_row_error(relgraph_results_row(results, 1)), INPUT, "Geese");
  SAME(relgraph_row_tail_text(relgraph_results_row(results, 2)), "Eve");
  SAME(relgraph_row_id(relgraph_results_row(results, 2)), "3");
  relgraph_results_free(results);
  relgraph_batch_free(batch);
}

static void bad_files(const relgraph_model *model) {
  relgraph_batch *batch;
  FAILS(relgraph_batch_open(scratch("absent.jsonl"), &batch), IO, "absent.jsonl: No such file");
  FAILS(relgraph_batch_open("examples-c", &batch), IO, "Is a directory");

  relgraph_model *opened = NULL;
  FAILS(relgraph_model_open(scratch("absent"), NULL, &opened), MODEL, "no such folder");
  FAILS(relgraph_model_open(ENCODER, NULL, &opened), MODEL, "not a relgraph model");
  OK(relgraph_model_check_destination(scratch("model")));
  OK(relgraph_model_save(model, scratch("model")));
  CHECK(truncate(scratch("model/model.safetensors"), 100) == 0);
  FAILS(relgraph_model_open(scratch("model"), NULL, &opened), MODEL,
        "model.safetensors: the file was cut short");
  CHECK(opened == NULL);
  FAILS(relgraph_model_check_destination(scratch(".")), ARGUMENT, "will not save here");
  FAILS(relgraph_model_save(model, scratch(".")), ARGUMENT, "will not save here");
}

int main(void) {
  relgraph_model *model = fit_sample(NULL);
  bad_options();
  bad_pieces();
  bad_lines(model);
  tree_of_another_sentence(model);
  bad_files(model);
  relgraph_model_free(model);
}

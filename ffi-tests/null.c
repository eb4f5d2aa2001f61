// NULL for each pointer of each function. tests/ffi/header.rs checks that none is left out.

#include "check.h"

#define NEEDS(name, call) FAILS(call, ARGUMENT, "`" #name "` is NULL")

// Valid arguments.
static relgraph_options *options;
static relgraph_document *document;
static relgraph_batch *batch;
static relgraph_model *model;
static relgraph_embedder *embedder;
static relgraph_index *examples;
static relgraph_prompter *prompter;
static relgraph_report *report;

// Outputs that no failed call may write.
static relgraph_document *no_document;
static relgraph_batch *no_batch;
static relgraph_model *no_model;
static relgraph_embedder *no_embedder;
static relgraph_index *no_index;
static relgraph_prompter *no_prompter;
static relgraph_results *no_results;
static relgraph_report *no_report;
static relgraph_text *no_text;
static const char *no_string;
static size_t no_size;
static double no_number;

static void settings(void) {
  NEEDS(out, relgraph_options_new(NULL));
  NEEDS(options, relgraph_options_set(NULL, "top", "1"));
  NEEDS(name, relgraph_options_set(options, NULL, "1"));
  NEEDS(value, relgraph_options_set(options, "top", NULL));
  NEEDS(options, relgraph_options_set_observer(NULL, NULL, NULL));
  OK(relgraph_options_set_observer(options, NULL, NULL));
  NEEDS(options, relgraph_options_set_cancel(NULL, NULL));
  OK(relgraph_options_set_cancel(options, NULL));
  NEEDS(out, relgraph_cancel_new(NULL));
  relgraph_cancel_trigger(NULL);
}

static void documents(void) {
  NEEDS(text, relgraph_document_new(NULL, 1, &no_document));
  NEEDS(out, relgraph_document_new("a", 1, NULL));
  NEEDS(document, relgraph_document_set_id(NULL, "a"));
  NEEDS(id, relgraph_document_set_id(document, NULL));
  NEEDS(document, relgraph_document_add_entity(NULL, 0, 1, "a"));
  OK(relgraph_document_add_entity(document, 0, 1, NULL));
  NEEDS(document, relgraph_document_add_relation(NULL, 0, 1, "a"));
  OK(relgraph_document_add_relation(document, 0, 1, NULL));
  NEEDS(document, relgraph_document_clear_relations(NULL));
  NEEDS(document, relgraph_document_set_conllu(NULL, "a", 1));
  NEEDS(conllu, relgraph_document_set_conllu(document, NULL, 1));
  NEEDS(document, relgraph_document_set_amr(NULL, "a", 1));
  NEEDS(amr, relgraph_document_set_amr(document, NULL, 1));
  OK(relgraph_document_set_amr(document, NULL, 0));
  NEEDS(document, relgraph_document_id(NULL, &no_text));
  NEEDS(out, relgraph_document_id(document, NULL));
  NEEDS(document, relgraph_document_conllu(NULL, &no_text));
  NEEDS(out, relgraph_document_conllu(document, NULL));
  NEEDS(document, relgraph_document_text(NULL, &no_text));
  NEEDS(out, relgraph_document_text(document, NULL));
  NEEDS(document, relgraph_document_amr(NULL, &no_text));
  NEEDS(out, relgraph_document_amr(document, NULL));
  NEEDS(document, relgraph_document_entity_span(NULL, 1, &no_size, &no_size));
  NEEDS(start_byte, relgraph_document_entity_span(document, 1, NULL, &no_size));
  NEEDS(end_byte, relgraph_document_entity_span(document, 1, &no_size, NULL));
  NEEDS(document, relgraph_document_entity_type(NULL, 0, &no_text));
  NEEDS(out, relgraph_document_entity_type(document, 0, NULL));
  NEEDS(document, relgraph_document_relation(NULL, 0, &no_size, &no_size, &no_text));
  NEEDS(head, relgraph_document_relation(document, 0, NULL, &no_size, &no_text));
  NEEDS(tail, relgraph_document_relation(document, 0, &no_size, NULL, &no_text));
  NEEDS(label, relgraph_document_relation(document, 0, &no_size, &no_size, NULL));
}

static void batches(void) {
  NEEDS(out, relgraph_batch_new(NULL));
  NEEDS(jsonl, relgraph_batch_from_jsonl(NULL, 1, &no_batch));
  NEEDS(out, relgraph_batch_from_jsonl("\n", 1, NULL));
  NEEDS(path, relgraph_batch_open(NULL, &no_batch));
  NEEDS(out, relgraph_batch_open(TRAIN, NULL));
  NEEDS(batch, relgraph_batch_add(NULL, document));
  NEEDS(document, relgraph_batch_add(batch, NULL));
  NEEDS(batch, relgraph_batch_document(NULL, 0, &no_document));
  NEEDS(out, relgraph_batch_document(batch, 0, NULL));
  NEEDS(batch, relgraph_batch_to_jsonl(NULL, &no_text));
  NEEDS(out, relgraph_batch_to_jsonl(batch, NULL));
}

static void models(void) {
  NEEDS(folder, relgraph_model_open(NULL, options, &no_model));
  NEEDS(out, relgraph_model_open(scratch("model"), options, NULL));
  NEEDS(model, relgraph_model_save(NULL, scratch("model")));
  NEEDS(folder, relgraph_model_save(model, NULL));
  NEEDS(folder, relgraph_model_check_destination(NULL));
  NEEDS(model, relgraph_model_describe(NULL, &no_report));
  NEEDS(out, relgraph_model_describe(model, NULL));
  NEEDS(model, relgraph_classify(NULL, batch, options, &no_results));
  NEEDS(batch, relgraph_classify(model, NULL, options, &no_results));
  NEEDS(out, relgraph_classify(model, batch, options, NULL));
  NEEDS(encoder, relgraph_fit(NULL, batch, NULL, options, &no_model));
  NEEDS(examples, relgraph_fit(ENCODER, NULL, NULL, options, &no_model));
  NEEDS(out, relgraph_fit(ENCODER, batch, NULL, options, NULL));
  NEEDS(encoder, relgraph_train(NULL, batch, batch, options, &no_model));
  NEEDS(examples, relgraph_train(ENCODER, NULL, batch, options, &no_model));
  NEEDS(out, relgraph_train(ENCODER, batch, NULL, options, NULL));
  NEEDS(plan, relgraph_experiment(NULL, ENCODER, scratch("out"), options, &no_report));
  NEEDS(folder, relgraph_experiment("plan.json", ENCODER, NULL, options, &no_report));
  NEEDS(out, relgraph_experiment("plan.json", NULL, scratch("out"), options, NULL));
}

static void embedders(void) {
  NEEDS(folder, relgraph_embedder_open(NULL, options, &no_embedder));
  NEEDS(out, relgraph_embedder_open(ENCODER, options, NULL));
  NEEDS(embedder, relgraph_embedder_save(NULL, scratch("embedder")));
  NEEDS(folder, relgraph_embedder_save(embedder, NULL));
  NEEDS(embedder, relgraph_embedder_describe(NULL, &no_report));
  NEEDS(out, relgraph_embedder_describe(embedder, NULL));
  NEEDS(embedder, relgraph_embed(NULL, batch, options, &no_results));
  NEEDS(batch, relgraph_embed(embedder, NULL, options, &no_results));
  NEEDS(out, relgraph_embed(embedder, batch, options, NULL));
  NEEDS(embedder, relgraph_embed_penman(NULL, "\n", 1, options, &no_results));
  NEEDS(penman, relgraph_embed_penman(embedder, NULL, 1, options, &no_results));
  NEEDS(out, relgraph_embed_penman(embedder, "\n", 1, options, NULL));
  NEEDS(encoder, relgraph_train_embedder(NULL, batch, options, &no_embedder));
  NEEDS(batch, relgraph_train_embedder(ENCODER, NULL, options, &no_embedder));
  NEEDS(out, relgraph_train_embedder(ENCODER, batch, options, NULL));
  NEEDS(encoder, relgraph_train_embedder_penman(NULL, "\n", 1, options, &no_embedder));
  NEEDS(penman, relgraph_train_embedder_penman(ENCODER, NULL, 1, options, &no_embedder));
  NEEDS(out, relgraph_train_embedder_penman(ENCODER, "\n", 1, options, NULL));
}

static void indexes(void) {
  NEEDS(embedder, relgraph_index_new(NULL, &no_index));
  NEEDS(out, relgraph_index_new(embedder, NULL));
  NEEDS(index, relgraph_index_add(NULL, batch, options));
  NEEDS(examples, relgraph_index_add(examples, NULL, options));
  NEEDS(folder, relgraph_index_open(NULL, options, &no_index));
  NEEDS(out, relgraph_index_open(scratch("index"), options, NULL));
  NEEDS(index, relgraph_index_save(NULL, scratch("index")));
  NEEDS(folder, relgraph_index_save(examples, NULL));
  NEEDS(folder, relgraph_index_check_destination(NULL));
  NEEDS(index, relgraph_index_describe(NULL, &no_report));
  NEEDS(out, relgraph_index_describe(examples, NULL));
  NEEDS(index, relgraph_retrieve(NULL, batch, options, &no_results));
  NEEDS(batch, relgraph_retrieve(examples, NULL, options, &no_results));
  NEEDS(out, relgraph_retrieve(examples, batch, options, NULL));
}

static void prompters(void) {
  NEEDS(index, relgraph_prompter_new(NULL, options, &no_prompter));
  NEEDS(out, relgraph_prompter_new(examples, options, NULL));
  NEEDS(prompter, relgraph_prompt(NULL, examples, batch, options, &no_results));
  NEEDS(index, relgraph_prompt(prompter, NULL, batch, options, &no_results));
  NEEDS(batch, relgraph_prompt(prompter, examples, NULL, options, &no_results));
  NEEDS(out, relgraph_prompt(prompter, examples, batch, options, NULL));
  NEEDS(prompter, relgraph_prompter_read(NULL, "a", 1, 0, &no_string, &no_string));
  NEEDS(answer, relgraph_prompter_read(prompter, NULL, 1, 0, &no_string, &no_string));
  NEEDS(label, relgraph_prompter_read(prompter, "a", 1, 0, NULL, &no_string));
  NEEDS(found, relgraph_prompter_read(prompter, "a", 1, 0, &no_string, NULL));
}

// Each call gets past its NULL options to the next mistake, or has nothing to do.
static void default_options(void) {
  relgraph_batch *empty = read_batch(""), *aligned;
  FAILS(relgraph_model_open("absent", NULL, &no_model), MODEL, "absent");
  FAILS(relgraph_embedder_open("absent", NULL, &no_embedder), MODEL, "absent");
  FAILS(relgraph_index_open("absent", NULL, &no_index), MODEL, "absent");
  FAILS(relgraph_fit("absent", batch, NULL, NULL, &no_model), MODEL, "absent");
  FAILS(relgraph_train("absent", batch, NULL, NULL, &no_model), MODEL, "absent");
  FAILS(relgraph_train_embedder("absent", batch, NULL, &no_embedder), MODEL, "absent");
  FAILS(relgraph_train_embedder_penman("absent", "(a / a)\n(b / b)", 15, NULL, &no_embedder), MODEL,
        "absent");
  FAILS(relgraph_experiment("absent", NULL, scratch("out"), NULL, &no_report), IO, "absent");
  FAILS(relgraph_convert("semeval", "absent", NULL, &no_batch, &no_report), IO, "absent");
  FAILS(relgraph_index_add(examples, empty, NULL), INPUT, "no labelled pairs");
  FAILS(relgraph_evaluate(model, empty, NULL, &no_report), INPUT, "no labelled pairs");
  FAILS(relgraph_evaluate_labels(NULL, NULL, 0, NULL, &no_report), INPUT, "no labelled pairs");

  relgraph_results *results[6];
  OK(relgraph_classify(model, empty, NULL, &results[0]));
  OK(relgraph_embed(embedder, empty, NULL, &results[1]));
  OK(relgraph_embed_penman(embedder, NULL, 0, NULL, &results[2]));
  OK(relgraph_retrieve(examples, empty, NULL, &results[3]));
  OK(relgraph_prompt(prompter, examples, empty, NULL, &results[4]));
  OK(relgraph_trim(empty, NULL, &results[5]));
  for (size_t i = 0; i < COUNT(results); i++) {
    CHECK(results[i] && relgraph_results_count(results[i]) == 0);
    relgraph_results_free(results[i]);
  }
  relgraph_report *coverage;
  OK(relgraph_align(empty, NULL, &aligned, &coverage));
  relgraph_report_free(coverage);
  relgraph_batch_free(aligned);
  relgraph_batch_free(empty);
}

static void reports(void) {
  NEEDS(report, relgraph_report_number(NULL, "layers", &no_number));
  NEEDS(key, relgraph_report_number(report, NULL, &no_number));
  NEEDS(out, relgraph_report_number(report, "layers", NULL));
  NEEDS(report, relgraph_report_text(NULL, "labels/0", &no_text));
  NEEDS(key, relgraph_report_text(report, NULL, &no_text));
  NEEDS(out, relgraph_report_text(report, "labels/0", NULL));
  NEEDS(report, relgraph_report_length(NULL, "labels", &no_size));
  NEEDS(key, relgraph_report_length(report, NULL, &no_size));
  NEEDS(out, relgraph_report_length(report, "labels", NULL));

  NEEDS(model, relgraph_evaluate(NULL, batch, options, &no_report));
  NEEDS(batch, relgraph_evaluate(model, NULL, options, &no_report));
  NEEDS(out, relgraph_evaluate(model, batch, options, NULL));
  const char *labels[] = {"a", NULL};
  NEEDS(gold, relgraph_evaluate_labels(NULL, labels, 1, options, &no_report));
  NEEDS(gold, relgraph_evaluate_labels(labels, labels, 2, options, &no_report));
  NEEDS(predicted, relgraph_evaluate_labels(labels, NULL, 1, options, &no_report));
  NEEDS(out, relgraph_evaluate_labels(labels, labels, 1, options, NULL));
}

static void graphs(void) {
  NEEDS(penman, relgraph_align_penman(NULL, 1, &no_text, &no_report));
  NEEDS(out, relgraph_align_penman("\n", 1, NULL, &no_report));
  NEEDS(report, relgraph_align_penman("\n", 1, &no_text, NULL));
  NEEDS(batch, relgraph_align(NULL, options, &no_batch, &no_report));
  NEEDS(out, relgraph_align(batch, options, NULL, &no_report));
  NEEDS(report, relgraph_align(batch, options, &no_batch, NULL));
  NEEDS(batch, relgraph_trim(NULL, options, &no_results));
  NEEDS(out, relgraph_trim(batch, options, NULL));
  NEEDS(format, relgraph_convert(NULL, TRAIN, options, &no_batch, &no_report));
  NEEDS(path, relgraph_convert("documents", NULL, options, &no_batch, &no_report));
  NEEDS(out, relgraph_convert("documents", TRAIN, options, NULL, &no_report));
  NEEDS(report, relgraph_convert("documents", TRAIN, options, &no_batch, NULL));
}

static void accessors(void) {
  CHECK(relgraph_error_code(NULL) == RELGRAPH_OK && relgraph_error_line(NULL) == 0);
  SAME(relgraph_error_message(NULL), "no error");
  const void *pointers[] = {
      relgraph_text_data(NULL),        relgraph_model_label(NULL, 0), relgraph_results_row(NULL, 0),
      relgraph_row_error(NULL),        relgraph_row_json(NULL),       relgraph_row_id(NULL),
      relgraph_row_head_text(NULL),    relgraph_row_tail_text(NULL),  relgraph_row_label(NULL),
      relgraph_row_top_label(NULL, 0), relgraph_row_note(NULL, 0),    relgraph_row_path(NULL),
      relgraph_report_error(NULL, 0),  relgraph_report_json(NULL),    relgraph_row_vector(NULL),
      relgraph_row_neighbour(NULL, 0), relgraph_row_context(NULL),    relgraph_row_prompt(NULL),
      relgraph_row_system_prompt(NULL)};
  for (size_t i = 0; i < COUNT(pointers); i++) CHECK(pointers[i] == NULL);
  size_t counts[] = {relgraph_text_length(NULL), relgraph_document_entity_count(NULL),
                     relgraph_batch_count(NULL), relgraph_model_label_count(NULL),
                     relgraph_results_count(NULL), relgraph_embedder_width(NULL),
                     relgraph_index_count(NULL), relgraph_row_vector_length(NULL)};
  for (size_t i = 0; i < COUNT(counts); i++) CHECK(counts[i] == 0);
  size_t indices[] = {relgraph_row_document(NULL), relgraph_row_head(NULL), relgraph_row_tail(NULL),
                      relgraph_row_edges(NULL), relgraph_document_relation_count(NULL)};
  for (size_t i = 0; i < COUNT(indices); i++) CHECK(indices[i] == RELGRAPH_NONE);
  CHECK(isnan(relgraph_row_score(NULL)) && isnan(relgraph_row_top_score(NULL, 0)));
}

static void frees(void) {
  relgraph_error_free(NULL);
  relgraph_text_free(NULL);
  relgraph_options_free(NULL);
  relgraph_cancel_free(NULL);
  relgraph_document_free(NULL);
  relgraph_batch_free(NULL);
  relgraph_model_free(NULL);
  relgraph_embedder_free(NULL);
  relgraph_index_free(NULL);
  relgraph_prompter_free(NULL);
  relgraph_results_free(NULL);
  relgraph_report_free(NULL);
}

int main(void) {
  options = option("shots", "1");
  document = pair_in("Ada met Bob.", "Ada", "Bob");
  batch = open_batch(TRAIN);
  model = fit_sample(options);
  OK(relgraph_options_set(options, "by", "graph"));
  embedder = open_embedder(options);
  examples = index_sample(options);
  OK(relgraph_prompter_new(examples, NULL, &prompter));
  OK(relgraph_model_describe(model, &report));

  settings();
  documents();
  batches();
  models();
  embedders();
  indexes();
  prompters();
  default_options();
  reports();
  graphs();
  accessors();
  frees();
  CHECK(!no_document && !no_batch && !no_model && !no_results && !no_report && !no_text);
  CHECK(!no_embedder && !no_index && !no_prompter && !no_string);
  CHECK(no_size == 0 && no_number == 0);

  relgraph_report_free(report);
  relgraph_prompter_free(prompter);
  relgraph_index_free(examples);
  relgraph_embedder_free(embedder);
  relgraph_model_free(model);
  relgraph_batch_free(batch);
  relgraph_document_free(document);
  relgraph_options_free(options);
}

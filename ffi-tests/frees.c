// Handles that were made from one another are freed in every order, as a garbage collector might,
// and those left still work.

#include "check.h"

enum { FAMILY = 5, ORDERS = 5 * 4 * 3 * 2 };
typedef enum {
  OPTIONS, CANCEL, DOCUMENT, BATCH, TEXT, REPORT, MODEL, EMBEDDER, INDEX, PROMPTER, RESULTS
} kind;

static relgraph_options *options;
static relgraph_cancel *cancel;
static relgraph_document *document;
static relgraph_batch *batch;
static relgraph_text *text;
static relgraph_report *report;
static relgraph_model *model;
static relgraph_embedder *embedder;
static relgraph_index *examples;
static relgraph_prompter *prompter;
static relgraph_results *results;
static const relgraph_row *row;

static void free_one(kind which) {
  switch (which) {
    case OPTIONS: relgraph_options_free(options), options = NULL; break;
    case CANCEL: relgraph_cancel_free(cancel), cancel = NULL; break;
    case DOCUMENT: relgraph_document_free(document), document = NULL; break;
    case BATCH: relgraph_batch_free(batch), batch = NULL; break;
    case TEXT: relgraph_text_free(text), text = NULL; break;
    case REPORT: relgraph_report_free(report), report = NULL; break;
    case MODEL: relgraph_model_free(model), model = NULL; break;
    case EMBEDDER: relgraph_embedder_free(embedder), embedder = NULL; break;
    case INDEX: relgraph_index_free(examples), examples = NULL; break;
    case PROMPTER: relgraph_prompter_free(prompter), prompter = NULL; break;
    case RESULTS: relgraph_results_free(results), results = NULL; break;
  }
}

static void check_head_and_free(relgraph_results *found) {
  SAME(relgraph_row_head_text(relgraph_results_row(found, 0)), "Ada");
  relgraph_results_free(found);
}

static void use_what_is_left(void) {
  if (results) SAME(relgraph_row_head_text(row), "Ada");
  if (results && relgraph_row_prompt(row)) {
    const char *context = relgraph_row_context(relgraph_row_neighbour(row, 0));
    CHECK(strstr(relgraph_row_prompt(row), context) != NULL);
  }
  if (document) CHECK(relgraph_document_entity_count(document) == 2);
  if (text) SAME(relgraph_text_data(text), "Ada met Bob.");
  if (report) CHECK(number(report, "pairs") == 1);
  if (!options) relgraph_cancel_trigger(cancel);
  if (prompter) {
    const char *label, *found;
    OK(relgraph_prompter_read(prompter, SIZED("met"), 0, &label, &found));
    SAME(label, "met");
  }
  if (!batch) return;
  if (embedder) check_head_and_free(embed(embedder, batch));
  if (examples) check_head_and_free(retrieve(examples, batch));
  if (model) {
    relgraph_results *again;
    OK(relgraph_classify(model, batch, options, &again));
    check_same_rows(again, results ? results : again);
    check_head_and_free(again);
  }
}

static void make_documents(void) {
  relgraph_batch *given = batch_of(pair_in("Ada met Bob.", "Ada", "Bob"));
  OK(relgraph_align(given, NULL, &batch, &report));
  relgraph_batch_free(given);
  OK(relgraph_batch_document(batch, 0, &document));
  OK(relgraph_document_text(document, &text));
  OK(relgraph_trim(batch, NULL, &results));
}

static void make_model(void) {
  options = option("threads", "1");
  OK(relgraph_cancel_new(&cancel));
  OK(relgraph_options_set_cancel(options, cancel));
  batch = batch_of(pair_in("Ada met Bob.", "Ada", "Bob"));
  OK(relgraph_model_open(scratch("model"), options, &model));
  results = classify(model, batch);
}

static void make_index(void) {
  relgraph_options *small = option("threads", "1");
  relgraph_batch *pool =
      read_batch(LABELLED("Eve met Max.", "met") LABELLED("Eve hit Max.", "hit"));
  batch = batch_of(pair_in("Ada met Bob.", "Ada", "Bob"));
  embedder = open_embedder(small);
  OK(relgraph_index_new(embedder, &examples));
  OK(relgraph_index_add(examples, pool, NULL));
  OK(relgraph_prompter_new(examples, small, &prompter));
  OK(relgraph_prompt(prompter, examples, batch, NULL, &results));
  relgraph_batch_free(pool);
  relgraph_options_free(small);
}

static void free_in_every_order(void (*make)(void), const kind family[FAMILY]) {
  for (int order = 0; order < ORDERS; order++) {
    make();
    row = relgraph_results_row(results, 0);
    kind left[FAMILY];
    memcpy(left, family, sizeof left);
    // `order` is read as a factorial-base number, each digit picking one of the handles left.
    for (int count = FAMILY, digits = order; count > 0; digits /= count--) {
      free_one(left[digits % count]);
      left[digits % count] = left[count - 1];
      use_what_is_left();
    }
  }
}

int main(void) {
  options = option("shots", "1");
  model = fit_sample(options);
  OK(relgraph_model_save(model, scratch("model")));
  free_one(MODEL);
  free_one(OPTIONS);

  free_in_every_order(make_documents, (kind[]){DOCUMENT, BATCH, TEXT, REPORT, RESULTS});
  free_in_every_order(make_model, (kind[]){OPTIONS, CANCEL, BATCH, MODEL, RESULTS});
  free_in_every_order(make_index, (kind[]){BATCH, EMBEDDER, INDEX, PROMPTER, RESULTS});
}

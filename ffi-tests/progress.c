// Long calls report on the calling thread, and stop when another thread asks.

#include "check.h"

#include <pthread.h>

typedef struct {
  pthread_t caller;
  size_t reports;
  relgraph_progress last;
  // Triggered at the first report, if there is one.
  relgraph_cancel *cancel;
} history;

static void *trigger(void *cancel) {
  relgraph_cancel_trigger(cancel);
  return NULL;
}

static void observe(void *user, const relgraph_progress *progress) {
  history *seen = user;
  CHECK(pthread_equal(pthread_self(), seen->caller) && progress->done >= seen->last.done);
  seen->reports++;
  seen->last = *progress;
  if (seen->cancel) {
    pthread_t other;
    CHECK(pthread_create(&other, NULL, trigger, seen->cancel) == 0);
    CHECK(pthread_join(other, NULL) == 0);
  }
}

static void watch(relgraph_options *options, history *seen, relgraph_cancel *cancel) {
  *seen = (history){.caller = pthread_self(), .cancel = cancel};
  OK(relgraph_options_set_observer(options, observe, seen));
  OK(relgraph_options_set_cancel(options, cancel));
}

static void unlabelled_pairs_count(relgraph_options *options) {
  relgraph_batch *examples = open_batch(TRAIN), *unlabelled = open_batch(UNLABELLED);
  history seen;
  watch(options, &seen, NULL);
  relgraph_model *model;
  OK(relgraph_fit(ENCODER, examples, unlabelled, options, &model));
  CHECK(seen.last.done == 12 + 11);
  relgraph_model_free(model);
  relgraph_batch_free(unlabelled);
  relgraph_batch_free(examples);
}

static void a_long_batch_keeps_its_order(relgraph_options *options, const relgraph_model *model) {
  enum { DOCUMENTS = 1030 };
  relgraph_batch *batch;
  OK(relgraph_batch_new(&batch));
  for (int i = 0; i < DOCUMENTS; i++) add_and_free(batch, pair_in("a b", "a", "b"));
  history seen;
  watch(options, &seen, NULL);
  relgraph_results *results;
  OK(relgraph_classify(model, batch, options, &results));
  CHECK(seen.reports > 2 && seen.last.done == DOCUMENTS && seen.last.total == DOCUMENTS);
  for (size_t i = 0; i < DOCUMENTS; i++) {
    CHECK(relgraph_row_document(relgraph_results_row(results, i)) == i);
  }
  relgraph_results_free(results);
  relgraph_batch_free(batch);
}

static void retrieval_stops(const relgraph_options *cancelled, const relgraph_batch *batch) {
  relgraph_options *options = option("by", "graph");
  OK(relgraph_options_set(options, "shots", "1"));
  relgraph_embedder *embedder = open_embedder(options), *no_embedder;
  relgraph_index *index = index_sample(options);
  relgraph_prompter *prompter;
  OK(relgraph_prompter_new(index, NULL, &prompter));
  relgraph_results *none;
  FAILS(relgraph_train_embedder(ENCODER, batch, cancelled, &no_embedder), CANCELLED, "cancelled");
  FAILS(relgraph_embed(embedder, batch, cancelled, &none), CANCELLED, "cancelled");
  FAILS(relgraph_embed_penman(embedder, SIZED("(a / a)"), cancelled, &none), CANCELLED, "cancel");
  FAILS(relgraph_index_add(index, batch, cancelled), CANCELLED, "cancelled");
  FAILS(relgraph_retrieve(index, batch, cancelled, &none), CANCELLED, "cancelled");
  FAILS(relgraph_prompt(prompter, index, batch, cancelled, &none), CANCELLED, "cancelled");
  relgraph_prompter_free(prompter);
  relgraph_index_free(index);
  relgraph_embedder_free(embedder);
  relgraph_options_free(options);
}

static void every_long_call_stops(relgraph_options *options, const relgraph_model *model) {
  relgraph_cancel *cancel;
  OK(relgraph_cancel_new(&cancel));
  history seen;
  watch(options, &seen, cancel);
  relgraph_batch *batch = open_batch(TRAIN), *no_batch = NULL;
  relgraph_model *no_model = NULL;
  relgraph_results *no_results = NULL;
  relgraph_report *no_report = NULL;
  FAILS(relgraph_fit(ENCODER, batch, NULL, options, &no_model), CANCELLED, "cancelled");
  CHECK(seen.reports == 1);

  // The request outlasts its handle, and needs no observer.
  relgraph_cancel_free(cancel);
  OK(relgraph_options_set_observer(options, NULL, NULL));
  FAILS(relgraph_classify(model, batch, options, &no_results), CANCELLED, "cancelled");
  FAILS(relgraph_evaluate(model, batch, options, &no_report), CANCELLED, "cancelled");
  FAILS(relgraph_trim(batch, options, &no_results), CANCELLED, "cancelled");
  FAILS(relgraph_align(batch, options, &no_batch, &no_report), CANCELLED, "cancelled");
  FAILS(relgraph_convert("documents", TRAIN, options, &no_batch, &no_report), CANCELLED, "cancel");
  retrieval_stops(options, batch);
  CHECK(seen.reports == 1 && !no_model && !no_results && !no_batch && !no_report);
  relgraph_batch_free(batch);
}

int main(void) {
  relgraph_options *options = option("shots", "2");
  OK(relgraph_options_set(options, "no-unlabelled", "true"));
  history seen;
  watch(options, &seen, NULL);
  relgraph_model *model = fit_sample(options);
  CHECK(seen.last.done == 12 && seen.last.total == 12);
  CHECK(seen.last.epoch == 0 && isnan(seen.last.loss) && isnan(seen.last.dev_f1));

  unlabelled_pairs_count(options);
  a_long_batch_keeps_its_order(options, model);
  every_long_call_stops(options, model);
  relgraph_model_free(model);
  relgraph_options_free(options);
}

// Threads share a model, a batch and options, and each gets the single-threaded results.

#include "check.h"

#include <pthread.h>

static relgraph_options *options;
static relgraph_model *model;
static relgraph_batch *batch;
static relgraph_results *expected;

static void *classify_repeatedly(void *unused) {
  for (int round = 0; round < 3; round++) {
    relgraph_results *results;
    OK(relgraph_classify(model, batch, options, &results));
    check_same_rows(results, expected);
    relgraph_results_free(results);
  }
  return unused;
}

int main(void) {
  batch = open_batch(UNLABELLED);
  options = option("threads", "1");
  model = fit_sample(options);
  expected = classify(model, batch);
  OK(relgraph_model_save(model, scratch("model")));
  relgraph_model_free(model);
  OK(relgraph_options_set(options, "threads", "3"));
  OK(relgraph_model_open(scratch("model"), options, &model));

  pthread_t threads[16];
  for (size_t i = 0; i < COUNT(threads); i++) {
    CHECK(pthread_create(&threads[i], NULL, classify_repeatedly, NULL) == 0);
  }
  for (size_t i = 0; i < COUNT(threads); i++) CHECK(pthread_join(threads[i], NULL) == 0);

  relgraph_results_free(expected);
  relgraph_model_free(model);
  relgraph_options_free(options);
  relgraph_batch_free(batch);
}

// 16 threads share a model, an embedder, an index, a batch and options, and each gets the
// single-threaded results.

#include "check.h"

#include <pthread.h>

static relgraph_options *options;
static relgraph_batch *batch;
static relgraph_model *model;
static relgraph_embedder *embedder;
static relgraph_index *examples;
static relgraph_results *labels, *vectors, *neighbours;
static pthread_barrier_t start;

static void *work(void *unused) {
  pthread_barrier_wait(&start);
  for (int round = 0; round < 2; round++) {
    relgraph_results *results;
    OK(relgraph_classify(model, batch, options, &results));
    check_same_and_free(results, labels);
    OK(relgraph_embed(embedder, batch, options, &results));
    check_same_and_free(results, vectors);
    OK(relgraph_retrieve(examples, batch, options, &results));
    check_same_and_free(results, neighbours);
  }
  return unused;
}

static void load(const char *threads) {
  options = option("threads", threads);
  model = fit_sample(options);
  embedder = open_embedder(options);
  examples = index_sample(options);
}

static void unload(void) {
  relgraph_index_free(examples);
  relgraph_embedder_free(embedder);
  relgraph_model_free(model);
  relgraph_options_free(options);
}

int main(void) {
  batch = open_batch(UNLABELLED);
  load("1");
  labels = classify(model, batch);
  vectors = embed(embedder, batch);
  neighbours = retrieve(examples, batch);
  unload();

  load("3");
  pthread_t threads[16];
  CHECK(pthread_barrier_init(&start, NULL, COUNT(threads)) == 0);
  for (size_t i = 0; i < COUNT(threads); i++) {
    CHECK(pthread_create(&threads[i], NULL, work, NULL) == 0);
  }
  for (size_t i = 0; i < COUNT(threads); i++) CHECK(pthread_join(threads[i], NULL) == 0);
  unload();

  relgraph_results_free(neighbours);
  relgraph_results_free(vectors);
  relgraph_results_free(labels);
  relgraph_batch_free(batch);
}

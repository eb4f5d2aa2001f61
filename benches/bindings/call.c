// See ../bindings.py.

#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "../../examples-c/check.h"

static long long nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(void) {
  relgraph_model *model;
  relgraph_batch *batch;
  relgraph_text *jsonl;
  check(relgraph_model_open("model", NULL, &model));
  check(relgraph_batch_open("batch.jsonl", &batch));
  check(relgraph_batch_to_jsonl(batch, &jsonl));
  relgraph_batch_free(batch);

  while (getchar() != EOF) {
    long long start = nanoseconds();
    relgraph_results *results;
    check(relgraph_batch_from_jsonl(relgraph_text_data(jsonl), relgraph_text_length(jsonl), &batch));
    check(relgraph_classify(model, batch, NULL, &results));
    double scores = 0;
    for (size_t i = 0; i < relgraph_results_count(results); i++) {
      scores += relgraph_row_score(relgraph_results_row(results, i));
    }
    relgraph_results_free(results);
    relgraph_batch_free(batch);
    printf("%lld %f\n", nanoseconds() - start, scores);
    fflush(stdout);
  }
  relgraph_text_free(jsonl);
  relgraph_model_free(model);
}

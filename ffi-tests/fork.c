// A forked child is refused its parent's handles, where it would otherwise hang, and opens its own.

#include "check.h"

#include <sys/wait.h>

int main(void) {
  relgraph_options *options = option("shots", "1");
  relgraph_batch *batch = open_batch(TEST);
  relgraph_model *model = fit_sample(options);
  relgraph_embedder *embedder = open_embedder(options);
  relgraph_index *index = index_sample(options);
  relgraph_results *expected = classify(model, batch), *results;
  OK(relgraph_model_save(model, scratch("model")));

  if (fork() == 0) {
    // A hang fails the test.
    alarm(600);
    FAILS(relgraph_classify(model, batch, NULL, &results), ARGUMENT, "open it after forking");
    FAILS(relgraph_embed(embedder, batch, NULL, &results), ARGUMENT, "fork");
    FAILS(relgraph_index_new(embedder, &index), ARGUMENT, "fork");
    FAILS(relgraph_index_add(index, batch, NULL), ARGUMENT, "fork");
    FAILS(relgraph_retrieve(index, batch, NULL, &results), ARGUMENT, "fork");
    relgraph_index_free(index);
    relgraph_embedder_free(embedder);
    relgraph_model_free(model);

    OK(relgraph_model_open(scratch("model"), NULL, &model));
    check_same_and_free(classify(model, batch), expected);
    _exit(EXIT_SUCCESS);
  }
  int status;
  CHECK(wait(&status) > 0 && status == 0);
  check_same_and_free(classify(model, batch), expected);
}

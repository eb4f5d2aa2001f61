// Training reports each epoch, and a cancelled run resumes to the model of an unbroken one.

#include "check.h"

typedef struct {
  size_t epochs;
  relgraph_progress last;
  // Triggered when the first epoch ends, if there is one.
  relgraph_cancel *cancel;
} history;

static void observe(void *user, const relgraph_progress *progress) {
  history *seen = user;
  CHECK(progress->loss > 0 && progress->total == 2 * 12);
  CHECK(!isnan(progress->dev_f1) == !!progress->ends_epoch);
  seen->last = *progress;
  seen->epochs += progress->ends_epoch;
  if (progress->ends_epoch) relgraph_cancel_trigger(seen->cancel);
}

static relgraph_results *answers_and_free(relgraph_model *model, const relgraph_batch *batch) {
  relgraph_results *results = classify(model, batch);
  relgraph_model_free(model);
  return results;
}

static void second_batches_are_named(const relgraph_batch *examples, relgraph_options *options) {
  relgraph_batch *bad;
  relgraph_model *model;
  OK(relgraph_batch_from_jsonl(SIZED("{}"), &bad));
  FAILS(relgraph_train(ENCODER, examples, bad, options, &model), INPUT, "`dev`: cannot learn");
  FAILS(relgraph_fit(ENCODER, examples, bad, options, &model), INPUT, "`unlabelled`: cannot learn");
  FAILS(relgraph_options_set(options, "learning-rate", "0,1"), ARGUMENT, "takes a number");
  relgraph_batch_free(bad);
}

int main(void) {
  relgraph_batch *examples = open_batch(TRAIN), *dev = open_batch(TEST);
  relgraph_options *options = option("shots", "2");
  OK(relgraph_options_set(options, "epochs", "2"));
  history seen = {0};
  OK(relgraph_options_set_observer(options, observe, &seen));
  relgraph_model *model;
  OK(relgraph_train(ENCODER, examples, dev, options, &model));
  CHECK(seen.epochs == 2 && seen.last.epoch == 2 && seen.last.done == seen.last.total);
  relgraph_results *unbroken = answers_and_free(model, dev);

  seen.epochs = 0;
  OK(relgraph_cancel_new(&seen.cancel));
  OK(relgraph_options_set_cancel(options, seen.cancel));
  OK(relgraph_options_set(options, "checkpoint", scratch("checkpoint")));
  FAILS(relgraph_train(ENCODER, examples, dev, options, &model), CANCELLED, "cancelled");
  CHECK(seen.epochs == 1);
  OK(relgraph_options_set_cancel(options, NULL));
  OK(relgraph_train(ENCODER, examples, dev, options, &model));
  CHECK(seen.epochs == 2);
  relgraph_results *resumed = answers_and_free(model, dev);
  check_same_rows(resumed, unbroken);
  second_batches_are_named(examples, options);

  relgraph_results_free(resumed);
  relgraph_results_free(unbroken);
  relgraph_cancel_free(seen.cancel);
  relgraph_options_free(options);
  relgraph_batch_free(dev);
  relgraph_batch_free(examples);
}

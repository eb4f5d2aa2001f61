// Each numeric option at its extremes, such as a -1 that became the largest `size_t`, gives an
// answer or a refusal, and never a fault or an abort.

#include "check.h"

static relgraph_batch *batch;
static relgraph_model *model;
static relgraph_index *examples;

// What the last call made.
static relgraph_results *results;
static relgraph_prompter *prompter;
static relgraph_model *learned;
static relgraph_embedder *embedder;

typedef relgraph_error *job(relgraph_options *options);

static relgraph_error *classifying(relgraph_options *options) {
  return relgraph_classify(model, batch, options, &results);
}

static relgraph_error *prompting(relgraph_options *options) {
  relgraph_error *error = relgraph_prompter_new(examples, options, &prompter);
  return error ? error : relgraph_prompt(prompter, examples, batch, options, &results);
}

static relgraph_error *drawing(relgraph_options *options) {
  OK(relgraph_options_set(options, "random", "true"));
  return prompting(options);
}

static relgraph_error *fitting(relgraph_options *options) {
  return relgraph_fit(ENCODER, batch, NULL, options, &learned);
}

static relgraph_error *training(relgraph_options *options) {
  return relgraph_train(ENCODER, batch, batch, options, &learned);
}

static relgraph_error *training_graphs(relgraph_options *options) {
  const char *graphs = "(g / goose)\n(f / fly-01)";
  return relgraph_train_embedder_penman(ENCODER, SIZED(graphs), options, &embedder);
}

static void stop_after_an_epoch(void *cancel, const relgraph_progress *progress) {
  if (progress->epoch > 1) relgraph_cancel_trigger(cancel);
}

static void try_value(job *call, const char *name, const char *value) {
  static int count;
  char folder[32];
  sprintf(folder, "checkpoint%d", count++);
  relgraph_options *options = option("checkpoint", scratch(folder));
  relgraph_cancel *cancel;
  OK(relgraph_cancel_new(&cancel));
  OK(relgraph_options_set(options, "threads", "1"));
  OK(relgraph_options_set(options, "epochs", "1"));
  OK(relgraph_options_set_cancel(options, cancel));
  OK(relgraph_options_set_observer(options, stop_after_an_epoch, cancel));
  relgraph_error *error = relgraph_options_set(options, name, value);
  if (!error) error = call(options);
  require(relgraph_error_code(error) != RELGRAPH_ERROR_INTERNAL, name,
          relgraph_error_message(error), __FILE__, __LINE__);
  CHECK(error || results || learned || embedder);

  relgraph_results_free(results), results = NULL;
  relgraph_prompter_free(prompter), prompter = NULL;
  relgraph_model_free(learned), learned = NULL;
  relgraph_embedder_free(embedder), embedder = NULL;
  relgraph_error_free(error);
  relgraph_cancel_free(cancel);
  relgraph_options_free(options);
}

int main(void) {
  batch = read_batch(LABELLED("Eve met Max.", "met") LABELLED("Eve hit Max.", "hit"));
  relgraph_options *options = option("shots", "1");
  model = fit_sample(options);
  examples = index_sample(options);

  const struct {
    job *call;
    const char *names[5];
  } calls[] = {
      {classifying, {"top"}},
      {prompting, {"k", "budget", "agreement"}},
      {drawing, {"k", "seed"}},
      {fitting, {"threads", "layers", "shots", "seed"}},
      {training, {"epochs", "batch-size", "learning-rate", "seed"}},
      {training, {"patience", "bases", "checkpoint-interval"}},
      {training_graphs, {"epochs", "batch-size", "learning-rate", "seed"}}};
  const char *values[] = {"0", "1", "-1", "nan", "inf", "4294967296", "18446744073709551615"};
  for (size_t i = 0; i < COUNT(calls); i++) {
    for (const char *const *name = calls[i].names; *name; name++) {
      for (size_t j = 0; j < COUNT(values); j++) try_value(calls[i].call, *name, values[j]);
    }
  }

  relgraph_index_free(examples);
  relgraph_model_free(model);
  relgraph_options_free(options);
  relgraph_batch_free(batch);
}

// Trains a model, with a line for each epoch. Ctrl-C stops it, and the same command resumes.
//
//   train ENCODER TRAIN.jsonl DEV.jsonl MODEL CHECKPOINT [OPTION VALUE]...
//
// CHECKPOINT is a folder for the work in progress; remove it once MODEL is saved.

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "relgraph.h"

static relgraph_cancel *cancel;

static void check(relgraph_error *error) {
  if (error) {
    int is_cancelled = relgraph_error_code(error) == RELGRAPH_ERROR_CANCELLED;
    fprintf(stderr, "%s\n", is_cancelled ? "stopped" : relgraph_error_message(error));
    relgraph_error_free(error);
    exit(EXIT_FAILURE);
  }
}

static void stop(int signal_number) {
  (void)signal_number;
  relgraph_cancel_trigger(cancel);
}

static void show(void *stream, const relgraph_progress *progress) {
  if (progress->ends_epoch) {
    fprintf(stream, "epoch %zu: loss %.3f, dev macro-F1 %.1f, %zu%% done\n", progress->epoch,
            progress->loss, progress->dev_f1, 100 * progress->done / progress->total);
  }
}

int main(int argc, char **argv) {
  if (argc < 6 || argc % 2 != 0) {
    fprintf(stderr, "usage: %s ENCODER TRAIN DEV MODEL CHECKPOINT [OPTION VALUE]...\n", argv[0]);
    return EXIT_FAILURE;
  }
  check(relgraph_model_check_destination(argv[4]));

  relgraph_options *options;
  check(relgraph_options_new(&options));
  check(relgraph_options_set(options, "checkpoint", argv[5]));
  for (int i = 6; i < argc; i += 2) check(relgraph_options_set(options, argv[i], argv[i + 1]));
  check(relgraph_options_set_observer(options, show, stdout));
  check(relgraph_cancel_new(&cancel));
  check(relgraph_options_set_cancel(options, cancel));

  relgraph_batch *examples, *dev;
  relgraph_model *model;
  check(relgraph_batch_open(argv[2], &examples));
  check(relgraph_batch_open(argv[3], &dev));
  signal(SIGINT, stop);
  check(relgraph_train(argv[1], examples, dev, options, &model));
  signal(SIGINT, SIG_DFL);
  check(relgraph_model_save(model, argv[4]));

  relgraph_model_free(model);
  relgraph_batch_free(dev);
  relgraph_batch_free(examples);
  relgraph_cancel_free(cancel);
  relgraph_options_free(options);
}

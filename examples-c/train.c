// Trains a model, with a line for each epoch. Ctrl-C stops it, and the same command resumes.
//
//   train ENCODER TRAIN.jsonl DEV.jsonl MODEL CHECKPOINT [OPTION VALUE]...
//
// CHECKPOINT is a folder for the work in progress; remove it once MODEL is saved.

#include <signal.h>

#include "check.h"

static relgraph_cancel *cancel;

static void stop(int signal_number) {
  (void)signal_number;
  relgraph_cancel_trigger(cancel);
}

static void show(void *stream, const relgraph_progress *progress) {
  if (progress->ends_epoch) {
    fprintf(stream, "epoch %zu: loss %.3f, dev macro-F1 %.1f, %zu%% done\n", progress->epoch,
            progress->loss, progress->dev_f1, 100 * progress->done / progress->total);
    fflush(stream);
  }
}

int main(int argc, char **argv) {
  check_usage(argc >= 6 && argc % 2 == 0,
              "train ENCODER TRAIN DEV MODEL CHECKPOINT [OPTION VALUE]...");
  check(relgraph_model_check_destination(argv[4]));

  relgraph_options *options;
  check(relgraph_options_new(&options));
  check(relgraph_options_set(options, "checkpoint", argv[5]));
  for (int i = 6; i < argc; i += 2) check(relgraph_options_set(options, argv[i], argv[i + 1]));
  check(relgraph_options_set_observer(options, show, stdout));
  check(relgraph_cancel_new(&cancel));
  check(relgraph_options_set_cancel(options, cancel));

  relgraph_batch *examples, *dev;
  relgraph_model *model = NULL;
  check(relgraph_batch_open(argv[2], &examples));
  check(relgraph_batch_open(argv[3], &dev));
  signal(SIGINT, stop);
  relgraph_error *error = relgraph_train(argv[1], examples, dev, options, &model);
  signal(SIGINT, SIG_DFL);
  if (relgraph_error_code(error) == RELGRAPH_ERROR_CANCELLED) {
    puts("stopped; the same command resumes");
  } else {
    check(error);
    check(relgraph_model_save(model, argv[4]));
  }

  int status = error ? EXIT_FAILURE : EXIT_SUCCESS;
  relgraph_error_free(error);
  relgraph_model_free(model);
  relgraph_batch_free(dev);
  relgraph_batch_free(examples);
  relgraph_cancel_free(cancel);
  relgraph_options_free(options);
  return status;
}

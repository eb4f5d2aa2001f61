// An experiment that is cancelled keeps its finished runs.

#include "check.h"

static size_t first_done = RELGRAPH_NONE;

static void stop_after_one_run(void *cancel, const relgraph_progress *progress) {
  CHECK(progress->total == 2);
  if (first_done == RELGRAPH_NONE) first_done = progress->done;
  if (progress->done == 1) relgraph_cancel_trigger(cancel);
}

int main(void) {
  const char *plan = write_plan();
  relgraph_options *options = option("threads", "1");
  relgraph_cancel *cancel;
  relgraph_report *report;
  FAILS(relgraph_experiment(plan, NULL, scratch("out"), NULL, &report), IO, "someone/bert");
  OK(relgraph_cancel_new(&cancel));
  OK(relgraph_options_set_cancel(options, cancel));
  OK(relgraph_options_set_observer(options, stop_after_one_run, cancel));
  FAILS(relgraph_experiment(plan, ENCODER, scratch("out"), options, &report), CANCELLED, "cancel");
  CHECK(first_done == 0);

  first_done = RELGRAPH_NONE;
  OK(relgraph_options_set_cancel(options, NULL));
  OK(relgraph_experiment(plan, ENCODER, scratch("out"), options, &report));
  CHECK(first_done == 1 && relgraph_report_error(report, 0) == NULL);
  CHECK(number(report, "runs/1/seed") == 1 && number(report, "runs/1/train_pairs") == 6);
  CHECK(access(scratch("out/report.md"), R_OK) == 0);

  relgraph_report_free(report);
  relgraph_cancel_free(cancel);
  relgraph_options_free(options);
}

// Handles are freed in every order, as a garbage collector might, and those left still work.

#include "check.h"

enum { OPTIONS, CANCEL, BATCH, MODEL, RESULTS, KINDS };

static void free_in_order(int order) {
  relgraph_options *options = option("threads", "1");
  relgraph_cancel *cancel;
  relgraph_batch *batch;
  relgraph_model *model;
  OK(relgraph_cancel_new(&cancel));
  OK(relgraph_options_set_cancel(options, cancel));
  OK(relgraph_batch_new(&batch));
  add_and_free(batch, pair_in("Ada met Bob.", "Ada", "Bob"));
  OK(relgraph_model_open(scratch("model"), options, &model));
  relgraph_results *results = classify(model, batch);
  const relgraph_row *row = relgraph_results_row(results, 0);
  char label[64];
  snprintf(label, sizeof label, "%s", relgraph_row_label(row));

  // `order` is read as a factorial-base number, each digit picking one of the handles left.
  int left[KINDS] = {OPTIONS, CANCEL, BATCH, MODEL, RESULTS};
  for (int count = KINDS; count > 0; order /= count--) {
    switch (left[order % count]) {
      case OPTIONS: relgraph_options_free(options), options = NULL; break;
      case CANCEL: relgraph_cancel_free(cancel), cancel = NULL; break;
      case BATCH: relgraph_batch_free(batch), batch = NULL; break;
      case MODEL: relgraph_model_free(model), model = NULL; break;
      case RESULTS: relgraph_results_free(results), results = NULL; break;
    }
    left[order % count] = left[count - 1];

    if (results) {
      SAME(relgraph_row_label(row), label);
      SAME(relgraph_row_head_text(row), "Ada");
    }
    if (model && batch) {
      relgraph_results *again;
      OK(relgraph_classify(model, batch, options, &again));
      SAME(relgraph_row_label(relgraph_results_row(again, 0)), label);
      relgraph_results_free(again);
    }
    if (!options) relgraph_cancel_trigger(cancel);
  }
}

int main(void) {
  relgraph_options *options = option("shots", "1");
  relgraph_model *model = fit_sample(options);
  OK(relgraph_model_save(model, scratch("model")));
  relgraph_model_free(model);
  relgraph_options_free(options);
  for (int order = 0; order < 5 * 4 * 3 * 2; order++) free_in_order(order);
}

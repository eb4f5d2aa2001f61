// Fits, saves, loads, classifies and evaluates, and prints the JSON for comparison with Rust's.

#include "check.h"

static void check_row(const relgraph_row *row) {
  CHECK(relgraph_row_error(row) == NULL && relgraph_row_path(row) == NULL);
  char start[512];
  snprintf(start, sizeof start,
           "{\"id\":\"%s\",\"head\":%zu,\"tail\":%zu,\"head_text\":\"%s\",\"tail_text\":\"%s\","
           "\"label\":\"%s\",\"score\":",
           relgraph_row_id(row), relgraph_row_head(row), relgraph_row_tail(row),
           relgraph_row_head_text(row), relgraph_row_tail_text(row), relgraph_row_label(row));
  const char *json = relgraph_row_json(row);
  CHECK(strstr(json, start) == json);
  CHECK(strtof(json + strlen(start), NULL) == relgraph_row_score(row));

  SAME(relgraph_row_top_label(row, 0), relgraph_row_label(row));
  CHECK(relgraph_row_top_score(row, 0) == relgraph_row_score(row));
  CHECK(relgraph_row_top_label(row, 1) && relgraph_row_top_score(row, 1) < relgraph_row_score(row));
  CHECK(relgraph_row_top_label(row, 2) == NULL && isnan(relgraph_row_top_score(row, 2)));
}

static void check_description(const relgraph_model *model) {
  relgraph_report *about;
  size_t labels;
  OK(relgraph_model_describe(model, &about));
  OK(relgraph_report_length(about, "labels", &labels));
  CHECK(labels == 6 && relgraph_model_label_count(model) == 6 && !relgraph_model_label(model, 6));
  check_text(about, "labels/5", relgraph_model_label(model, 5));
  check_text(about, "sources/1", "dependencies");
  CHECK(number(about, "layers") == 1 && number(about, "negatives") == 0);
  FAILS(relgraph_report_length(about, "layers", &labels), ARGUMENT, "no list \"layers\"");
  relgraph_report_free(about);
}

static void check_own_labels(void) {
  const char *gold[] = {"a", "a", "b", "nil"}, *predicted[] = {"a", NULL, "a", "nil"};
  relgraph_options *options = option("none-label", "nil");
  relgraph_report *report;
  OK(relgraph_evaluate_labels(gold, predicted, 4, options, &report));
  CHECK(number(report, "accuracy") == 50 && number(report, "unanswered") == 1);
  CHECK(number(report, "micro_f1") == 40 && number(report, "labels/0/recall") == 50);
  CHECK(isnan(number(report, "semeval_f1")));
  check_text(report, "confusions/0/gold", "b");
  relgraph_report_free(report);
  FAILS(relgraph_evaluate_labels(gold, predicted, 3, options, &report), ARGUMENT, "label \"nil\"");
  FAILS(relgraph_evaluate_labels(NULL, NULL, 0, NULL, &report), INPUT, "no labelled pairs");
  relgraph_options_free(options);
}

int main(void) {
  char version[32];
  snprintf(version, sizeof version, "%d.%d.%d", RELGRAPH_VERSION_MAJOR, RELGRAPH_VERSION_MINOR,
           RELGRAPH_VERSION_PATCH);
  SAME(relgraph_version(), RELGRAPH_VERSION);
  CHECK(strstr(RELGRAPH_VERSION, version) != NULL);

  const char *settings[][2] = {{"graph", "dep"}, {"no-types", "true"}, {"shots", "3"},
                               {"seed", "7"},    {"layers", "1"},      {"lowercase", "false"},
                               {"device", "cpu"}, {"precision", "f32"}};
  relgraph_options *options = option("top", "2");
  for (size_t i = 0; i < COUNT(settings); i++) {
    OK(relgraph_options_set(options, settings[i][0], settings[i][1]));
  }
  relgraph_model *model = fit_sample(options);
  OK(relgraph_model_save(model, scratch("model")));
  relgraph_model_free(model);
  OK(relgraph_model_open(scratch("model"), options, &model));
  check_description(model);

  relgraph_batch *input = open_batch(UNLABELLED), *test = open_batch(TEST);
  relgraph_results *results;
  OK(relgraph_classify(model, input, options, &results));
  const relgraph_row *row;
  for (size_t i = 0; (row = relgraph_results_row(results, i)); i++) {
    check_row(row);
    puts(relgraph_row_json(row));
  }

  relgraph_report *report;
  OK(relgraph_evaluate(model, test, NULL, &report));
  CHECK(relgraph_report_error(report, 0) == NULL);
  puts(relgraph_report_json(report));
  check_own_labels();

  relgraph_report_free(report);
  relgraph_results_free(results);
  relgraph_batch_free(test);
  relgraph_batch_free(input);
  relgraph_model_free(model);
  relgraph_options_free(options);
}

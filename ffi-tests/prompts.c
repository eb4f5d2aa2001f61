// Growing an index, the pairs that get no prompt, and the reading of answers.

#include "check.h"

static relgraph_index *examples;
static relgraph_batch *input;

static relgraph_error *add(const char *jsonl, const relgraph_options *options) {
  relgraph_batch *batch = read_batch(jsonl);
  relgraph_error *error = relgraph_index_add(examples, batch, options);
  relgraph_batch_free(batch);
  return error;
}

static relgraph_results *prompt_with(const char *name, const char *value) {
  relgraph_options *options = option(name, value);
  relgraph_prompter *prompter;
  relgraph_results *results;
  OK(relgraph_prompter_new(examples, options, &prompter));
  OK(relgraph_prompt(prompter, examples, input, NULL, &results));
  CHECK(relgraph_results_count(results) == relgraph_batch_count(input));
  relgraph_prompter_free(prompter);
  relgraph_options_free(options);
  return results;
}

static void cancel_at_the_end(void *cancel, const relgraph_progress *progress) {
  if (progress->done == progress->total) relgraph_cancel_trigger(cancel);
}

static void a_failed_addition_changes_nothing(void) {
  relgraph_results *before = retrieve(examples, input);
  size_t count = relgraph_index_count(examples);
  FAILS(add(LABELLED("Zoe fed Max.", "fed") "{}\n", NULL), INPUT, "line 2");

  relgraph_options *options = option("k", "1");
  relgraph_cancel *cancel;
  OK(relgraph_cancel_new(&cancel));
  OK(relgraph_options_set_cancel(options, cancel));
  OK(relgraph_options_set_observer(options, cancel_at_the_end, cancel));
  FAILS(add(LABELLED("Zoe fed Max.", "fed"), options), CANCELLED, "cancelled");

  CHECK(relgraph_index_count(examples) == count);
  check_same_and_free(retrieve(examples, input), before);
  relgraph_results_free(before);
  relgraph_cancel_free(cancel);
  relgraph_options_free(options);
}

static void some_pairs_get_no_prompt(void) {
  relgraph_results *results = prompt_with("agreement", "0.6");
  const relgraph_row *row = relgraph_results_row(results, 0);
  CHECK(!relgraph_row_prompt(row) && !relgraph_row_error(row));
  SAME(relgraph_row_label(row), "met");
  relgraph_results_free(results);

  char text[4000] = "Ada met Bob";
  memset(text + strlen(text), ',', 3000);
  add_and_free(input, pair_in(text, "Ada", "Bob"));
  results = prompt_with("budget", "2000");
  row = relgraph_results_row(results, 0);
  CHECK(strstr(relgraph_row_prompt(row), "Eve hit Max.") && !relgraph_row_system_prompt(row));
  row = relgraph_results_row(results, 1);
  IS_ERROR(relgraph_row_error(row), LIMIT, "budget of 2000 bytes");
  CHECK(!relgraph_row_prompt(row) && relgraph_error_line(relgraph_row_error(row)) == 2);
  relgraph_results_free(results);
}

static void answers_are_read(const relgraph_prompter *prompter) {
  const struct {
    const char *answer;
    uint32_t is_cut_off;
    const char *label, *found;
  } cases[] = {{"Met.", 0, "met", "exact"},
               {"The label is **hit**.", 0, "hit", "within"},
               {"hit, or perhaps met", 0, "hit", "several"},
               {"I cannot say.", 0, NULL, "no_label"},
               {"I cannot say.", 7, NULL, "no_answer"},
               {"", 0, NULL, "no_answer"}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    const char *label = "unwritten", *found;
    const char *answer = cases[i].answer;
    OK(relgraph_prompter_read(prompter, SIZED(answer), cases[i].is_cut_off, &label, &found));
    SAME(label ? label : "NULL", cases[i].label ? cases[i].label : "NULL");
    SAME(found, cases[i].found);
  }
}

int main(void) {
  relgraph_embedder *embedder = open_embedder(NULL);
  relgraph_prompter *prompter;
  relgraph_results *results;
  input = batch_of(pair_in("Ada met Bob.", "Ada", "Bob"));
  OK(relgraph_index_new(embedder, &examples));
  FAILS(relgraph_prompter_new(examples, NULL, &prompter), ARGUMENT, "no labels");
  results = retrieve(examples, input);
  CHECK(relgraph_row_error(relgraph_results_row(results, 0)) != NULL);
  relgraph_results_free(results);

  OK(add(LABELLED("Eve met Max.", "met") LABELLED("Eve hit Max.", "hit"), NULL));
  OK(add(LABELLED("Eve met Max.", "met") LABELLED("Max met Eve.", "met"), NULL));
  CHECK(relgraph_index_count(examples) == 3);
  a_failed_addition_changes_nothing();
  some_pairs_get_no_prompt();

  OK(relgraph_prompter_new(examples, NULL, &prompter));
  answers_are_read(prompter);
  OK(add(LABELLED("Zoe fed Max.", "fed"), NULL));
  FAILS(relgraph_prompt(prompter, examples, input, NULL, &results), ARGUMENT, "other labels");

  relgraph_prompter_free(prompter);
  relgraph_index_free(examples);
  relgraph_embedder_free(embedder);
  relgraph_batch_free(input);
}

// Everything works on a thread with a 128 KiB stack, the deepest allowed graph included.

#include "check.h"

#include <pthread.h>

enum { DEEPEST = 1000 };

static void train(const relgraph_batch *batch) {
  relgraph_batch *examples = open_batch(TRAIN);
  relgraph_options *options = option("shots", "1");
  OK(relgraph_options_set(options, "epochs", "1"));
  OK(relgraph_options_set(options, "checkpoint", scratch("checkpoint")));
  OK(relgraph_options_set(options, "checkpoint-interval", "0"));
  relgraph_model *model;
  OK(relgraph_train(ENCODER, examples, NULL, options, &model));
  CHECK(access(scratch("checkpoint"), R_OK) == 0);
  relgraph_results *results = classify(model, batch);
  CHECK(relgraph_row_label(relgraph_results_row(results, 0)) != NULL);

  relgraph_results_free(results);
  relgraph_model_free(model);
  relgraph_options_free(options);
  relgraph_batch_free(examples);
}

static void embed_and_retrieve(const relgraph_batch *batch, const char *by) {
  relgraph_options *options = option("by", by);
  OK(relgraph_options_set(options, "shots", "1"));
  relgraph_embedder *embedder = open_embedder(options);
  relgraph_results *results = embed(embedder, batch);
  CHECK(relgraph_row_vector(relgraph_results_row(results, 0)) != NULL);
  IS_ERROR(relgraph_row_error(relgraph_results_row(results, 1)), LIMIT, "1000");
  relgraph_results_free(results);
  relgraph_embedder_free(embedder);

  relgraph_index *index = index_sample(options);
  relgraph_prompter *prompter;
  OK(relgraph_index_save(index, scratch("index")));
  relgraph_index_free(index);
  OK(relgraph_index_open(scratch("index"), NULL, &index));
  OK(relgraph_prompter_new(index, NULL, &prompter));
  OK(relgraph_prompt(prompter, index, batch, NULL, &results));
  CHECK(strstr(relgraph_row_prompt(relgraph_results_row(results, 0)), "Geese ate grass") != NULL);

  relgraph_results_free(results);
  relgraph_prompter_free(prompter);
  relgraph_index_free(index);
  relgraph_options_free(options);
}

static void bare_graphs(void) {
  relgraph_text *amr;
  relgraph_document *document = nested(DEEPEST);
  OK(relgraph_document_amr(document, &amr));
  char *graphs;
  CHECK(asprintf(&graphs, "%s\n\n(f / fly-01)", relgraph_text_data(amr)) > 0);
  relgraph_options *options = option("epochs", "1");
  relgraph_embedder *embedder;
  relgraph_results *results;
  OK(relgraph_train_embedder_penman(ENCODER, SIZED(graphs), options, &embedder));
  OK(relgraph_embed_penman(embedder, SIZED(graphs), NULL, &results));
  CHECK(relgraph_row_vector(relgraph_results_row(results, 0)) != NULL);

  relgraph_results_free(results);
  relgraph_embedder_free(embedder);
  relgraph_options_free(options);
  free(graphs);
  relgraph_text_free(amr);
  relgraph_document_free(document);
}

// Nesting is no danger in JSON either, where it is kept or where it is refused.
static void nested_json(size_t depth) {
  char *brackets = calloc(2 * depth + 1, 1), *jsonl;
  memset(memset(brackets, ']', 2 * depth), '[', depth);
  CHECK(asprintf(&jsonl, "{\"text\":\"a\",\"entities\":[],\"kept\":%s}\n{\"text\":%s}", brackets,
                 brackets) > 0);
  relgraph_batch *batch = read_batch(jsonl);
  relgraph_text *written;
  OK(relgraph_batch_to_jsonl(batch, &written));
  CHECK(strstr(relgraph_text_data(written), brackets) != NULL);
  CHECK(strstr(relgraph_text_data(written), "\"line\":2,\"error\"") != NULL);
  relgraph_report *report;
  FAILS(relgraph_experiment(write_file("nested.json", brackets), NULL, "out", NULL, &report), INPUT,
        "nested.json");

  relgraph_text_free(written);
  relgraph_batch_free(batch);
  free(jsonl);
  free(brackets);
}

static void an_experiment(void) {
  const char *plan = write_plan();
  relgraph_report *report;
  OK(relgraph_experiment(plan, ENCODER, scratch("experiment"), NULL, &report));
  relgraph_report_free(report);
}

static void *work(void *unused) {
  relgraph_batch *batch, *aligned;
  OK(relgraph_batch_new(&batch));
  add_and_free(batch, nested(DEEPEST));
  add_and_free(batch, nested(DEEPEST + 1));

  relgraph_report *report;
  relgraph_results *results;
  OK(relgraph_align(batch, NULL, &aligned, &report));
  IS_ERROR(relgraph_report_error(report, 0), LIMIT, "line 2");
  OK(relgraph_trim(aligned, NULL, &results));
  CHECK(relgraph_row_edges(relgraph_results_row(results, 0)) == DEEPEST - 1);
  relgraph_results_free(results);

  relgraph_model *model = fit_sample(NULL);
  OK(relgraph_model_save(model, scratch("model")));
  relgraph_model_free(model);
  OK(relgraph_model_open(scratch("model"), NULL, &model));
  results = classify(model, batch);
  CHECK(relgraph_row_label(relgraph_results_row(results, 0)) != NULL);
  IS_ERROR(relgraph_row_error(relgraph_results_row(results, 1)), LIMIT, "1000");
  train(batch);
  embed_and_retrieve(batch, "path");
  embed_and_retrieve(batch, "graph");
  bare_graphs();
  nested_json(120);
  nested_json(100000);
  an_experiment();

  relgraph_results_free(results);
  relgraph_model_free(model);
  relgraph_report_free(report);
  relgraph_batch_free(aligned);
  relgraph_batch_free(batch);
  return unused;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  CHECK(pthread_attr_init(&attributes) == 0);
  CHECK(pthread_attr_setstacksize(&attributes, 128 * 1024) == 0);
  CHECK(pthread_create(&thread, &attributes, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
  pthread_attr_destroy(&attributes);
}

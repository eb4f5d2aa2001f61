// Shared by the C tests. tests/ffi/main.rs runs each from the repository's root, with SCRATCH set
// to an empty folder, and expects status 0 and nothing on standard error.

#ifndef CHECK_H
#define CHECK_H

#define _GNU_SOURCE

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "relgraph.h"

#define ENCODER "tests/encoders/bert"
#define TRAIN "examples-c/data/train.jsonl"
#define TEST "examples-c/data/test.jsonl"
#define UNLABELLED "examples-c/data/input.jsonl"

// A line of JSON that relates the first and last word of a text like "Ada met Bob.".
#define LABELLED(text, label)                                                               \
  "{\"text\":\"" text "\",\"entities\":[{\"start\":0,\"end\":3},{\"start\":8,\"end\":11}]," \
  "\"relations\":[{\"head\":0,\"tail\":1,\"label\":\"" label "\"}]}\n"

#define COUNT(array) (sizeof(array) / sizeof *(array))
// A string as the pointer and the length that contents are passed as.
#define SIZED(string) (string), strlen(string)

#define CHECK(condition) require(condition, #condition, "is false", __FILE__, __LINE__)
#define SAME(string, expected) require_same(string, expected, __FILE__, __LINE__)
// `error` has this code, and `cause` in its message.
#define IS_ERROR(error, code, cause) \
  require_error(error, RELGRAPH_ERROR_##code, cause, __FILE__, __LINE__)
#define FAILS(call, code, cause)     \
  do {                               \
    relgraph_error *failure = call;  \
    IS_ERROR(failure, code, cause);  \
    relgraph_error_free(failure);    \
  } while (0)
#define OK(call) require_error(call, RELGRAPH_OK, "no error", __FILE__, __LINE__)

static inline void require(int holds, const char *what, const char *why, const char *file,
                           int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: %s: %s\n", file, line, what, why);
    exit(EXIT_FAILURE);
  }
}

static inline void require_same(const char *string, const char *expected, const char *file,
                                int line) {
  require(string && strcmp(string, expected) == 0, expected, string ? string : "NULL", file, line);
}

static inline void require_error(const relgraph_error *error, uint32_t code, const char *cause,
                                 const char *file, int line) {
  const char *message = relgraph_error_message(error);
  require(strstr(message, cause) != NULL, cause, message, file, line);
  require(relgraph_error_code(error) == code, "wrong code", message, file, line);
}

// A path in the scratch folder, valid until the next call.
static inline const char *scratch(const char *name) {
  static char path[4096];
  snprintf(path, sizeof path, "%s/%s", getenv("SCRATCH"), name);
  return path;
}

static inline const char *write_file(const char *name, const char *contents) {
  const char *path = scratch(name);
  FILE *file = fopen(path, "w");
  CHECK(file && fputs(contents, file) >= 0 && fclose(file) == 0);
  return path;
}

// An experiment of two runs. Returns its path.
static inline const char *write_plan(void) {
  static char root[1024], json[4096], plan[4096];
  CHECK(getcwd(root, sizeof root) != NULL);
  snprintf(json, sizeof json,
           "{\"encoder\": \"someone/bert\", \"targets\": [\"news\"], \"cases\": [\"dep\"],"
           " \"corpora\": {\"news\": {\"train\": \"%s/" TRAIN "\", \"test\": \"%s/" TEST "\"}},"
           " \"shots\": [1], \"seeds\": [0, 1]}",
           root, root);
  return strcpy(plan, write_file("plan.json", json));
}

static inline relgraph_options *option(const char *name, const char *value) {
  relgraph_options *options;
  OK(relgraph_options_new(&options));
  OK(relgraph_options_set(options, name, value));
  return options;
}

static inline relgraph_batch *open_batch(const char *path) {
  relgraph_batch *batch;
  OK(relgraph_batch_open(path, &batch));
  return batch;
}

static inline relgraph_batch *read_batch(const char *jsonl) {
  relgraph_batch *batch;
  OK(relgraph_batch_from_jsonl(SIZED(jsonl), &batch));
  return batch;
}

static inline relgraph_model *fit_sample(const relgraph_options *options) {
  relgraph_batch *examples = open_batch(TRAIN);
  relgraph_model *model;
  OK(relgraph_fit(ENCODER, examples, NULL, options, &model));
  relgraph_batch_free(examples);
  return model;
}

static inline relgraph_embedder *open_embedder(const relgraph_options *options) {
  relgraph_embedder *embedder;
  OK(relgraph_embedder_open(ENCODER, options, &embedder));
  return embedder;
}

static inline relgraph_index *index_sample(const relgraph_options *options) {
  relgraph_batch *examples = open_batch(TRAIN);
  relgraph_embedder *embedder = open_embedder(options);
  relgraph_index *index;
  OK(relgraph_index_new(embedder, &index));
  OK(relgraph_index_add(index, examples, options));
  relgraph_embedder_free(embedder);
  relgraph_batch_free(examples);
  return index;
}

// A document that lists the pair of the first places where `head` and `tail` occur.
static inline relgraph_document *pair_in(const char *text, const char *head, const char *tail) {
  relgraph_document *document;
  OK(relgraph_document_new(SIZED(text), &document));
  const char *entities[] = {head, tail};
  for (size_t i = 0; i < COUNT(entities); i++) {
    size_t start = (size_t)(strstr(text, entities[i]) - text);
    OK(relgraph_document_add_entity(document, start, start + strlen(entities[i]), NULL));
  }
  OK(relgraph_document_add_relation(document, 0, 1, NULL));
  return document;
}

static inline void add_and_free(relgraph_batch *batch, relgraph_document *document) {
  OK(relgraph_batch_add(batch, document));
  relgraph_document_free(document);
}

static inline relgraph_batch *batch_of(relgraph_document *document) {
  relgraph_batch *batch;
  OK(relgraph_batch_new(&batch));
  add_and_free(batch, document);
  return batch;
}

// "Geese ate grass", with a chain of `depth` nodes from the geese to the grass.
static inline relgraph_document *nested(size_t depth) {
  char *amr = malloc(32 * depth), *end = amr + sprintf(amr, "(g / goose");
  for (size_t level = 2; level < depth; level++) end += sprintf(end, " :mod (t%zu / thing", level);
  end += sprintf(end, " :mod (g2 / grass");
  memset(end, ')', depth);

  relgraph_document *document = pair_in("Geese ate grass", "Geese", "grass");
  OK(relgraph_document_set_amr(document, amr, (size_t)(end - amr) + depth));
  free(amr);
  return document;
}

static inline relgraph_results *classify(const relgraph_model *model, const relgraph_batch *batch) {
  relgraph_results *results;
  OK(relgraph_classify(model, batch, NULL, &results));
  return results;
}

static inline relgraph_results *embed(const relgraph_embedder *embedder,
                                      const relgraph_batch *batch) {
  relgraph_results *results;
  OK(relgraph_embed(embedder, batch, NULL, &results));
  return results;
}

static inline relgraph_results *retrieve(const relgraph_index *index, const relgraph_batch *batch) {
  relgraph_results *results;
  OK(relgraph_retrieve(index, batch, NULL, &results));
  return results;
}

static inline void check_same_rows(const relgraph_results *a, const relgraph_results *b) {
  CHECK(relgraph_results_count(a) > 0 && relgraph_results_count(a) == relgraph_results_count(b));
  for (size_t i = 0; i < relgraph_results_count(a); i++) {
    SAME(relgraph_row_json(relgraph_results_row(a, i)),
         relgraph_row_json(relgraph_results_row(b, i)));
  }
}

static inline void check_same_and_free(relgraph_results *found, const relgraph_results *expected) {
  check_same_rows(found, expected);
  relgraph_results_free(found);
}

static inline double number(const relgraph_report *report, const char *key) {
  double value;
  OK(relgraph_report_number(report, key, &value));
  return value;
}

static inline void check_text(const relgraph_report *report, const char *key, const char *value) {
  relgraph_text *text;
  OK(relgraph_report_text(report, key, &text));
  SAME(relgraph_text_data(text), value);
  relgraph_text_free(text);
}

#endif

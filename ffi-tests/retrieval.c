// Trains an embedder, embeds, indexes, retrieves and prompts, and prints the results for comparison
// with Rust's.

#include "check.h"

#define GRAPHS "# ::id geese\n(e / eat-01 :ARG0 (g / goose))\n\n(b / broken\n\n(f / fly-01)\n"

static void set_all(relgraph_options *options, const char *const settings[][2], size_t count) {
  for (size_t i = 0; i < count; i++) {
    OK(relgraph_options_set(options, settings[i][0], settings[i][1]));
  }
}

static void check_vector(const relgraph_row *row, size_t width) {
  const float *vector = relgraph_row_vector(row);
  const char *json = strstr(relgraph_row_json(row), "\"vector\":[");
  CHECK(vector && json && relgraph_row_vector_length(row) == width);
  char *end = strchr(json, '[');
  for (size_t i = 0; i < width; i++) CHECK(strtof(end + 1, &end) == vector[i]);
  CHECK(*end == ']');
}

static void print_vectors(const relgraph_embedder *embedder, const relgraph_batch *input) {
  relgraph_results *results = embed(embedder, input);
  const relgraph_row *row;
  for (size_t i = 0; (row = relgraph_results_row(results, i)); i++) {
    check_vector(row, relgraph_embedder_width(embedder));
    CHECK(relgraph_row_head_text(row) && !relgraph_row_label(row));
    puts(relgraph_row_json(row));
  }
  relgraph_results_free(results);
}

static void check_neighbours(const relgraph_row *row, size_t k, int is_random) {
  size_t votes = 0, rank = 0;
  for (const relgraph_row *near; (near = relgraph_row_neighbour(row, rank)); rank++) {
    char record[512];
    snprintf(record, sizeof record, "{\"id\":\"%s\",\"head\":%zu,\"tail\":%zu,\"label\":\"%s\",",
             relgraph_row_id(near), relgraph_row_head(near), relgraph_row_tail(near),
             relgraph_row_label(near));
    const char *similarity = strstr(relgraph_row_json(row), record);
    CHECK(similarity && (similarity = strchr(similarity + strlen(record), ':')));
    float score = relgraph_row_score(near);
    CHECK(is_random ? isnan(score) : score == strtof(similarity + 1, NULL));
    CHECK(strstr(relgraph_row_context(near), relgraph_row_head_text(near)) != NULL);
    CHECK(strstr(relgraph_row_context(near), relgraph_row_tail_text(near)) != NULL);
    CHECK(relgraph_row_document(near) == RELGRAPH_NONE && !relgraph_row_neighbour(near, 0));
    votes += strcmp(relgraph_row_label(near), relgraph_row_label(row)) == 0;
  }
  CHECK(rank == k && relgraph_row_score(row) == (float)votes / (float)k);
}

static void print_neighbours(const relgraph_index *index, const relgraph_batch *input,
                             relgraph_options *options, int is_random) {
  OK(relgraph_options_set(options, "random", is_random ? "true" : "false"));
  relgraph_results *results;
  OK(relgraph_retrieve(index, input, options, &results));
  const relgraph_row *row;
  for (size_t i = 0; (row = relgraph_results_row(results, i)); i++) {
    check_neighbours(row, 3, is_random);
    CHECK(relgraph_row_prompt(row) == NULL);
    puts(relgraph_row_json(row));
  }
  relgraph_results_free(results);
}

static void print_prompts(const relgraph_index *index, const relgraph_batch *input,
                          relgraph_options *options) {
  const char *descriptions = write_file("descriptions.json", "{\"sued\": \"took to court\"}");
  OK(relgraph_options_set(options, "descriptions", descriptions));
  OK(relgraph_options_set(options, "system", "true"));
  relgraph_prompter *prompter;
  relgraph_results *results;
  OK(relgraph_prompter_new(index, options, &prompter));
  OK(relgraph_prompt(prompter, index, input, options, &results));
  const relgraph_row *row;
  for (size_t i = 0; (row = relgraph_results_row(results, i)); i++) {
    printf("%s\n%s\n", relgraph_row_system_prompt(row), relgraph_row_prompt(row));
  }
  relgraph_results_free(results);
  relgraph_prompter_free(prompter);
}

static void bare_graphs(void) {
  relgraph_options *options = option("epochs", "1");
  relgraph_embedder *embedder = open_embedder(NULL);
  relgraph_results *results;
  FAILS(relgraph_embed_penman(embedder, SIZED(GRAPHS), NULL, &results), ARGUMENT, "by graph");
  relgraph_embedder_free(embedder);
  FAILS(relgraph_train_embedder_penman(ENCODER, SIZED(GRAPHS), options, &embedder), INPUT,
        "line 4");
  const char *sound = "(e / eat-01 :ARG0 (g / goose))\n\n(f / fly-01)\n\n(r / rain-01)\n";
  OK(relgraph_train_embedder_penman(ENCODER, SIZED(sound), options, &embedder));

  OK(relgraph_embed_penman(embedder, SIZED(GRAPHS), NULL, &results));
  CHECK(relgraph_results_count(results) == 3);
  SAME(relgraph_row_id(relgraph_results_row(results, 0)), "geese");
  check_vector(relgraph_results_row(results, 0), relgraph_embedder_width(embedder));
  IS_ERROR(relgraph_row_error(relgraph_results_row(results, 1)), INPUT, "graph 2");
  check_vector(relgraph_results_row(results, 2), relgraph_embedder_width(embedder));
  CHECK(relgraph_row_document(relgraph_results_row(results, 2)) == 2);
  relgraph_results_free(results);
  relgraph_embedder_free(embedder);
  relgraph_options_free(options);
}

int main(void) {
  static const char *const settings[][2] = {
      {"arch", "tagsim"}, {"objective", "tension"}, {"epochs", "1"}, {"batch-size", "16"},
      {"layers", "1"},    {"seed", "5"},            {"k", "3"}};
  relgraph_options *options = option("precision", "f32");
  set_all(options, settings, COUNT(settings));
  relgraph_batch *pool = open_batch(TRAIN), *input = open_batch(UNLABELLED);

  relgraph_embedder *embedder;
  OK(relgraph_train_embedder(ENCODER, pool, options, &embedder));
  OK(relgraph_embedder_save(embedder, scratch("embedder")));
  relgraph_embedder_free(embedder);
  OK(relgraph_embedder_open(scratch("embedder"), options, &embedder));
  print_vectors(embedder, input);

  relgraph_index *index;
  OK(relgraph_index_new(embedder, &index));
  OK(relgraph_index_add(index, pool, NULL));
  OK(relgraph_index_save(index, scratch("index")));
  relgraph_index_free(index);
  OK(relgraph_index_open(scratch("index"), options, &index));
  print_neighbours(index, input, options, 1);
  print_neighbours(index, input, options, 0);
  print_prompts(index, input, options);

  relgraph_report *about;
  OK(relgraph_index_describe(index, &about));
  CHECK(relgraph_index_count(index) == 42 && number(about, "pairs") == 42);
  CHECK(number(about, "width") == relgraph_embedder_width(embedder));
  check_text(about, "labels/0", "acquired");
  relgraph_report_free(about);
  OK(relgraph_embedder_describe(embedder, &about));
  check_text(about, "by", "path");
  relgraph_report_free(about);
  bare_graphs();

  relgraph_index_free(index);
  relgraph_embedder_free(embedder);
  relgraph_batch_free(input);
  relgraph_batch_free(pool);
  relgraph_options_free(options);
}

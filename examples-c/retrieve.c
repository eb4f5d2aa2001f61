// Embeds each pair by the path through its AMR graph, and finds the labelled pairs most like it.
//
//   retrieve ENCODER POOL.jsonl INPUT.jsonl

#include "check.h"

static void print_first_vector(const relgraph_embedder *embedder, const relgraph_batch *input) {
  relgraph_results *results;
  check(relgraph_embed(embedder, input, NULL, &results));
  const relgraph_row *row = relgraph_results_row(results, 0);
  check(relgraph_row_error(row));
  const float *vector = relgraph_row_vector(row);
  if (vector) printf("%zu numbers, from %.3f\n", relgraph_row_vector_length(row), vector[0]);
  relgraph_results_free(results);
}

static void print_neighbours(const relgraph_row *row) {
  check(relgraph_row_error(row));
  printf("%s -[%s]-> %s\n", relgraph_row_head_text(row), relgraph_row_label(row),
         relgraph_row_tail_text(row));
  const relgraph_row *near;
  for (size_t rank = 0; (near = relgraph_row_neighbour(row, rank)); rank++) {
    printf("  %.2f %s: %s\n", relgraph_row_score(near), relgraph_row_label(near),
           relgraph_row_context(near));
  }
}

int main(int argc, char **argv) {
  check_usage(argc == 4, "retrieve ENCODER POOL.jsonl INPUT.jsonl");
  relgraph_options *options;
  check(relgraph_options_new(&options));
  check(relgraph_options_set(options, "by", "path"));
  check(relgraph_options_set(options, "k", "3"));

  relgraph_batch *pool, *input;
  relgraph_embedder *embedder;
  check(relgraph_batch_open(argv[2], &pool));
  check(relgraph_batch_open(argv[3], &input));
  check(relgraph_embedder_open(argv[1], options, &embedder));
  print_first_vector(embedder, input);

  // relgraph_index_save would keep it, with its encoder, for relgraph_index_open.
  relgraph_index *index;
  check(relgraph_index_new(embedder, &index));
  check(relgraph_index_add(index, pool, options));
  relgraph_results *results;
  check(relgraph_retrieve(index, input, options, &results));
  for (size_t i = 0; i < relgraph_results_count(results); i++) {
    print_neighbours(relgraph_results_row(results, i));
  }

  relgraph_results_free(results);
  relgraph_index_free(index);
  relgraph_embedder_free(embedder);
  relgraph_batch_free(input);
  relgraph_batch_free(pool);
  relgraph_options_free(options);
}

// 100,000 calls that classify, embed or retrieve, on texts that never repeat, leave memory flat.

#include "check.h"

#include <malloc.h>

enum { ROUNDS = 100000 / 3 + 1, WARM_UP = 200 };

static relgraph_model *model;
static relgraph_embedder *embedder;
static relgraph_index *examples;

static size_t bytes_in_use(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// Also has what is mapped without `malloc`.
static size_t bytes_resident(void) {
  size_t pages;
  FILE *file = fopen("/proc/self/statm", "r");
  CHECK(file && fscanf(file, "%*s %zu", &pages) == 1 && fclose(file) == 0);
  return pages * (size_t)getpagesize();
}

static void read_and_free(relgraph_results *results) {
  CHECK(strstr(relgraph_row_json(relgraph_results_row(results, 0)), "\"tail\":1") != NULL);
  relgraph_results_free(results);
}

static void one_round(int number) {
  char text[32];
  sprintf(text, "Ada met %d", number);
  relgraph_document *document = pair_in(text, "Ada", text + 8);
  FAILS(relgraph_document_add_entity(document, 0, 99, NULL), INPUT, "outside the text");
  OK(relgraph_document_set_amr(document, SIZED("(m / meet-03 :ARG0 (a / ada))")));
  relgraph_batch *batch = batch_of(document);
  read_and_free(classify(model, batch));
  read_and_free(embed(embedder, batch));
  read_and_free(retrieve(examples, batch));
  relgraph_batch_free(batch);
}

int main(void) {
  relgraph_options *options = option("threads", "1");
  OK(relgraph_options_set(options, "layers", "1"));
  OK(relgraph_options_set(options, "shots", "1"));
  model = fit_sample(options);
  embedder = open_embedder(options);
  examples = index_sample(options);

  for (int round = 0; round < WARM_UP; round++) one_round(round);
  size_t in_use = bytes_in_use(), resident = bytes_resident();
  for (int round = 0; round < ROUNDS; round++) one_round(WARM_UP + round);
  // The smallest allocation takes 32 bytes, so one that was kept each round would show.
  CHECK(in_use > 0 && bytes_in_use() < in_use + (64 << 10));
  CHECK(bytes_resident() < resident + (8 << 20));
}

// Each limit of docs/formats.md is refused by name, within a second and under a 1 GB cap.

#include "check.h"

#include <malloc.h>
#include <sys/resource.h>

enum { MIB = 1 << 20, MOST_BYTES = 16 * MIB, MOST_ENTITIES = 100000, MOST_IN_SENTENCE = 512 };

static relgraph_options *options;
static relgraph_model *model;
static relgraph_embedder *embedder;
static relgraph_index *examples;

// The processor's time outside the kernel, on all threads, which other programs do not add to.
static double seconds_used(void) {
  struct rusage usage;
  CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
  return (double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec / 1e6;
}

#define QUICKLY(statement)                                                                  \
  do {                                                                                      \
    double start = seconds_used();                                                          \
    statement;                                                                              \
    require(seconds_used() - start < 1, #statement, "took a second", __FILE__, __LINE__);   \
  } while (0)
#define REFUSED(call, limit) QUICKLY(FAILS(call, LIMIT, limit))

static void check_refusal(relgraph_results *results, const char *limit) {
  CHECK(relgraph_results_count(results) == 1);
  IS_ERROR(relgraph_row_error(relgraph_results_row(results, 0)), LIMIT, limit);
  relgraph_results_free(results);
}

static void every_call_refuses(relgraph_batch *batch, const char *limit) {
  relgraph_results *paths;
  QUICKLY(OK(relgraph_trim(batch, NULL, &paths)));
  check_refusal(paths, limit);
  QUICKLY(check_refusal(classify(model, batch), limit));
  QUICKLY(check_refusal(embed(embedder, batch), limit));
  QUICKLY(check_refusal(retrieve(examples, batch), limit));
  relgraph_model *refused;
  REFUSED(relgraph_fit(ENCODER, batch, NULL, options, &refused), limit);
  REFUSED(relgraph_index_add(examples, batch, options), limit);
  relgraph_batch_free(batch);
}

static void bytes(size_t length) {
  char *zeros = calloc(length, 1);
  relgraph_document *document = pair_in("a b", "a", "b");
  REFUSED(relgraph_document_new(zeros, length, &document), "16 MiB");
  REFUSED(relgraph_document_set_amr(document, zeros, length), "16 MiB");
  REFUSED(relgraph_document_set_conllu(document, zeros, length), "16 MiB");
  relgraph_document_free(document);

  relgraph_batch *batch;
  QUICKLY(OK(relgraph_batch_from_jsonl(zeros, length, &batch)));
  every_call_refuses(batch, "16 MiB");
  relgraph_results *vectors;
  QUICKLY(OK(relgraph_embed_penman(embedder, zeros, length, NULL, &vectors)));
  check_refusal(vectors, "16 MiB");
  free(zeros);

  const char *path = write_file("long.jsonl", "");
  CHECK(truncate(path, (off_t)length) == 0);
  QUICKLY(batch = open_batch(path));
  every_call_refuses(batch, "16 MiB");
}

// One sentence with `count` entities and no list of pairs.
static relgraph_document *crowded(size_t count) {
  relgraph_document *document;
  OK(relgraph_document_new(SIZED("Ada met Bob"), &document));
  for (size_t i = 0; i < count; i++) OK(relgraph_document_add_entity(document, 0, 3, NULL));
  return document;
}

static void entities(void) {
  relgraph_document *document = crowded(MOST_ENTITIES);
  REFUSED(relgraph_document_add_entity(document, 0, 3, NULL), "100000 entities");
  every_call_refuses(batch_of(document), "512 entities");
  every_call_refuses(batch_of(crowded(MOST_IN_SENTENCE + 1)), "512 entities");

  FILE *file = fopen(scratch("crowded.jsonl"), "w");
  fputs("{\"text\":\"a\",\"entities\":[", file);
  for (int i = 0; i < MOST_ENTITIES; i++) fputs("{\"start\":0,\"end\":1},", file);
  CHECK(fputs("{\"start\":0,\"end\":1}]}\n", file) >= 0 && fclose(file) == 0);
  relgraph_batch *batch;
  QUICKLY(batch = open_batch(scratch("crowded.jsonl")));
  every_call_refuses(batch, "100000 entities");
}

static void a_long_context(void) {
  static char text[(64 << 10) + 2] = "Ada met Bob";
  memset(text + strlen(text), 's', sizeof text - 1 - strlen(text));
  relgraph_document *document = pair_in(text, "Ada", "Bob");
  OK(relgraph_document_clear_relations(document));
  OK(relgraph_document_add_relation(document, 0, 1, "met"));
  relgraph_batch *batch = batch_of(document);
  REFUSED(relgraph_index_add(examples, batch, NULL), "64 KiB");
  relgraph_batch_free(batch);
}

static void long_entities(void) {
  size_t length = MOST_BYTES / 2;
  char *text = malloc(length);
  for (size_t i = 0; i < length; i++) text[i] = i % 2 ? ' ' : 'a';
  relgraph_document *document;
  OK(relgraph_document_new(text, length, &document));
  free(text);
  OK(relgraph_document_add_entity(document, 0, 1, NULL));
  OK(relgraph_document_add_entity(document, 2, length - 1, NULL));
  OK(relgraph_document_add_relation(document, 0, 1, NULL));
  relgraph_batch *batch = batch_of(document);
  QUICKLY(check_refusal(classify(model, batch), "word pieces"));
  relgraph_batch_free(batch);
}

static void settings(void) {
  relgraph_batch *batch = open_batch(TRAIN);
  relgraph_model *no_model;
  relgraph_embedder *no_embedder;
  OK(relgraph_options_set(options, "bases", "257"));
  REFUSED(relgraph_train(ENCODER, batch, NULL, options, &no_model), "256 bases");
  OK(relgraph_options_set(options, "threads", "1025"));
  REFUSED(relgraph_fit(ENCODER, batch, NULL, options, &no_model), "limit is 1024");
  REFUSED(relgraph_embedder_open(ENCODER, options, &no_embedder), "limit is 1024");
  relgraph_batch_free(batch);

  FILE *file = fopen(scratch("plan.json"), "w");
  fputs("{\"targets\": [\"a\"], \"corpora\": {\"a\": {\"train\": \"a\", \"test\": \"a\"}},"
        " \"encoder\": \"a\", \"cases\": [\"dep\"], \"shots\": [1], \"seeds\": [0", file);
  for (int seed = 1; seed <= 100000; seed++) fprintf(file, ",%d", seed);
  CHECK(fputs("]}", file) >= 0 && fclose(file) == 0);
  relgraph_report *report;
  REFUSED(relgraph_experiment(scratch("plan.json"), ENCODER, "/dev/null/out", NULL, &report),
          "limit is 100000");
}

int main(void) {
  CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){1000000000, 1000000000}) == 0);
  // The cap counts address space, of which glibc would reserve 64 MiB for each thread.
  mallopt(M_ARENA_MAX, 1);
  options = option("threads", "1");
  OK(relgraph_options_set(options, "negatives", "true"));
  OK(relgraph_options_set(options, "shots", "1"));
  OK(relgraph_options_set(options, "by", "graph"));
  model = fit_sample(options);
  embedder = open_embedder(options);
  examples = index_sample(options);

  bytes(MOST_BYTES + 1);
  // There is no room for a second copy of this.
  bytes(550 * MIB);
  entities();
  every_call_refuses(batch_of(nested(1001)), "limit of 1000");
  every_call_refuses(batch_of(nested(100000)), "limit of 1000");
  a_long_context();
  long_entities();
  settings();
}

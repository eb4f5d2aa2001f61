// Through every kind of work, the library keeps to its thread count, writes only where told,
// installs no signal handler and leaves no file open.

#include "check.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>

enum { THREADS = 3 };

static relgraph_options *options;
static relgraph_batch *batch;
static size_t threads_started;

// Takes the C library's place, to count even the threads that last a moment.
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
                   void *argument) {
  int (*create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
  *(void **)&create = dlsym(RTLD_NEXT, "pthread_create");
  __atomic_fetch_add(&threads_started, 1, __ATOMIC_SEQ_CST);
  return create(thread, attributes, work, argument);
}

static size_t count_paths(const char *pattern) {
  glob_t found;
  CHECK(glob(pattern, 0, NULL, &found) == 0);
  size_t count = found.gl_pathc;
  globfree(&found);
  return count;
}

// A pool's threads leave just after it is freed. Those of a global pool would stay.
static void wait_for_threads(void) {
  for (int tries = 0; count_paths("/proc/self/task/*") > 1; tries++) {
    CHECK(tries < 60000 && usleep(1000) == 0);
  }
}

// Everything since the last check, however many its stages, has had one pool.
static void check_one_pool(void) {
  CHECK(threads_started == THREADS);
  threads_started = 0;
  wait_for_threads();
}

static void without_threads(void) {
  relgraph_batch *aligned, *converted;
  relgraph_report *coverage, *notices;
  relgraph_results *paths;
  OK(relgraph_align(batch, options, &aligned, &coverage));
  OK(relgraph_trim(aligned, options, &paths));
  OK(relgraph_convert("documents", TRAIN, options, &converted, &notices));
  CHECK(threads_started == 0);
}

static void with_a_model(relgraph_model *model) {
  OK(relgraph_model_save(model, scratch("model")));
  relgraph_model_free(model);
  check_one_pool();

  OK(relgraph_model_open(scratch("model"), options, &model));
  classify(model, batch);
  relgraph_report *report;
  OK(relgraph_evaluate(model, batch, options, &report));
  relgraph_model_free(model);
  check_one_pool();
}

static void with_an_embedder(relgraph_embedder *embedder) {
  OK(relgraph_embedder_save(embedder, scratch("embedder")));
  relgraph_embedder_free(embedder);
  check_one_pool();

  OK(relgraph_embedder_open(scratch("embedder"), options, &embedder));
  embed(embedder, batch);
  relgraph_results *vectors;
  OK(relgraph_embed_penman(embedder, SIZED("(g / goose)"), options, &vectors));
  relgraph_index *index;
  OK(relgraph_index_new(embedder, &index));
  OK(relgraph_index_add(index, batch, options));
  OK(relgraph_index_save(index, scratch("index")));
  relgraph_index_free(index);
  relgraph_embedder_free(embedder);
  check_one_pool();

  OK(relgraph_index_open(scratch("index"), options, &index));
  retrieve(index, batch);
  relgraph_index_free(index);
  check_one_pool();
}

static void an_experiment(void) {
  const char *plan = write_plan();
  relgraph_report *report;
  OK(relgraph_experiment(plan, ENCODER, scratch("experiment"), options, &report));
  check_one_pool();
}

static void work(void) {
  options = option("threads", "3");
  OK(relgraph_options_set(options, "shots", "1"));
  OK(relgraph_options_set(options, "epochs", "1"));
  batch = open_batch(TRAIN);
  without_threads();

  with_a_model(fit_sample(options));
  relgraph_model *model;
  OK(relgraph_train(ENCODER, batch, batch, options, &model));
  with_a_model(model);
  relgraph_embedder *embedder;
  OK(relgraph_options_set(options, "by", "graph"));
  OK(relgraph_train_embedder(ENCODER, batch, options, &embedder));
  with_an_embedder(embedder);
  an_experiment();
}

// Makes a new folder the current, home, cache and temporary one, dated 1970 so that even a file
// that is removed again shows.
static void move_home(void) {
  char *tests = realpath("tests", NULL), *examples = realpath("examples-c", NULL);
  const char *home = scratch("home"), *names[] = {"HOME", "XDG_CACHE_HOME", "TMPDIR"};
  CHECK(mkdir(home, 0700) == 0 && chdir(home) == 0);
  CHECK(symlink(tests, "tests") == 0 && symlink(examples, "examples-c") == 0);
  for (size_t i = 0; i < COUNT(names); i++) CHECK(setenv(names[i], home, 1) == 0);
  CHECK(utimensat(AT_FDCWD, ".", (struct timespec[2]){{0, 0}, {0, 0}}, 0) == 0);
}

static time_t last_change(const char *folder) {
  struct stat status;
  CHECK(stat(folder, &status) == 0);
  return status.st_mtime;
}

int main(void) {
  move_home();
  size_t open_files = count_paths("/proc/self/fd/*");
  time_t encoder_changed = last_change(ENCODER), data_changed = last_change("examples-c/data");
  CHECK(signal(SIGPIPE, SIG_DFL) == SIG_DFL);

  work();

  CHECK(last_change(".") == 0 && count_paths(scratch("*")) == 6);
  CHECK(last_change(ENCODER) == encoder_changed && last_change("examples-c/data") == data_changed);
  CHECK(count_paths("/proc/self/fd/*") == open_files);
  CHECK(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
  for (int number = 1; number <= SIGRTMAX; number++) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0) continue;
    CHECK(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
  }
}

// A full disk or a kill at any step of a save leaves the earlier model, embedder or index whole.

#include "check.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

typedef enum { MODEL, EMBEDDER, INDEX } kind;

static const char *FOLDERS[] = {"model", "embedder", "index"};
static relgraph_batch *input;
static int syncs_until_kill = -1, is_disk_full;

// Takes the C library's place. A save syncs each file, the new folder, and at last its parent.
int fsync(int file) {
  if (syncs_until_kill >= 0 && syncs_until_kill-- == 0) raise(SIGKILL);
  if (is_disk_full) errno = ENOSPC;
  return file < 0 || is_disk_full ? -1 : 0;
}

// Makes something of that many layers and saves it where no file may pass `most_bytes`.
static relgraph_error *save(kind what, const char *layers, rlim_t most_bytes) {
  relgraph_options *options = option("layers", layers);
  OK(relgraph_options_set(options, "shots", "1"));
  relgraph_model *model = what == MODEL ? fit_sample(options) : NULL;
  relgraph_embedder *embedder = what == EMBEDDER ? open_embedder(options) : NULL;
  relgraph_index *index = what == INDEX ? index_sample(options) : NULL;

  struct rlimit usual;
  CHECK(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){most_bytes, usual.rlim_max}) == 0);
  const char *folder = scratch(FOLDERS[what]);
  relgraph_error *error = model      ? relgraph_model_save(model, folder)
                          : embedder ? relgraph_embedder_save(embedder, folder)
                                     : relgraph_index_save(index, folder);
  CHECK(setrlimit(RLIMIT_FSIZE, &usual) == 0);

  relgraph_index_free(index);
  relgraph_embedder_free(embedder);
  relgraph_model_free(model);
  relgraph_options_free(options);
  return error;
}

static relgraph_results *saved_answers(kind what) {
  relgraph_model *model = NULL;
  relgraph_embedder *embedder = NULL;
  relgraph_index *index = NULL;
  const char *folder = scratch(FOLDERS[what]);
  OK(what == MODEL      ? relgraph_model_open(folder, NULL, &model)
     : what == EMBEDDER ? relgraph_embedder_open(folder, NULL, &embedder)
                        : relgraph_index_open(folder, NULL, &index));
  relgraph_results *results = model      ? classify(model, input)
                              : embedder ? embed(embedder, input)
                                         : retrieve(index, input);
  relgraph_index_free(index);
  relgraph_embedder_free(embedder);
  relgraph_model_free(model);
  return results;
}

static void fill_the_disk(kind what, const relgraph_results *earlier) {
  const rlim_t sizes[] = {0, 100, 20000};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    FAILS(save(what, "2", sizes[i]), IO, "File too large");
    check_same_and_free(saved_answers(what), earlier);
  }
  // Some file systems tell only when the file is synced.
  is_disk_full = 1;
  FAILS(save(what, "2", 1 << 30), IO, "No space left");
  is_disk_full = 0;
  check_same_and_free(saved_answers(what), earlier);

  glob_t leftovers;
  CHECK(glob(scratch(".relgraph*"), 0, NULL, &leftovers) == GLOB_NOMATCH);
}

// Kills a save at each sync in turn, until the folder holds the later version.
static void kill_at_each_step(kind what, const relgraph_results *earlier) {
  const char *earlier_row = relgraph_row_json(relgraph_results_row(earlier, 0));
  int kills = 0;
  relgraph_results *found = NULL;
  do {
    relgraph_results_free(found);
    if (fork() == 0) {
      syncs_until_kill = kills;
      OK(save(what, "2", 1 << 30));
      _exit(EXIT_SUCCESS);
    }
    int status;
    CHECK(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    found = saved_answers(what);
    kills++;
  } while (strcmp(relgraph_row_json(relgraph_results_row(found, 0)), earlier_row) == 0);
  CHECK(kills > 4);

  OK(save(what, "2", 1 << 30));
  check_same_and_free(saved_answers(what), found);
  relgraph_results_free(found);
}

int main(void) {
  signal(SIGXFSZ, SIG_IGN);
  input = batch_of(pair_in("Ada met Bob.", "Ada", "Bob"));
  relgraph_results *earlier[COUNT(FOLDERS)];
  for (kind what = MODEL; what <= INDEX; what++) {
    OK(save(what, "1", 1 << 30));
    earlier[what] = saved_answers(what);
    fill_the_disk(what, earlier[what]);
  }
  for (kind what = MODEL; what <= INDEX; what++) kill_at_each_step(what, earlier[what]);
}

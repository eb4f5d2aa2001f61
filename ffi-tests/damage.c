// A model, an embedder or an index with any one file cut short, altered or missing is refused with
// that file's name.

#include "check.h"

#include <glob.h>

typedef relgraph_error *opener(const char *folder);

static relgraph_options *options;

static relgraph_error *as_model(const char *folder) {
  relgraph_model *model = NULL;
  relgraph_error *error = relgraph_model_open(folder, options, &model);
  relgraph_model_free(model);
  return error;
}

static relgraph_error *as_embedder(const char *folder) {
  relgraph_embedder *embedder = NULL;
  relgraph_error *error = relgraph_embedder_open(folder, options, &embedder);
  relgraph_embedder_free(embedder);
  return error;
}

static relgraph_error *as_index(const char *folder) {
  relgraph_index *index = NULL;
  relgraph_error *error = relgraph_index_open(folder, options, &index);
  relgraph_index_free(index);
  return error;
}

static void replace(const char *path, const char *bytes, size_t length) {
  FILE *file = fopen(path, "w");
  CHECK(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
}

static void damage_file(const char *path, const char *folder, opener *open) {
  static char bytes[1 << 20];
  FILE *file = fopen(path, "r");
  size_t length = fread(bytes, 1, sizeof bytes, file);
  CHECK(length > 8 && feof(file) && fclose(file) == 0);

  const char *name = strrchr(path, '/') + 1;
  const size_t places[] = {0, 7, length / 3, length / 2, length - 1};
  for (size_t i = 0; i < COUNT(places); i++) {
    replace(path, bytes, places[i]);
    FAILS(open(folder), MODEL, name);
    bytes[places[i]] ^= 1;
    replace(path, bytes, length);
    FAILS(open(folder), MODEL, name);
    bytes[places[i]] ^= 1;
  }
  CHECK(remove(path) == 0);
  FAILS(open(folder), MODEL, name);
  replace(path, bytes, length);
}

static void damage_each_file(const char *name, opener *open) {
  char pattern[4200];
  const char *folder = scratch(name);
  snprintf(pattern, sizeof pattern, "%s/*", folder);
  glob_t files;
  CHECK(glob(pattern, 0, NULL, &files) == 0 && files.gl_pathc >= 4);
  for (size_t i = 0; i < files.gl_pathc; i++) damage_file(files.gl_pathv[i], folder, open);
  globfree(&files);
  OK(open(folder));
}

int main(void) {
  options = option("threads", "1");
  OK(relgraph_options_set(options, "shots", "1"));
  OK(relgraph_options_set(options, "layers", "1"));
  relgraph_model *model = fit_sample(options);
  relgraph_embedder *embedder = open_embedder(options);
  relgraph_index *index = index_sample(options);
  OK(relgraph_model_save(model, scratch("model")));
  OK(relgraph_embedder_save(embedder, scratch("embedder")));
  OK(relgraph_index_save(index, scratch("index")));

  damage_each_file("model", as_model);
  damage_each_file("embedder", as_embedder);
  damage_each_file("index", as_index);

  // A folder of another kind is called that, and is not saved over.
  FAILS(as_model(scratch("index")), MODEL, "relgraph index");
  FAILS(as_model(scratch("embedder")), MODEL, "embed");
  FAILS(as_index(scratch("model")), MODEL, "relgraph model");
  FAILS(relgraph_model_save(model, scratch("index")), ARGUMENT, "will not save here");
  FAILS(relgraph_index_check_destination(scratch("model")), ARGUMENT, "will not save here");
  FAILS(relgraph_index_save(index, scratch("model")), ARGUMENT, "will not save here");

  relgraph_index_free(index);
  relgraph_embedder_free(embedder);
  relgraph_model_free(model);
  relgraph_options_free(options);
}

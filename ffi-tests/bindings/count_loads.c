// A library that is relgraph, except that it adds a line to the file $LOADS for each model opened.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <relgraph.h>
#include <stdio.h>
#include <stdlib.h>

relgraph_error *relgraph_model_open(const char *folder, const relgraph_options *options,
                                    relgraph_model **out) {
  FILE *loads = fopen(getenv("LOADS"), "a");
  fprintf(loads, "%s\n", folder);
  fclose(loads);
  relgraph_error *(*open_model)(const char *, const relgraph_options *, relgraph_model **);
  *(void **)&open_model = dlsym(RTLD_NEXT, "relgraph_model_open");
  return open_model(folder, options, out);
}

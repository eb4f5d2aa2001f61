// The examples stop at their first error. A real program would pass it on.

#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "relgraph.h"

// For the error that a call returns, or the one in a row or a report.
static inline void check(const relgraph_error *error) {
  if (error) {
    fprintf(stderr, "error: %s\n", relgraph_error_message(error));
    exit(EXIT_FAILURE);
  }
}

static inline void check_usage(int is_right, const char *usage) {
  if (!is_right) {
    fprintf(stderr, "usage: %s\n", usage);
    exit(EXIT_FAILURE);
  }
}

#endif

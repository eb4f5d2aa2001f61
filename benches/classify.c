// `relgraph classify` through the C ABI: classify MODEL THREADS DOCUMENTS
// With - for DOCUMENTS, each line of standard input is answered as it comes.

#define _POSIX_C_SOURCE 200809L
#include <relgraph.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(const relgraph_error *error) {
    if (error) {
        fprintf(stderr, "%s\n", relgraph_error_message(error));
        exit(1);
    }
}

static void answer(const relgraph_model *model, relgraph_batch *batch) {
    relgraph_results *results;
    check(relgraph_classify(model, batch, NULL, &results));
    for (size_t index = 0; index < relgraph_results_count(results); index++) {
        const relgraph_row *row = relgraph_results_row(results, index);
        check(relgraph_row_error(row));
        puts(relgraph_row_json(row));
    }
    fflush(stdout);
    relgraph_results_free(results);
    relgraph_batch_free(batch);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: classify MODEL THREADS DOCUMENTS\n", stderr);
        return 2;
    }
    relgraph_options *options;
    relgraph_model *model;
    relgraph_batch *batch;
    check(relgraph_options_new(&options));
    check(relgraph_options_set(options, "device", "cpu"));
    check(relgraph_options_set(options, "threads", argv[2]));
    check(relgraph_model_open(argv[1], options, &model));

    if (strcmp(argv[3], "-") != 0) {
        check(relgraph_batch_open(argv[3], &batch));
        answer(model, batch);
    } else {
        char *line = NULL;
        size_t capacity = 0;
        for (ssize_t length; (length = getline(&line, &capacity, stdin)) > 0;) {
            check(relgraph_batch_from_jsonl(line, (size_t)length, &batch));
            answer(model, batch);
        }
        free(line);
    }
    relgraph_model_free(model);
    relgraph_options_free(options);
    return 0;
}

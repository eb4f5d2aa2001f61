// Answers documents through the C ABI: driver MODEL THREADS PRECISION [BY]
// A blank line ends each request on standard input. The answer is a line of JSON for each pair or,
// given what to embed BY, its vector as raw floats.

#define _POSIX_C_SOURCE 200809L
#include <relgraph.h>
#include <stdio.h>
#include <stdlib.h>

static void check(const relgraph_error *error) {
    if (error) {
        fprintf(stderr, "%s\n", relgraph_error_message(error));
        exit(1);
    }
}

// Returns NULL at the end of the input.
static relgraph_batch *read_request(void) {
    char *line = NULL, *text;
    size_t capacity = 0, size;
    FILE *request = open_memstream(&text, &size);
    while (getline(&line, &capacity, stdin) > 1) {
        fputs(line, request);
    }
    fclose(request);
    relgraph_batch *batch = NULL;
    if (size > 0) {
        check(relgraph_batch_from_jsonl(text, size, &batch));
    }
    free(line);
    free(text);
    return batch;
}

int main(int argc, char **argv) {
    if (argc != 4 && argc != 5) {
        fputs("usage: driver MODEL THREADS PRECISION [BY]\n", stderr);
        return 2;
    }
    relgraph_options *options;
    relgraph_model *model = NULL;
    relgraph_embedder *embedder = NULL;
    check(relgraph_options_new(&options));
    check(relgraph_options_set(options, "device", "cpu"));
    check(relgraph_options_set(options, "threads", argv[2]));
    check(relgraph_options_set(options, "precision", argv[3]));
    if (argc == 5) {
        check(relgraph_options_set(options, "by", argv[4]));
        check(relgraph_embedder_open(argv[1], options, &embedder));
    } else {
        check(relgraph_model_open(argv[1], options, &model));
    }

    for (relgraph_batch *batch; (batch = read_request());) {
        relgraph_results *results;
        check(model ? relgraph_classify(model, batch, NULL, &results)
                    : relgraph_embed(embedder, batch, NULL, &results));
        for (size_t index = 0; index < relgraph_results_count(results); index++) {
            const relgraph_row *row = relgraph_results_row(results, index);
            check(relgraph_row_error(row));
            if (model) {
                puts(relgraph_row_json(row));
            } else {
                fwrite(relgraph_row_vector(row), sizeof(float), relgraph_row_vector_length(row),
                       stdout);
            }
        }
        fflush(stdout);
        relgraph_results_free(results);
        relgraph_batch_free(batch);
    }
    relgraph_embedder_free(embedder);
    relgraph_model_free(model);
    relgraph_options_free(options);
    return 0;
}

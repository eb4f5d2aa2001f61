// See ../README.md. The other checks of the C API are in ffi-tests.

#include <string.h>

#include "../../../examples-c/check.h"

enum { ID, TEXT, HEAD, TAIL, LABEL, AMR, COLUMNS };

static void add_entity(relgraph_document *document, const char *text, const char *words,
                       const char *type) {
  size_t start = (size_t)(strstr(text, words) - text);
  check(relgraph_document_add_entity(document, start, start + strlen(words), type));
}

static void read_sentences(relgraph_batch *examples, relgraph_batch *input) {
  FILE *file = fopen("sentences.tsv", "r");
  for (char line[1024]; fgets(line, sizeof line, file);) {
    char *cells[COLUMNS], *rest = line;
    for (int column = 0; column < COLUMNS; column++) {
      cells[column] = rest;
      rest += strcspn(rest, "\t\n");
      *rest++ = '\0';
    }
    relgraph_document *document;
    check(relgraph_document_new(cells[TEXT], strlen(cells[TEXT]), &document));
    check(relgraph_document_set_id(document, cells[ID]));
    add_entity(document, cells[TEXT], cells[HEAD], "PERSON");
    add_entity(document, cells[TEXT], cells[TAIL], NULL);
    check(relgraph_document_add_relation(document, 0, 1, *cells[LABEL] ? cells[LABEL] : NULL));
    if (*cells[AMR]) check(relgraph_document_set_amr(document, cells[AMR], strlen(cells[AMR])));
    check(relgraph_batch_add(*cells[LABEL] ? examples : input, document));
    relgraph_document_free(document);
  }
  fclose(file);
}

static void print_prediction(const relgraph_row *row) {
  printf("\t%zu\t%s\t%zu\t%zu\t%s\t%s\t%s\t%f", relgraph_row_document(row), relgraph_row_id(row),
         relgraph_row_head(row), relgraph_row_tail(row), relgraph_row_head_text(row),
         relgraph_row_tail_text(row), relgraph_row_label(row), relgraph_row_score(row));
  for (size_t i = 0; relgraph_row_top_label(row, i); i++) {
    printf("\t%s\t%f", relgraph_row_top_label(row, i), relgraph_row_top_score(row, i));
  }
  for (size_t i = 0; relgraph_row_note(row, i); i++) printf("\t%s", relgraph_row_note(row, i));
}

static void print_vector(const relgraph_row *row) {
  const float *vector = relgraph_row_vector(row);
  for (size_t i = 0; i < relgraph_row_vector_length(row); i++) printf("\t%f", vector[i]);
}

static void print_neighbours(const relgraph_row *row) {
  printf("\t%s", relgraph_row_label(row));
  const relgraph_row *it;
  for (size_t rank = 0; (it = relgraph_row_neighbour(row, rank)); rank++) {
    printf("\t%s\t%s\t%f", relgraph_row_id(it), relgraph_row_label(it), relgraph_row_score(it));
  }
}

static void print_and_free(relgraph_results *results, void print_fields(const relgraph_row *)) {
  const relgraph_row *row;
  for (size_t i = 0; (row = relgraph_results_row(results, i)); i++) {
    fputs(relgraph_row_vector(row) ? relgraph_row_id(row) : relgraph_row_json(row), stdout);
    print_fields(row);
    putchar('\n');
  }
  relgraph_results_free(results);
}

static void classify(const relgraph_batch *examples, const relgraph_batch *input,
                     const relgraph_options *options) {
  relgraph_model *fitted, *model;
  relgraph_results *results;
  check(relgraph_fit("encoder", examples, NULL, NULL, &fitted));
  check(relgraph_model_save(fitted, "modèle"));
  relgraph_model_free(fitted);
  check(relgraph_model_open("modèle", NULL, &model));
  check(relgraph_classify(model, input, options, &results));
  relgraph_model_free(model);
  print_and_free(results, print_prediction);
}

static void align(const relgraph_batch *input) {
  relgraph_batch *aligned;
  relgraph_report *report;
  relgraph_text *text;
  check(relgraph_align(input, NULL, &aligned, &report));
  check(relgraph_batch_to_jsonl(aligned, &text));
  fputs(relgraph_text_data(text), stdout);
  relgraph_text_free(text);
  for (size_t i = 0; i < relgraph_batch_count(aligned); i++) {
    relgraph_document *document;
    check(relgraph_batch_document(aligned, i, &document));
    check(relgraph_document_text(document, &text));
    for (size_t entity = 0, start, end; entity < relgraph_document_entity_count(document); entity++) {
      check(relgraph_document_entity_span(document, entity, &start, &end));
      printf("%.*s\n", (int)(end - start), relgraph_text_data(text) + start);
    }
    relgraph_text_free(text);
    relgraph_document_free(document);
  }
  relgraph_report_free(report);
  relgraph_batch_free(aligned);
}

static void retrieve(const relgraph_batch *examples, const relgraph_batch *input,
                     const relgraph_options *options) {
  relgraph_embedder *embedder;
  relgraph_index *built, *index;
  relgraph_results *results;
  check(relgraph_embedder_open("encoder", NULL, &embedder));
  check(relgraph_embed(embedder, input, NULL, &results));
  print_and_free(results, print_vector);

  check(relgraph_index_new(embedder, &built));
  relgraph_embedder_free(embedder);
  check(relgraph_index_add(built, examples, NULL));
  check(relgraph_index_save(built, "índice"));
  relgraph_index_free(built);
  check(relgraph_index_open("índice", NULL, &index));
  check(relgraph_retrieve(index, input, options, &results));
  relgraph_index_free(index);
  print_and_free(results, print_neighbours);
}

int main(void) {
  printf("relgraph %s\n", relgraph_version());
  relgraph_batch *examples, *input;
  relgraph_options *options;
  check(relgraph_batch_new(&examples));
  check(relgraph_batch_new(&input));
  check(relgraph_options_new(&options));
  check(relgraph_options_set(options, "top", "2"));
  check(relgraph_options_set(options, "k", "3"));
  read_sentences(examples, input);

  classify(examples, input, options);
  align(input);
  retrieve(examples, input, options);

  relgraph_model *model;
  relgraph_error *error = relgraph_model_open("égaré 🚫", NULL, &model);
  if (relgraph_error_code(error) == RELGRAPH_ERROR_MODEL) {
    printf("error: %s\n", relgraph_error_message(error));
  }
  relgraph_error_free(error);
  relgraph_options_free(options);
  relgraph_batch_free(input);
  relgraph_batch_free(examples);
}

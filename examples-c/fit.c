// Learns two relations from six sentences built in C, saves the model, and tries it on another.
//
//   fit ENCODER MODEL

#include <string.h>

#include "check.h"

typedef struct {
  const char *text, *head, *tail, *label;
} example;

static const example EXAMPLES[] = {
    {"Zoë Adler founded Café Lumen.", "Zoë Adler", "Café Lumen", "founded"},
    {"Northwind was set up by Omar Haddad.", "Omar Haddad", "Northwind", "founded"},
    {"In 2004, Mei Chen started Bluefin Labs.", "Mei Chen", "Bluefin Labs", "founded"},
    {"Ivan Petrov was born in Kraków.", "Ivan Petrov", "Kraków", "born_in"},
    {"Lagos is the birthplace of Ada Obi.", "Ada Obi", "Lagos", "born_in"},
    {"Luis Vega, born in Lima, is a pilot.", "Luis Vega", "Lima", "born_in"},
};
static const example QUERY = {"Anna Berg was born in Malmö.", "Anna Berg", "Malmö", NULL};

static void add_entity(relgraph_document *document, const char *text, const char *entity) {
  size_t start = (size_t)(strstr(text, entity) - text);
  check(relgraph_document_add_entity(document, start, start + strlen(entity), NULL));
}

static relgraph_batch *batch_of(const example *examples, size_t count) {
  relgraph_batch *batch;
  check(relgraph_batch_new(&batch));
  for (const example *it = examples; it < examples + count; it++) {
    relgraph_document *document;
    check(relgraph_document_new(it->text, strlen(it->text), &document));
    add_entity(document, it->text, it->head);
    add_entity(document, it->text, it->tail);
    check(relgraph_document_add_relation(document, 0, 1, it->label));
    check(relgraph_batch_add(batch, document));
    relgraph_document_free(document);
  }
  return batch;
}

int main(int argc, char **argv) {
  check_usage(argc == 3, "fit ENCODER MODEL");
  relgraph_batch *examples = batch_of(EXAMPLES, sizeof EXAMPLES / sizeof *EXAMPLES);
  relgraph_model *model;
  check(relgraph_fit(argv[1], examples, NULL, NULL, &model));
  check(relgraph_model_save(model, argv[2]));

  relgraph_options *options;
  check(relgraph_options_new(&options));
  check(relgraph_options_set(options, "top", "2"));
  relgraph_batch *query = batch_of(&QUERY, 1);
  relgraph_results *results;
  check(relgraph_classify(model, query, options, &results));
  const relgraph_row *row = relgraph_results_row(results, 0);
  check(relgraph_row_error(row));
  for (size_t rank = 0; relgraph_row_top_label(row, rank); rank++) {
    printf("%s %.2f\n", relgraph_row_top_label(row, rank), relgraph_row_top_score(row, rank));
  }

  relgraph_results_free(results);
  relgraph_batch_free(query);
  relgraph_options_free(options);
  relgraph_model_free(model);
  relgraph_batch_free(examples);
}

// A document built with byte offsets is the one that JSON describes with code points.

#include "check.h"

#define TEXT "🎉 Zoë opened Café 東京."
#define JSON                                                                          \
  "{\"id\":\"é\",\"text\":\"" TEXT "\",\"entities\":[{\"start\":2,\"end\":5},"        \
  "{\"start\":13,\"end\":20}],\"relations\":[{\"head\":0,\"tail\":1}]}\n"

static void accents_and_emoji(const relgraph_model *model) {
  relgraph_document *document = pair_in(TEXT, "Zoë", "Café 東京");
  OK(relgraph_document_set_id(document, "é"));
  relgraph_batch *built, *read;
  OK(relgraph_batch_new(&built));
  add_and_free(built, document);
  OK(relgraph_batch_from_jsonl(SIZED("\xef\xbb\xbf" JSON "\r\n"), &read));

  relgraph_text *jsonl;
  OK(relgraph_batch_to_jsonl(built, &jsonl));
  SAME(relgraph_text_data(jsonl), JSON);
  size_t start, end;
  OK(relgraph_batch_document(read, 0, &document));
  OK(relgraph_document_entity_span(document, 1, &start, &end));
  CHECK(relgraph_document_entity_count(document) == 2 && start == 17 && end == 29);

  relgraph_results *results = classify(model, built), *again = classify(model, read);
  check_same_rows(results, again);
  const relgraph_row *row = relgraph_results_row(results, 0);
  SAME(relgraph_row_head_text(row), "Zoë");
  SAME(relgraph_row_tail_text(row), "Café 東京");
  SAME(relgraph_row_note(row, 0), "no_graph");
  SAME(relgraph_row_note(row, 1), "no_types");
  CHECK(relgraph_row_note(row, 2) == NULL);

  relgraph_results_free(again);
  relgraph_results_free(results);
  relgraph_document_free(document);
  relgraph_text_free(jsonl);
  relgraph_batch_free(read);
  relgraph_batch_free(built);
}

#define READS(call, expected)                   \
  do {                                          \
    relgraph_text *text;                        \
    OK(call);                                   \
    SAME(relgraph_text_data(text), expected);   \
    relgraph_text_free(text);                   \
  } while (0)

static void every_part_reads_back(void) {
  relgraph_document *document;
  OK(relgraph_document_new(SIZED("Ada met Bob."), &document));
  READS(relgraph_document_id(document, &text), "");
  READS(relgraph_document_conllu(document, &text), "");
  CHECK(relgraph_document_relation_count(document) == RELGRAPH_NONE);

  OK(relgraph_document_set_id(document, "first"));
  OK(relgraph_document_set_conllu(document, SIZED("trees")));
  OK(relgraph_document_add_entity(document, 0, 3, NULL));
  OK(relgraph_document_add_entity(document, 8, 11, "PERSON"));
  OK(relgraph_document_add_relation(document, 1, 0, "knows"));
  READS(relgraph_document_id(document, &text), "first");
  READS(relgraph_document_conllu(document, &text), "trees");
  READS(relgraph_document_entity_type(document, 0, &text), "");
  READS(relgraph_document_entity_type(document, 1, &text), "PERSON");
  size_t head, tail;
  READS(relgraph_document_relation(document, 0, &head, &tail, &text), "knows");
  CHECK(relgraph_document_relation_count(document) == 1 && head == 1 && tail == 0);

  relgraph_text *text;
  FAILS(relgraph_document_entity_type(document, 2, &text), ARGUMENT, "no entity 2 among 2");
  FAILS(relgraph_document_relation(document, 1, &head, &tail, &text), ARGUMENT, "no relation 1");
  relgraph_document_free(document);
}

static void the_length_is_what_counts(void) {
  char buffer[] = "a\0bc";
  relgraph_document *document;
  relgraph_text *text;
  OK(relgraph_document_new(buffer, 3, &document));
  memset(buffer, 'x', sizeof buffer);
  OK(relgraph_document_text(document, &text));
  CHECK(relgraph_text_length(text) == 3 && memcmp(relgraph_text_data(text), "a\0b", 4) == 0);
  relgraph_text_free(text);
  relgraph_document_free(document);
}

static void no_list_and_an_empty_list(const relgraph_model *model) {
  relgraph_document *document;
  relgraph_batch *batch;
  OK(relgraph_batch_new(&batch));
  OK(relgraph_document_new(SIZED("Ada met Bob."), &document));
  OK(relgraph_batch_add(batch, document));
  OK(relgraph_document_clear_relations(document));
  add_and_free(batch, document);

  relgraph_results *results = classify(model, batch);
  CHECK(relgraph_results_count(results) == 1);
  IS_ERROR(relgraph_row_error(relgraph_results_row(results, 0)), INPUT, "line 1: there is no `rel");
  relgraph_results_free(results);
  relgraph_batch_free(batch);
}

static void unlisted_pairs_are_negatives(void) {
  relgraph_options *options = option("negatives", "true");
  relgraph_model *model = fit_sample(options);
  relgraph_batch *test = open_batch(TEST);
  relgraph_report *all, *listed;
  OK(relgraph_evaluate(model, test, options, &all));
  OK(relgraph_options_set(options, "listed-only", "true"));
  OK(relgraph_evaluate(model, test, options, &listed));
  CHECK(number(listed, "pairs") == 11 && number(all, "pairs") > 11);

  relgraph_report_free(listed);
  relgraph_report_free(all);
  relgraph_batch_free(test);
  relgraph_model_free(model);
  relgraph_options_free(options);
}

int main(void) {
  relgraph_model *model = fit_sample(NULL);
  accents_and_emoji(model);
  every_part_reads_back();
  the_length_is_what_counts();
  no_list_and_an_empty_list(model);
  unlisted_pairs_are_negatives();
  relgraph_model_free(model);
}

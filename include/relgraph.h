// relgraph names the relations between entities in text. The manual is docs/c-api.md.
// This header is generated from src/ffi; make changes there.
//
// - A call that can fail returns NULL, or an error for the caller to free. One that fails leaves
//   its handles and outputs as they were.
// - Each handle from an output parameter is freed by its `_free`, in any order; NULL is accepted.
//   A `const` pointer that a call returns lives as long as the handle that it came from.
// - A `const relgraph_options *` may be NULL, for the defaults. Any other pointer is required
//   unless its comment says otherwise. Given NULL, a call that returns a plain value returns NULL,
//   0 for a count, RELGRAPH_NONE for an index, and NaN for a score.
// - Text is UTF-8 and is checked. Contents come with their length in bytes; names end with a NUL.
// - Threads may share a handle through `const` pointers. A call that takes it without `const`
//   must be the only one that is using it.
// - A model, an embedder and an index compute on threads of their own. A forked child is refused
//   its parent's, and opens them again.

#ifndef RELGRAPH_H
#define RELGRAPH_H

#include <stddef.h>
#include <stdint.h>

#define RELGRAPH_VERSION "0.1.0"
#define RELGRAPH_VERSION_MAJOR 0
#define RELGRAPH_VERSION_MINOR 1
#define RELGRAPH_VERSION_PATCH 0

// An index that a row does not have.
#define RELGRAPH_NONE SIZE_MAX

// The code of a NULL error.
#define RELGRAPH_OK 0

// An option or argument that cannot work, such as a NULL pointer.
#define RELGRAPH_ERROR_ARGUMENT 1

// Text, a document, a graph or a corpus file that cannot be read or used.
#define RELGRAPH_ERROR_INPUT 2

// Input past one of the stated limits.
#define RELGRAPH_ERROR_LIMIT 3

// A model, index or encoder folder that is damaged or unsupported.
#define RELGRAPH_ERROR_MODEL 4

// The requested device cannot be used.
#define RELGRAPH_ERROR_DEVICE 5

// The operating system refused a read or a write.
#define RELGRAPH_ERROR_IO 6

// The caller asked for the work to stop.
#define RELGRAPH_ERROR_CANCELLED 7

// A fault in relgraph itself.
#define RELGRAPH_ERROR_INTERNAL 8

// Documents in order. One that cannot be read keeps its place. Threads may share it once it is
// filled.
typedef struct relgraph_batch relgraph_batch;

// A request to stop, which any thread may make at any time.
typedef struct relgraph_cancel relgraph_cancel;

// A text with its entities, pairs and graphs. Threads may share it once it is built.
typedef struct relgraph_document relgraph_document;

// An encoder that makes vectors, with its own pool of threads. It never changes, so threads may
// share it.
typedef struct relgraph_embedder relgraph_embedder;

// A failure. It never changes, so threads may share it.
typedef struct relgraph_error relgraph_error;

// Labelled pairs, their vectors, and the embedder that made them. Threads may share it while none
// is adding to it.
typedef struct relgraph_index relgraph_index;

// A loaded model, with its own pool of threads. It never changes, so threads may share it.
typedef struct relgraph_model relgraph_model;

// Settings for any call, which reads those that concern it. Threads may share it once it is set.
typedef struct relgraph_options relgraph_options;

// The wording of prompts for one set of labels. It never changes, so threads may share it.
typedef struct relgraph_prompter relgraph_prompter;

// A call's figures as a JSON object, and the errors that it went on after. A `key` names a value
// in it, such as "macro_f1" or "labels/0/recall". It never changes, so threads may share it.
typedef struct relgraph_report relgraph_report;

// A row for each pair, and one for each bad document, in input order. It never changes, so threads
// may share it.
typedef struct relgraph_results relgraph_results;

// One line of results, or a neighbour in one. It belongs to its `relgraph_results`. What it lacks,
// such as the label of a bad document, reads as it does for a NULL row.
typedef struct relgraph_row relgraph_row;

// A string of any length. It never changes, so threads may share it.
typedef struct relgraph_text relgraph_text;

// How far a call has come. Only the library makes one, and later versions may add fields.
typedef struct {
  // Pairs or graphs when learning or indexing, counting each once an epoch; runs in an
  // experiment; else documents.
  size_t done;
  // What `done` will reach unless training stops early, or 0 if that is not known.
  size_t total;
  // The epoch of gradient training, counted from 1; otherwise 0.
  size_t epoch;
  // 1 in the report that ends an epoch; otherwise 0.
  uint32_t ends_epoch;
  // The mean loss of this epoch so far, or NaN.
  float loss;
  // Macro-F1 on the dev examples, in the report that ends an epoch; otherwise NaN.
  float dev_f1;
} relgraph_progress;

// Called between batches, on the thread that made the call. It must return: no exception or
// `longjmp`. `progress` is valid until it does.
typedef void (*relgraph_observer)(void *user, const relgraph_progress *progress);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library that is running, to compare with `RELGRAPH_VERSION`.
const char *relgraph_version(void);

// One of the `RELGRAPH_ERROR_` codes, to which later versions may add; `RELGRAPH_OK` for NULL.
uint32_t relgraph_error_code(const relgraph_error *error);

// The cause, after the file and line where those are known. Never NULL.
const char *relgraph_error_message(const relgraph_error *error);

// The line at fault, counted from 1, or 0 if the error is not about one line.
size_t relgraph_error_line(const relgraph_error *error);

void relgraph_error_free(relgraph_error *error);

// The bytes, followed by a NUL.
const char *relgraph_text_data(const relgraph_text *text);

// The number of bytes, without the final NUL.
size_t relgraph_text_length(const relgraph_text *text);

void relgraph_text_free(relgraph_text *text);

// Makes options that hold the defaults.
relgraph_error *relgraph_options_new(relgraph_options **out);

// Sets an option as the command line spells it: `--shots 5` is "shots" and "5". A flag takes
// "true" or "false". An unknown name or an impossible value is an error.
relgraph_error *relgraph_options_set(relgraph_options *options,
                                     const char *name,
                                     const char *value);

void relgraph_options_free(relgraph_options *options);

// Reports the progress of calls that get these options. `user` is passed on unread, and must be
// valid during those calls. Either may be NULL.
relgraph_error *relgraph_options_set_observer(relgraph_options *options,
                                              relgraph_observer observer,
                                              void *user);

// Lets `cancel` stop the calls that get these options. NULL takes that back.
relgraph_error *relgraph_options_set_cancel(relgraph_options *options,
                                            const relgraph_cancel *cancel);

relgraph_error *relgraph_cancel_new(relgraph_cancel **out);

// From now on, calls under this handle fail with `RELGRAPH_ERROR_CANCELLED` within one
// batch. It only sets a flag, so an observer or a signal handler may call it.
void relgraph_cancel_trigger(const relgraph_cancel *cancel);

void relgraph_cancel_free(relgraph_cancel *cancel);

// Makes a document of a copy of `text`.
relgraph_error *relgraph_document_new(const char *text, size_t length, relgraph_document **out);

// Names the document in results. The default is its place in its batch, counted from 1.
relgraph_error *relgraph_document_set_id(relgraph_document *document, const char *id);

// Adds the entity from `start_byte` up to, but not including, `end_byte`. Entities are numbered
// from 0 as they are added. `entity_type` may be NULL.
relgraph_error *relgraph_document_add_entity(relgraph_document *document,
                                             size_t start_byte,
                                             size_t end_byte,
                                             const char *entity_type);

// Lists an ordered pair of entities: to learn from, or with a NULL `label` to classify.
// In a document that has no list, every pair within a sentence is a candidate.
relgraph_error *relgraph_document_add_relation(relgraph_document *document,
                                               size_t head,
                                               size_t tail,
                                               const char *label);

// Gives the document an empty list of pairs, like `"relations": []`.
relgraph_error *relgraph_document_clear_relations(relgraph_document *document);

// Attaches dependency trees as CoNLL-U, in text order. They are read when they are used.
relgraph_error *relgraph_document_set_conllu(relgraph_document *document,
                                             const char *conllu,
                                             size_t length);

// Attaches AMR graphs as Penman, in text order. They are read when they are used.
relgraph_error *relgraph_document_set_amr(relgraph_document *document,
                                          const char *amr,
                                          size_t length);

void relgraph_document_free(relgraph_document *document);

// The id, or an empty text.
relgraph_error *relgraph_document_id(const relgraph_document *document, relgraph_text **out);

relgraph_error *relgraph_document_text(const relgraph_document *document, relgraph_text **out);

// The dependency trees as CoNLL-U, or an empty text.
relgraph_error *relgraph_document_conllu(const relgraph_document *document, relgraph_text **out);

// The AMR graphs as Penman, or an empty text.
relgraph_error *relgraph_document_amr(const relgraph_document *document, relgraph_text **out);

size_t relgraph_document_entity_count(const relgraph_document *document);

// Where an entity is in the text: in bytes, also for a document that came from JSON.
relgraph_error *relgraph_document_entity_span(const relgraph_document *document,
                                              size_t entity,
                                              size_t *start_byte,
                                              size_t *end_byte);

// An entity's type, or an empty text.
relgraph_error *relgraph_document_entity_type(const relgraph_document *document,
                                              size_t entity,
                                              relgraph_text **out);

// The number of listed pairs, or `RELGRAPH_NONE` if the document has no list or is NULL.
size_t relgraph_document_relation_count(const relgraph_document *document);

// A listed pair's entities, and its label or an empty text.
relgraph_error *relgraph_document_relation(const relgraph_document *document,
                                           size_t index,
                                           size_t *head,
                                           size_t *tail,
                                           relgraph_text **label);

// Makes an empty batch.
relgraph_error *relgraph_batch_new(relgraph_batch **out);

// Reads documents from JSON Lines, whose offsets count code points. A bad line is no failure
// here: its error comes in its place when the batch is used.
relgraph_error *relgraph_batch_from_jsonl(const char *jsonl, size_t length, relgraph_batch **out);

// Like `relgraph_batch_from_jsonl`, for a whole file.
relgraph_error *relgraph_batch_open(const char *path, relgraph_batch **out);

// Appends a copy of `document`. Messages give its place, counted from 1, as its line.
relgraph_error *relgraph_batch_add(relgraph_batch *batch, const relgraph_document *document);

// The number of documents, bad ones included.
size_t relgraph_batch_count(const relgraph_batch *batch);

// Copies out the document at `index`, or returns the error that stands in its place.
relgraph_error *relgraph_batch_document(const relgraph_batch *batch,
                                        size_t index,
                                        relgraph_document **out);

// Writes the documents as JSON Lines, with `{"id", "line", "error"}` for a bad one.
relgraph_error *relgraph_batch_to_jsonl(const relgraph_batch *batch, relgraph_text **out);

void relgraph_batch_free(relgraph_batch *batch);

// Loads a saved model. Options: device, precision, threads.
relgraph_error *relgraph_model_open(const char *folder,
                                    const relgraph_options *options,
                                    relgraph_model **out);

// Saves to a new or empty folder, or in place of an earlier model, which a failure leaves whole.
relgraph_error *relgraph_model_save(const relgraph_model *model, const char *folder);

// Fails if saving a model or an embedder would refuse the folder. Worth asking before a long run.
relgraph_error *relgraph_model_check_destination(const char *folder);

size_t relgraph_model_label_count(const relgraph_model *model);

// The labels in sorted order, and NULL past the last.
const char *relgraph_model_label(const relgraph_model *model, size_t index);

// Reports `labels`, `none_label`, `negatives`, `sources`, `layers` and `lowercase`.
relgraph_error *relgraph_model_describe(const relgraph_model *model, relgraph_report **out);

void relgraph_model_free(relgraph_model *model);

// Names the relation of each pair. A bad document gets a row with its error, and the rest are
// answered. Options: top.
relgraph_error *relgraph_classify(const relgraph_model *model,
                                  const relgraph_batch *batch,
                                  const relgraph_options *options,
                                  relgraph_results **out);

// Loads a Hugging Face checkpoint or any relgraph model. Options: by, layers, lowercase, and
// those of `relgraph_model_open`.
relgraph_error *relgraph_embedder_open(const char *folder,
                                       const relgraph_options *options,
                                       relgraph_embedder **out);

// Saves it as `relgraph_model_save` does a model.
relgraph_error *relgraph_embedder_save(const relgraph_embedder *embedder, const char *folder);

// The length of each of its vectors.
size_t relgraph_embedder_width(const relgraph_embedder *embedder);

// Reports `by` and `width`.
relgraph_error *relgraph_embedder_describe(const relgraph_embedder *embedder,
                                           relgraph_report **out);

void relgraph_embedder_free(relgraph_embedder *embedder);

// Gives each pair a vector. A bad document gets a row with its error.
relgraph_error *relgraph_embed(const relgraph_embedder *embedder,
                               const relgraph_batch *batch,
                               const relgraph_options *options,
                               relgraph_results **out);

// Gives each graph of a Penman text a row with its vector or its error. The embedder's "by" must
// be "graph".
relgraph_error *relgraph_embed_penman(const relgraph_embedder *embedder,
                                      const char *penman,
                                      size_t length,
                                      const relgraph_options *options,
                                      relgraph_results **out);

// Learns the labels of `examples` in closed form, on the frozen encoder in the folder `encoder`.
// Fails, listing them, if any documents are bad. The pairs of `unlabelled`, which may be NULL,
// show how common each relation is. Options: graph, no-types, negatives, none-label, shots, seed,
// no-unlabelled, layers, lowercase, and those of `relgraph_model_open`.
relgraph_error *relgraph_fit(const char *encoder,
                             const relgraph_batch *examples,
                             const relgraph_batch *unlabelled,
                             const relgraph_options *options,
                             relgraph_model **out);

// Trains the encoder, a graph network and a head by gradient descent. `encoder` may hold a model
// to train further. `dev`, which may be NULL, chooses the best epoch and calibrates the scores.
// Options: arch, paper, epochs, batch-size, learning-rate, patience, inverse-edges, bases,
// checkpoint, checkpoint-interval, and those of `relgraph_fit`.
relgraph_error *relgraph_train(const char *encoder,
                               const relgraph_batch *examples,
                               const relgraph_batch *dev,
                               const relgraph_options *options,
                               relgraph_model **out);

// Trains an embedder on the AMR graphs of documents, and reads no labels. "arch" is "tagsim", the
// default, for the paths between entities, or "amrsim" for whole graphs. `encoder` may hold an
// embedder to train further. Fails, listing them, if any documents are bad. Options: arch,
// objective, paper, epochs, batch-size, learning-rate, seed, checkpoint, checkpoint-interval,
// layers, lowercase, and those of `relgraph_model_open`.
relgraph_error *relgraph_train_embedder(const char *encoder,
                                        const relgraph_batch *batch,
                                        const relgraph_options *options,
                                        relgraph_embedder **out);

// Likewise on the whole graphs of a Penman text. Fails at the first that cannot be read.
relgraph_error *relgraph_train_embedder_penman(const char *encoder,
                                               const char *penman,
                                               size_t length,
                                               const relgraph_options *options,
                                               relgraph_embedder **out);

// Makes an empty index, which shares the embedder and its threads, and may outlive the handle.
relgraph_error *relgraph_index_new(const relgraph_embedder *embedder, relgraph_index **out);

// Embeds and keeps the labelled pairs of `examples` that it does not have yet. Fails, listing
// them, if any documents are bad. Options: negatives, none-label, shots, seed.
relgraph_error *relgraph_index_add(relgraph_index *index,
                                   const relgraph_batch *examples,
                                   const relgraph_options *options);

// Loads a saved index. Options: those of `relgraph_model_open`.
relgraph_error *relgraph_index_open(const char *folder,
                                    const relgraph_options *options,
                                    relgraph_index **out);

// Saves to a new or empty folder, or in place of an earlier index, which a failure leaves whole.
relgraph_error *relgraph_index_save(const relgraph_index *index, const char *folder);

// Fails if `relgraph_index_save` would refuse the folder.
relgraph_error *relgraph_index_check_destination(const char *folder);

// The number of labelled pairs.
size_t relgraph_index_count(const relgraph_index *index);

// Reports `pairs`, `labels`, `none_label`, `negatives`, `by` and `width`.
relgraph_error *relgraph_index_describe(const relgraph_index *index, relgraph_report **out);

void relgraph_index_free(relgraph_index *index);

// Finds the neighbours of each pair, and labels it by their vote. A pair is never its own
// neighbour. A bad document gets a row with its error. Options: k, random, seed.
relgraph_error *relgraph_retrieve(const relgraph_index *index,
                                  const relgraph_batch *batch,
                                  const relgraph_options *options,
                                  relgraph_results **out);

// Prepares for the labels that `index` has now. Options: descriptions, template, budget, system,
// agreement.
relgraph_error *relgraph_prompter_new(const relgraph_index *index,
                                      const relgraph_options *options,
                                      relgraph_prompter **out);

// Like `relgraph_retrieve`, with a prompt in each row. A pair that does not fit the budget has an
// error instead, and one whose neighbours reach the "agreement" has neither: its label stands.
// Unlisted pairs get a row whatever their vote.
relgraph_error *relgraph_prompt(const relgraph_prompter *prompter,
                                const relgraph_index *index,
                                const relgraph_batch *batch,
                                const relgraph_options *options,
                                relgraph_results **out);

// Finds the label that an LLM's `answer` names. `is_cut_off` is not 0 if the limit on tokens ended
// it. `label` becomes NULL for a miss, which never means "no relation". `found` becomes "exact",
// "within", "several", "no_label" or "no_answer". Both live as long as the prompter.
relgraph_error *relgraph_prompter_read(const relgraph_prompter *prompter,
                                       const char *answer,
                                       size_t length,
                                       uint32_t is_cut_off,
                                       const char **label,
                                       const char **found);

void relgraph_prompter_free(relgraph_prompter *prompter);

size_t relgraph_results_count(const relgraph_results *results);

// The row at `index`, and NULL past the last.
const relgraph_row *relgraph_results_row(const relgraph_results *results, size_t index);

void relgraph_results_free(relgraph_results *results);

// Why the row has no answer, or NULL if it has one. Do not free it.
const relgraph_error *relgraph_row_error(const relgraph_row *row);

// The line that the command line prints, without its newline.
const char *relgraph_row_json(const relgraph_row *row);

// The index of the row's document in its batch, or of its graph in its Penman text.
size_t relgraph_row_document(const relgraph_row *row);

// The id of the row's document.
const char *relgraph_row_id(const relgraph_row *row);

// The index of the pair's first entity.
size_t relgraph_row_head(const relgraph_row *row);

// The index of the pair's second entity.
size_t relgraph_row_tail(const relgraph_row *row);

const char *relgraph_row_head_text(const relgraph_row *row);

const char *relgraph_row_tail_text(const relgraph_row *row);

// A classified pair's likeliest label, a retrieved pair's vote, or a neighbour's own label.
const char *relgraph_row_label(const relgraph_row *row);

// That label's probability, its share of the vote, or the neighbour's cosine with the pair, which
// is NaN if it was drawn at random.
float relgraph_row_score(const relgraph_row *row);

// The labels that the option "top" asked for, best first, and NULL past the last.
const char *relgraph_row_top_label(const relgraph_row *row, size_t rank);

float relgraph_row_top_score(const relgraph_row *row, size_t rank);

// What was missing for the pair, such as "no_path", and NULL past the last.
const char *relgraph_row_note(const relgraph_row *row, size_t index);

// The path of a trimmed pair, as Penman rooted at the head; NULL if a note says why it has none.
const char *relgraph_row_path(const relgraph_row *row);

// The length of that path.
size_t relgraph_row_edges(const relgraph_row *row);

// The vector of an embedded pair or graph. Its norm is 1, so a dot product is a cosine.
const float *relgraph_row_vector(const relgraph_row *row);

// The number of values in that vector.
size_t relgraph_row_vector_length(const relgraph_row *row);

// The neighbours of a retrieved pair, nearest first, and NULL past the last.
const relgraph_row *relgraph_row_neighbour(const relgraph_row *row, size_t rank);

// The sentences that hold a neighbour's entities.
const char *relgraph_row_context(const relgraph_row *row);

// The user's message for a prompted pair.
const char *relgraph_row_prompt(const relgraph_row *row);

// The system's message, if the option "system" asked for one.
const char *relgraph_row_system_prompt(const relgraph_row *row);

// The whole object on one line.
const char *relgraph_report_json(const relgraph_report *report);

// Reads a number. False is 0, true is 1, and null is NaN.
relgraph_error *relgraph_report_number(const relgraph_report *report, const char *key, double *out);

// Reads a string. Null is an empty text.
relgraph_error *relgraph_report_text(const relgraph_report *report,
                                     const char *key,
                                     relgraph_text **out);

// Reads the length of a list.
relgraph_error *relgraph_report_length(const relgraph_report *report, const char *key, size_t *out);

// The errors for which the command line would exit with status 1, and NULL past the last.
// Do not free them.
const relgraph_error *relgraph_report_error(const relgraph_report *report, size_t index);

void relgraph_report_free(relgraph_report *report);

// Tests a model on labelled documents. The report is that of `relgraph evaluate --json`, with an
// error for each bad document. Options: none-label, listed-only.
relgraph_error *relgraph_evaluate(const relgraph_model *model,
                                  const relgraph_batch *batch,
                                  const relgraph_options *options,
                                  relgraph_report **out);

// Makes the same report from the right and the predicted labels of `count` pairs. An item of
// `predicted` may be NULL, for a pair that got no answer. Options: none-label.
relgraph_error *relgraph_evaluate_labels(const char *const *gold,
                                         const char *const *predicted,
                                         size_t count,
                                         const relgraph_options *options,
                                         relgraph_report **out);

// Gives each graph of a Penman text `# ::tok` and 0-based `~e.N` marks; given marks stay.
// The report has the coverage, and an error for each bad record, which is copied as it was.
relgraph_error *relgraph_align_penman(const char *penman,
                                      size_t length,
                                      relgraph_text **out,
                                      relgraph_report **report);

// Copies a batch, with each document's AMR graphs aligned likewise. The report has the coverage,
// and an error for each bad document.
relgraph_error *relgraph_align(const relgraph_batch *batch,
                               const relgraph_options *options,
                               relgraph_batch **out,
                               relgraph_report **report);

// Finds the path between the entities of each pair. A bad document gets a row with its error.
// Options: graph; "auto" is a document's AMR if it has one, and otherwise its dependencies.
relgraph_error *relgraph_trim(const relgraph_batch *batch,
                              const relgraph_options *options,
                              relgraph_results **out);

// Reads the corpus at `path`, whose `format` is "brat", "semeval", "scierc", "opennre", "tacred",
// "efgc" or "documents". The report lists `notices` of what was changed or left out, and has an
// error for each bad document or graph. Options: conllu, amr, pair-by, labels, direction,
// negatives, ids.
relgraph_error *relgraph_convert(const char *format,
                                 const char *path,
                                 const relgraph_options *options,
                                 relgraph_batch **out,
                                 relgraph_report **report);

// Does those runs of the file `plan` that `folder` does not hold yet, and writes runs.csv,
// results.json and report.md there. The report is results.json. Unless it is NULL, `encoder` is
// the folder of the encoder that the plan names. Options: those of `relgraph_model_open`.
relgraph_error *relgraph_experiment(const char *plan,
                                    const char *encoder,
                                    const char *folder,
                                    const relgraph_options *options,
                                    relgraph_report **out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* RELGRAPH_H */

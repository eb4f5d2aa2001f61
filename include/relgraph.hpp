// relgraph for C++17: a header-only layer over relgraph.h. The manual is docs/cpp.md.
//
// - A failure throws relgraph::Error. So does using an object that was moved from.
// - Text is UTF-8, and spans count bytes. Results are copies, which outlive everything.
// - Threads may share an object through its const members.

#ifndef RELGRAPH_HPP
#define RELGRAPH_HPP

#include "relgraph/detail.hpp"
#include "relgraph/values.hpp"

namespace relgraph {

// A call's figures. A key names a value, such as "macro_f1" or "labels/0/recall".
class Report : public detail::Handle<Report, relgraph_report> {
 public:
  using Handle::Handle;

  std::string json() const { return relgraph_report_json(get()); }

  // False is 0, true is 1, and null is NaN.
  double number(std::string_view key) const { return read<double>(relgraph_report_number, key); }
  size_t length(std::string_view key) const { return read<size_t>(relgraph_report_length, key); }
  std::string text(std::string_view key) const {
    return detail::text(relgraph_report_text, get(), detail::name(std::string(key)));
  }

  // The errors that the call went on after, for which the command line would exit with status 1.
  std::vector<Error> errors() const {
    return detail::list<Error>(relgraph_report_error, get(), [](auto it) { return Error(it); });
  }

 private:
  template <class T, class Function>
  T read(Function function, std::string_view key) const {
    T out{};
    detail::check(function(get(), detail::name(std::string(key)), &out));
    return out;
  }
};

// The documents of a call. One that cannot be read keeps its place.
class Batch : public detail::Handle<Batch, relgraph_batch> {
 public:
  using Handle::Handle;

  static Batch of(const std::vector<Document> &documents) {
    Batch batch(detail::make<relgraph_batch>(relgraph_batch_new));
    for (const Document &document : documents) batch.add(document);
    return batch;
  }

  // Reads JSON Lines, whose offsets count code points.
  static Batch parse(std::string_view jsonl) {
    return Batch(
        detail::make<relgraph_batch>(relgraph_batch_from_jsonl, jsonl.data(), jsonl.size()));
  }

  static Batch open(const Path &file) {
    return Batch(detail::make<relgraph_batch>(relgraph_batch_open, detail::name(file)));
  }

  // Reads a corpus in a format such as "brat" or "semeval", and reports what it left out.
  static std::pair<Batch, Report> convert(std::string_view format, const Path &path,
                                          const Options &options = {}) {
    return with_report(options, relgraph_convert, detail::name(std::string(format)),
                       detail::name(path));
  }

  void add(const Document &document) {
    try {
      detail::check(relgraph_batch_add(pointer(), detail::build(document).get()));
    } catch (const Error &cause) {
      throw Error(cause.code(), "documents[" + std::to_string(size()) + "]: " + cause.what());
    }
  }

  size_t size() const { return relgraph_batch_count(get()); }

  // Copies a document out, or throws the error that stands in its place.
  Document at(size_t index) const {
    return detail::copy_document(
        detail::make<relgraph_document>(relgraph_batch_document, get(), index).get());
  }

  std::string to_jsonl() const { return detail::text(relgraph_batch_to_jsonl, get()); }

  // Copies the batch with its AMR graphs aligned to their words, and reports the coverage.
  std::pair<Batch, Report> align(const Options &options = {}) const {
    return with_report(options, relgraph_align, get());
  }

  // Finds the path between the entities of each pair.
  std::vector<Row> trim(const Options &options = {}) const {
    return detail::rows(options, relgraph_trim, get());
  }

 private:
  template <class Function, class... Arguments>
  static std::pair<Batch, Report> with_report(const Options &options, Function function,
                                              Arguments... arguments) {
    relgraph_batch *batch = nullptr;
    auto call = [&](auto native, auto out) { return function(arguments..., native, &batch, out); };
    Report report = Report::make(options, call);
    return {Batch(detail::Owned<relgraph_batch>(batch)), std::move(report)};
  }
};

// A loaded classifier, with its own pool of threads.
class Model : public detail::Handle<Model, relgraph_model> {
 public:
  using Handle::Handle;

  static Model open(const Path &folder, const Options &options = {}) {
    return make(options, relgraph_model_open, detail::name(folder));
  }

  // Learns in closed form, on a frozen encoder. `unlabelled` shows how common each relation is.
  static Model fit(const Path &encoder, const Batch &examples, const Options &options = {},
                   const Batch *unlabelled = nullptr) {
    return make(options, relgraph_fit, detail::name(encoder), examples.get(),
                unlabelled ? unlabelled->get() : nullptr);
  }

  // Learns by gradient descent. `dev` chooses the best epoch.
  static Model train(const Path &encoder, const Batch &examples, const Options &options = {},
                     const Batch *dev = nullptr) {
    return make(options, relgraph_train, detail::name(encoder), examples.get(),
                dev ? dev->get() : nullptr);
  }

  // Throws if `save` would refuse the folder.
  static void check_destination(const Path &folder) {
    detail::check(relgraph_model_check_destination(detail::name(folder)));
  }

  void save(const Path &folder) const {
    detail::check(relgraph_model_save(get(), detail::name(folder)));
  }

  std::vector<std::string> labels() const { return detail::strings(relgraph_model_label, get()); }

  Report describe() const {
    return Report(detail::make<relgraph_report>(relgraph_model_describe, get()));
  }

  // Names the relation of each pair. A bad document gets a row with its error.
  std::vector<Row> classify(const Batch &batch, const Options &options = {}) const {
    return detail::rows(options, relgraph_classify, get(), batch.get());
  }

  Report evaluate(const Batch &batch, const Options &options = {}) const {
    return Report::make(options, relgraph_evaluate, get(), batch.get());
  }
};

// Turns pairs and graphs into vectors of length 1.
class Embedder : public detail::Handle<Embedder, relgraph_embedder> {
 public:
  using Handle::Handle;

  // Loads a Hugging Face checkpoint or any relgraph model.
  static Embedder open(const Path &folder, const Options &options = {}) {
    return make(options, relgraph_embedder_open, detail::name(folder));
  }

  // Learns from the AMR graphs of documents, without labels.
  static Embedder train(const Path &encoder, const Batch &batch, const Options &options = {}) {
    return make(options, relgraph_train_embedder, detail::name(encoder), batch.get());
  }

  static Embedder train_penman(const Path &encoder, std::string_view penman,
                               const Options &options = {}) {
    return make(options, relgraph_train_embedder_penman, detail::name(encoder), penman.data(),
                penman.size());
  }

  void save(const Path &folder) const {
    detail::check(relgraph_embedder_save(get(), detail::name(folder)));
  }

  size_t width() const { return relgraph_embedder_width(get()); }

  Report describe() const {
    return Report(detail::make<relgraph_report>(relgraph_embedder_describe, get()));
  }

  std::vector<Row> embed(const Batch &batch, const Options &options = {}) const {
    return detail::rows(options, relgraph_embed, get(), batch.get());
  }

  std::vector<Row> embed_penman(std::string_view penman, const Options &options = {}) const {
    return detail::rows(options, relgraph_embed_penman, get(), penman.data(), penman.size());
  }
};

// Labelled pairs to retrieve.
class Index : public detail::Handle<Index, relgraph_index> {
 public:
  using Handle::Handle;

  // An empty index, which may outlive the embedder.
  explicit Index(const Embedder &embedder)
      : Handle(detail::make<relgraph_index>(relgraph_index_new, embedder.get())) {}

  static Index open(const Path &folder, const Options &options = {}) {
    return make(options, relgraph_index_open, detail::name(folder));
  }

  // Throws if `save` would refuse the folder.
  static void check_destination(const Path &folder) {
    detail::check(relgraph_index_check_destination(detail::name(folder)));
  }

  // Embeds and keeps the labelled pairs. Nothing else may use the index meanwhile.
  void add(const Batch &examples, const Options &options = {}) {
    detail::Call call(options);
    call.finish(relgraph_index_add(pointer(), examples.get(), call.get()));
  }

  void save(const Path &folder) const {
    detail::check(relgraph_index_save(get(), detail::name(folder)));
  }

  size_t size() const { return relgraph_index_count(get()); }

  Report describe() const {
    return Report(detail::make<relgraph_report>(relgraph_index_describe, get()));
  }

  // Finds each pair's neighbours, and labels it with their vote.
  std::vector<Row> retrieve(const Batch &batch, const Options &options = {}) const {
    return detail::rows(options, relgraph_retrieve, get(), batch.get());
  }
};

// What a language model's answer says. `label` is empty if it names none, and `found` says why.
struct Reading {
  std::string label, found;
};

// Writes prompts for a language model, and reads its answers.
class Prompter : public detail::Handle<Prompter, relgraph_prompter> {
 public:
  explicit Prompter(const Index &index, const Options &options = {})
      : Handle(detail::Call(options).make<relgraph_prompter>(relgraph_prompter_new, index.get())) {}

  // Like Index::retrieve, with a prompt in each row unless the neighbours' vote is to stand.
  std::vector<Row> prompt(const Index &index, const Batch &batch,
                          const Options &options = {}) const {
    return detail::rows(options, relgraph_prompt, get(), index.get(), batch.get());
  }

  // `is_cut_off` says that the answer ended at the server's length limit.
  Reading read(std::string_view answer, bool is_cut_off = false) const {
    const char *label = nullptr, *found = nullptr;
    detail::check(
        relgraph_prompter_read(get(), answer.data(), answer.size(), is_cut_off, &label, &found));
    return {detail::copy(label), found};
  }
};

// Ties the nodes of each graph in a Penman text to its words, and reports the coverage.
inline std::pair<std::string, Report> align_penman(std::string_view penman) {
  relgraph_text *text = nullptr;
  Report report(
      detail::make<relgraph_report>(relgraph_align_penman, penman.data(), penman.size(), &text));
  return {detail::copy(detail::Owned<relgraph_text>(text)), std::move(report)};
}

// Like Model::evaluate, from labels. An empty prediction is a pair without an answer.
inline Report evaluate(const std::vector<std::string> &gold,
                       const std::vector<std::string> &predicted, const Options &options = {}) {
  if (gold.size() != predicted.size()) {
    throw Error(RELGRAPH_ERROR_ARGUMENT, "the gold and the predicted labels differ in number");
  }
  std::vector<const char *> right, given;
  for (const std::string &label : gold) right.push_back(detail::name(label));
  for (const std::string &label : predicted) given.push_back(detail::optional_name(label));
  return Report::make(options, relgraph_evaluate_labels, right.data(), given.data(), right.size());
}

// Does the runs of a plan that `folder` does not hold yet, and reports its results.json.
// Unless it is empty, `encoder` is the folder of the encoder that the plan names.
inline Report experiment(const Path &plan, const Path &encoder, const Path &folder,
                         const Options &options = {}) {
  return Report::make(options, relgraph_experiment, detail::name(plan),
                      detail::optional_name(encoder), detail::name(folder));
}

}  // namespace relgraph

#endif  // RELGRAPH_HPP

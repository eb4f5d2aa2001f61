// See ../README.md.

#undef NDEBUG
#include <cassert>
#include <relgraph.hpp>

using namespace relgraph;
using namespace std::string_literals;

static const char *const PENMAN =
    "# ::snt Zoë pours rum\n(p / pour-01 :ARG1 (r / rum))\n\n"
    "# ::snt Chloé drinks tea\n(d / drink-01 :ARG1 (t / tea))\n";

static bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

template <class Call>
static bool fails(uint32_t code, std::string_view cause, Call call) {
  try {
    call();
  } catch (const Error &error) {
    return error.code() == code && has(error.what(), cause);
  }
  return false;
}

static void documents() {
  Document unlisted{"é\0🎉"s, {{3, 7, "É"}}}, empty{"Go", {}, std::vector<Relation>{}};
  empty.conllu = "1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n";
  const Batch batch = Batch::of({unlisted, empty});
  assert(batch.at(0).text == unlisted.text && batch.at(0).entities.at(0).type == "É");
  assert(!batch.at(0).relations && batch.at(1).relations.value().empty());
  assert(batch.at(1).conllu == empty.conllu);
  assert(fails(RELGRAPH_ERROR_INPUT, "documents[1]", [&] { Batch::of({empty, {"🎉", {{0, 2}}}}); }));
  assert(fails(RELGRAPH_ERROR_ARGUMENT, "NUL", [] { Batch::open("examples.jsonl\0"s); }));

  const Batch bad = Batch::parse("\n{\n");
  assert(bad.trim().at(0).error.value().line() == 2 && bad.trim().at(0).head == RELGRAPH_NONE);
  assert(bad.align().second.errors().size() == 1);
  assert(fails(RELGRAPH_ERROR_INPUT, "line 2", [&] { bad.at(0); }));
  assert(Batch::open("examples.jsonl").at(0).relations.value().at(0).label == "a_fondé");
  assert(Batch::convert("documents", "examples.jsonl").first.size() == 6);
}

static void graphs(const Batch &input) {
  const Row row = input.trim().at(0);
  assert(row.edges == 2 && has(row.path, "found-01"));
  const auto [aligned, report] = align_penman(PENMAN);
  assert(has(aligned, "rum~e.2") && report.number("graphs") == 2);
}

static void learning(const Batch &examples) {
  Progress last{};
  Options options{{"epochs", 1}, {"learning-rate", 1e-3}, {"no-types", true}};
  options.on_progress = [&](const Progress &it) { last = it.ends_epoch ? it : last; };
  const Model model = Model::train("encoder", examples, options, &examples);
  assert(last.epoch == 1 && last.done == 6 && last.loss > 0 && last.dev_f1 >= 0);
  assert(model.labels() == std::vector({"a_fondé"s, "né_à_🏠"s}));
  assert(model.describe().length("labels") == 2 && model.describe().text("labels/0") == "a_fondé");
  assert(has(model.evaluate(examples).json(), "macro_f1"));
  assert(evaluate({"é", "é"}, {"é", ""}).number("labels/0/recall") == 50);
  assert(fails(RELGRAPH_ERROR_ARGUMENT, "differ", [] { evaluate({"a"}, {}); }));
  assert(experiment("plan.json", "encoder", "runs").length("runs") == 1);
  Model::check_destination("modèle");
}

static void retrieval(const Batch &examples, const Batch &input) {
  const Options brief{{"epochs", 1}, {"by", "graph"}};
  Embedder::train("encoder", examples, brief).save("embedder");
  const Embedder embedder = Embedder::train_penman("embedder", PENMAN, brief);
  assert(embedder.describe().text("by") == "graph");
  assert(embedder.embed_penman(PENMAN).at(1).vector.size() == embedder.width());

  Index::check_destination("índice");
  const Index index = Index::open("índice");
  assert(index.size() == 6 && index.describe().number("pairs") == 6);
  const Prompter prompter(index);
  const Row row = prompter.prompt(index, input).at(0);
  assert(has(row.prompt, "Café Lumen") && !row.neighbours.at(0).context.empty());
  assert(prompter.read("a_fondé").label == "a_fondé" && prompter.read("", true).label.empty());
}

static void stopping(const Batch &input) {
  Model model = Model::open("modèle");
  Options cancelled, throwing;
  cancelled.is_cancelled = [] { return true; };
  throwing.on_progress = [](const Progress &) { throw Error(99, "mine"); };
  assert(fails(RELGRAPH_ERROR_CANCELLED, "", [&] { model.classify(input, cancelled); }));
  assert(fails(99, "mine", [&] { model.classify(input, throwing); }));
  assert(fails(RELGRAPH_ERROR_ARGUMENT, "tpo", [&] { model.classify(input, {{"tpo", 1}}); }));

  const Model moved = std::move(model);
  assert(fails(RELGRAPH_ERROR_ARGUMENT, "moved", [&] { model.classify(input); }));
  assert(moved.classify(input).size() == 3);
}

void run_checks(const Batch &examples, const Batch &input) {
  documents();
  graphs(input);
  learning(examples);
  retrieval(examples, input);
  stopping(input);
}

// See ../README.md.

#include <fstream>
#include <iostream>
#include <relgraph.hpp>

using namespace relgraph;

void run_checks(const Batch &examples, const Batch &input);

static Batch read_sentences(bool labelled) {
  std::vector<Document> documents;
  std::ifstream file("sentences.tsv");
  for (std::string id, text, head, tail, label, amr; getline(file, id, '\t');) {
    for (std::string *cell : {&text, &head, &tail, &label}) getline(file, *cell, '\t');
    getline(file, amr);
    auto entity = [&](const std::string &words, const char *type) {
      return Entity{text.find(words), text.find(words) + words.size(), type};
    };
    Document document{text, {entity(head, "PERSON"), entity(tail, "")}, {{{0, 1, label}}}, id};
    document.amr = amr;
    if (label.empty() != labelled) documents.push_back(document);
  }
  return Batch::of(documents);
}

template <class... Cells>
static void print(const Cells &...cells) {
  ((std::cout << '\t' << cells), ...);
}

int main() {
  std::cout << "relgraph " << version() << '\n';
  const Batch examples = read_sentences(true), input = read_sentences(false);

  Model::fit("encoder", examples).save("modèle");
  for (const Row &row : Model::open("modèle").classify(input, {{"top", 2}})) {
    std::cout << row.json;
    print(row.document, row.id, row.head, row.tail);
    print(row.head_text, row.tail_text, row.label, row.score);
    for (const auto &[label, score] : row.top) print(label, score);
    for (const std::string &note : row.notes) print(note);
    std::cout << '\n';
  }

  const Batch aligned = input.align().first;
  std::cout << aligned.to_jsonl();
  for (size_t i = 0; i < aligned.size(); i++) {
    const Document document = aligned.at(i);
    for (const Entity &it : document.entities) {
      std::cout << document.text.substr(it.start, it.end - it.start) << '\n';
    }
  }

  const Embedder embedder = Embedder::open("encoder");
  for (const Row &row : embedder.embed(input)) {
    std::cout << row.id;
    for (float number : row.vector) print(number);
    std::cout << '\n';
  }

  Index index(embedder);
  index.add(examples);
  index.save("índice");
  for (const Row &row : Index::open("índice").retrieve(input, {{"k", 3}})) {
    std::cout << row.json;
    print(row.label);
    for (const Row &it : row.neighbours) print(it.id, it.label, it.score);
    std::cout << '\n';
  }

  try {
    Model::open("égaré 🚫");
  } catch (const Error &error) {
    if (error.code() == RELGRAPH_ERROR_MODEL) std::cout << "error: " << error.what() << '\n';
  }
  run_checks(examples, input);
}

// Threads share one model, and each classifies a file of its own.
//
//   threads MODEL INPUT.jsonl...

#include <cstdlib>
#include <future>
#include <iostream>
#include <relgraph.hpp>

// Returns whether every document was answered.
static bool print_relations(const std::vector<relgraph::Row> &rows) {
  bool is_complete = true;
  for (const relgraph::Row &row : rows) {
    if (row.error) {
      std::cerr << "error: " << row.error->what() << '\n';
      is_complete = false;
    } else {
      std::cout << row.head_text << " -[" << row.label << "]-> " << row.tail_text << '\n';
    }
  }
  return is_complete;
}

int main(int argc, char **argv) try {
  if (argc < 3) throw std::invalid_argument("usage: threads MODEL INPUT.jsonl...");

  // The calls of all threads compute on the model's one pool, which has a thread for each core.
  const auto model = relgraph::Model::open(argv[1]);
  auto classify = [&model](const char *file) { return model.classify(relgraph::Batch::open(file)); };

  std::vector<std::future<std::vector<relgraph::Row>>> answers;
  for (int i = 2; i < argc; i++) answers.push_back(std::async(std::launch::async, classify, argv[i]));

  bool is_complete = true;
  // get() throws what the thread threw, such as the error for a missing file.
  for (auto &answer : answers) is_complete &= print_relations(answer.get());
  return is_complete ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception &error) {
  std::cerr << "error: " << error.what() << '\n';
  return EXIT_FAILURE;
}

// See ../bindings.py.

#include <chrono>
#include <iostream>
#include <relgraph.hpp>

int main() {
  const auto model = relgraph::Model::open("model");
  const auto file = relgraph::Batch::open("batch.jsonl");
  std::vector<relgraph::Document> documents;
  for (size_t i = 0; i < file.size(); i++) documents.push_back(file.at(i));

  for (std::string line; getline(std::cin, line);) {
    const auto start = std::chrono::steady_clock::now();
    const auto rows = model.classify(relgraph::Batch::of(documents));
    const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;
    double scores = 0;
    for (const auto &row : rows) scores += row.score;
    std::cout << elapsed.count() << ' ' << std::fixed << scores << std::endl;
  }
}

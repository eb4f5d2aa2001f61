// Part of relgraph.hpp: the plain values that calls take and give.

#ifndef RELGRAPH_VALUES_HPP
#define RELGRAPH_VALUES_HPP

#include <filesystem>
#include <functional>
#include <locale>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "../relgraph.h"

namespace relgraph {

using Path = std::filesystem::path;
using Progress = relgraph_progress;

// The version of the library that is running.
inline std::string_view version() { return relgraph_version(); }

class Error : public std::runtime_error {
 public:
  Error(uint32_t code, const std::string &message, size_t line = 0)
      : std::runtime_error(message), code_(code), line_(line) {}
  explicit Error(const relgraph_error *error)
      : Error(relgraph_error_code(error), relgraph_error_message(error),
              relgraph_error_line(error)) {}

  // One of the RELGRAPH_ERROR_ codes.
  uint32_t code() const noexcept { return code_; }
  // The line at fault, counted from 1, or 0.
  size_t line() const noexcept { return line_; }

 private:
  uint32_t code_;
  size_t line_;
};

// An option as the command line spells it: `--shots 5` is {"shots", 5}.
struct Option {
  template <class Value>
  Option(std::string_view option_name, const Value &option_value) : name(option_name) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(15);
    if constexpr (std::is_same_v<Value, Path>) {
      text << option_value.string();  // A path would print itself in quotes.
    } else {
      text << std::boolalpha << option_value;
    }
    value = text.str();
  }

  std::string name, value;
};

// Settings for a call, which ignores those that do not concern it. Both functions are called
// between batches, on the calling thread. If one throws, the call stops and then throws the same.
struct Options {
  Options(std::initializer_list<Option> given = {}) : settings(given) {}

  std::vector<Option> settings;
  std::function<void(const Progress &)> on_progress;
  // Once this returns true, the call fails with RELGRAPH_ERROR_CANCELLED.
  std::function<bool()> is_cancelled;
};

// The entity `text.substr(start, end - start)` of its document.
struct Entity {
  size_t start, end;
  std::string type{};
};

// An ordered pair of indices of entities, with a label to learn from.
struct Relation {
  size_t head, tail;
  std::string label{};
};

// Empty strings are left out. Without `relations`, every pair within a sentence is a candidate.
struct Document {
  std::string text;
  std::vector<Entity> entities{};
  std::optional<std::vector<Relation>> relations{};
  std::string id{}, conllu{}, amr{};
};

struct LabelScore {
  std::string label;
  float score;
};

// One line of results: a pair, or a bad document. What it lacks is empty, RELGRAPH_NONE or NaN.
struct Row {
  size_t document;  // Its index in the batch.
  std::string id;
  std::string json;            // The line that the command line prints, unless it has a vector.
  std::optional<Error> error;  // Why the document has no answers.
  size_t head, tail;
  std::string head_text, tail_text, label;
  float score;  // A probability, a share of the vote, or a neighbour's similarity.
  std::vector<LabelScore> top;
  std::vector<std::string> notes;
  std::string path;  // From Batch::trim, as Penman.
  size_t edges;
  std::vector<float> vector;
  std::vector<Row> neighbours;  // Nearest first.
  std::string context;          // A neighbour's sentences.
  std::string prompt, system_prompt;
};

}  // namespace relgraph

#endif  // RELGRAPH_VALUES_HPP

// Part of relgraph.hpp: ownership of C handles, and conversion to and from them. It is not stable.

#ifndef RELGRAPH_DETAIL_HPP
#define RELGRAPH_DETAIL_HPP

#include <exception>
#include <memory>
#include <utility>

#include "values.hpp"

namespace relgraph::detail {

struct Free {
  void operator()(relgraph_batch *it) const { relgraph_batch_free(it); }
  void operator()(relgraph_cancel *it) const { relgraph_cancel_free(it); }
  void operator()(relgraph_document *it) const { relgraph_document_free(it); }
  void operator()(relgraph_embedder *it) const { relgraph_embedder_free(it); }
  void operator()(relgraph_error *it) const { relgraph_error_free(it); }
  void operator()(relgraph_index *it) const { relgraph_index_free(it); }
  void operator()(relgraph_model *it) const { relgraph_model_free(it); }
  void operator()(relgraph_options *it) const { relgraph_options_free(it); }
  void operator()(relgraph_prompter *it) const { relgraph_prompter_free(it); }
  void operator()(relgraph_report *it) const { relgraph_report_free(it); }
  void operator()(relgraph_results *it) const { relgraph_results_free(it); }
  void operator()(relgraph_text *it) const { relgraph_text_free(it); }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

inline void check(relgraph_error *error) {
  if (Owned<relgraph_error> owned{error}) throw Error(error);
}

// Runs a call whose last parameter gives a new handle.
template <class T, class Function, class... Arguments>
Owned<T> make(Function function, Arguments... arguments) {
  T *out = nullptr;
  check(function(arguments..., &out));
  return Owned<T>(out);
}

// A temporary argument lasts to the end of the statement, and so through the call.
inline const char *name(const std::string &it) {
  if (it.find('\0') == it.npos) return it.c_str();
  throw Error(RELGRAPH_ERROR_ARGUMENT, "there is a NUL after \"" + std::string(it.c_str()) + '"');
}

inline const char *optional_name(const std::string &it) { return it.empty() ? nullptr : name(it); }

inline std::string copy(const char *string) { return string ? string : ""; }

inline std::string copy(const Owned<relgraph_text> &text) {
  return {relgraph_text_data(text.get()), relgraph_text_length(text.get())};
}

template <class Function, class... Arguments>
std::string text(Function function, Arguments... arguments) {
  return copy(make<relgraph_text>(function, arguments...));
}

// Copies the items that an indexed accessor gives before its first NULL.
template <class T, class Get, class Owner, class Convert>
std::vector<T> list(Get get, const Owner *owner, Convert convert) {
  std::vector<T> items;
  while (auto item = get(owner, items.size())) items.push_back(convert(item));
  return items;
}

template <class Get, class Owner>
std::vector<std::string> strings(Get get, const Owner *owner) {
  return list<std::string>(get, owner, [](const char *string) { return string; });
}

// Options as the library takes them, for one call.
class Call {
 public:
  explicit Call(const Options &options) : options_(options) {
    for (const Option &it : options.settings) {
      check(relgraph_options_set(native_.get(), name(it.name), name(it.value)));
    }
    check(relgraph_options_set_cancel(native_.get(), cancel_.get()));
    check(relgraph_options_set_observer(native_.get(), observe, this));
  }

  const relgraph_options *get() const { return native_.get(); }

  void finish(relgraph_error *error) const {
    if (error && thrown_) {
      relgraph_error_free(error);
      std::rethrow_exception(thrown_);
    }
    check(error);
  }

  // Runs a call whose last parameters are the options and a new handle.
  template <class T, class Function, class... Arguments>
  Owned<T> make(Function function, Arguments... arguments) {
    T *out = nullptr;
    finish(function(arguments..., get(), &out));
    return Owned<T>(out);
  }

 private:
  static void observe(void *user, const Progress *progress) noexcept {
    Call &call = *static_cast<Call *>(user);
    try {
      if (call.options_.on_progress) call.options_.on_progress(*progress);
      if (!call.options_.is_cancelled || !call.options_.is_cancelled()) return;
    } catch (...) {
      call.thrown_ = std::current_exception();
    }
    relgraph_cancel_trigger(call.cancel_.get());
  }

  const Options &options_;
  Owned<relgraph_options> native_ = detail::make<relgraph_options>(relgraph_options_new);
  Owned<relgraph_cancel> cancel_ = detail::make<relgraph_cancel>(relgraph_cancel_new);
  std::exception_ptr thrown_;
};

inline Row copy_row(const relgraph_row *row) {
  const relgraph_error *error = relgraph_row_error(row);
  const float *vector = relgraph_row_vector(row);
  size_t rank = 0;
  auto with_score = [&](const char *label) {
    return LabelScore{label, relgraph_row_top_score(row, rank++)};
  };
  return {relgraph_row_document(row),
          copy(relgraph_row_id(row)),
          vector ? "" : copy(relgraph_row_json(row)),  // Spelling out a vector is slow.
          error ? std::optional(Error(error)) : std::nullopt,
          relgraph_row_head(row),
          relgraph_row_tail(row),
          copy(relgraph_row_head_text(row)),
          copy(relgraph_row_tail_text(row)),
          copy(relgraph_row_label(row)),
          relgraph_row_score(row),
          list<LabelScore>(relgraph_row_top_label, row, with_score),
          strings(relgraph_row_note, row),
          copy(relgraph_row_path(row)),
          relgraph_row_edges(row),
          std::vector<float>(vector, vector + relgraph_row_vector_length(row)),
          list<Row>(relgraph_row_neighbour, row, copy_row),
          copy(relgraph_row_context(row)),
          copy(relgraph_row_prompt(row)),
          copy(relgraph_row_system_prompt(row))};
}

template <class Function, class... Arguments>
std::vector<Row> rows(const Options &options, Function function, Arguments... arguments) {
  auto results = Call(options).make<relgraph_results>(function, arguments...);
  return list<Row>(relgraph_results_row, results.get(), copy_row);
}

inline Owned<relgraph_document> build(const Document &from) {
  auto owned = make<relgraph_document>(relgraph_document_new, from.text.data(), from.text.size());
  relgraph_document *document = owned.get();
  if (!from.id.empty()) check(relgraph_document_set_id(document, name(from.id)));
  for (const Entity &it : from.entities) {
    check(relgraph_document_add_entity(document, it.start, it.end, optional_name(it.type)));
  }
  if (from.relations) {
    check(relgraph_document_clear_relations(document));
    for (const Relation &it : *from.relations) {
      check(relgraph_document_add_relation(document, it.head, it.tail, optional_name(it.label)));
    }
  }
  if (!from.conllu.empty()) {
    check(relgraph_document_set_conllu(document, from.conllu.data(), from.conllu.size()));
  }
  if (!from.amr.empty()) {
    check(relgraph_document_set_amr(document, from.amr.data(), from.amr.size()));
  }
  return owned;
}

inline Document copy_document(const relgraph_document *from) {
  Document document{text(relgraph_document_text, from)};
  document.id = text(relgraph_document_id, from);
  document.conllu = text(relgraph_document_conllu, from);
  document.amr = text(relgraph_document_amr, from);
  for (size_t i = 0; i < relgraph_document_entity_count(from); i++) {
    Entity &it = document.entities.emplace_back();
    check(relgraph_document_entity_span(from, i, &it.start, &it.end));
    it.type = text(relgraph_document_entity_type, from, i);
  }
  if (size_t count = relgraph_document_relation_count(from); count != RELGRAPH_NONE) {
    document.relations.emplace();
    for (size_t i = 0; i < count; i++) {
      Relation &it = document.relations->emplace_back();
      it.label = text(relgraph_document_relation, from, i, &it.head, &it.tail);
    }
  }
  return document;
}

// The base of `Self`, which owns a `T`.
template <class Self, class T>
class Handle {
 public:
  explicit Handle(Owned<T> owned) : owned_(std::move(owned)) {}

  // For calls to the C API.
  const T *get() const { return pointer(); }

  template <class Function, class... Arguments>
  static Self make(const Options &options, Function function, Arguments... arguments) {
    return Self(Call(options).make<T>(function, arguments...));
  }

 protected:
  T *pointer() const {
    if (!owned_) throw Error(RELGRAPH_ERROR_ARGUMENT, "the object was moved from");
    return owned_.get();
  }

 private:
  Owned<T> owned_;
};

}  // namespace relgraph::detail

#endif  // RELGRAPH_DETAIL_HPP

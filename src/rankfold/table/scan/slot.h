#pragma once

// One column of a table's files, and what is known of its type.
//
// The type of a text file's column depends on all its cells. A plan is made from those in the head
// of the first file, and notes which questions it has asked. The scan then counts those columns'
// cells, and if an answer changes the plan, the work starts again.

#include <map>
#include <optional>
#include <set>

#include "rankfold/columns/text/type_inference.h"

namespace rankfold::detail {

enum class TypeQuestion : std::uint8_t {
  // The majority of cells decides these, so a guess from the head is seldom wrong.
  family,
  marks_are_null,
  has_quoted_numbers,
  // One cell can change these.
  marks_are_null_in_copy,  // and in a key, which takes a column with any word as text
  json_form,
  has_only_integers,
  has_ambiguous_numbers,
  has_ambiguous_times,
  has_words,  // among values
  type,
};

enum class JsonForm : std::uint8_t { string, number_or_boolean, nested };

struct Slot {
  // What the present plan does with it.
  struct PlanUse {
    std::set<TypeQuestion> questions = {};
    bool needs_marks = false;
    bool needs_orders = false;
    bool is_conformed = false;   // other files' cells are rewritten for the locale of the first
    bool must_be_known = false;  // a wrong guess would end in an error, and not in a new start
  };

  ColumnSpec spec;  // of type text, unless it is native
  CellCounts counts = {};
  std::optional<DeclaredType> declared = std::nullopt;
  bool is_known = false;  // the counts are those of all its cells
  bool is_folder = false;
  bool is_exact = false;  // see SlotUse
  PlanUse use = {};
  std::map<TypeQuestion, std::uint32_t> answers = {};

  // An earlier answer stays where the new one would give the same result.
  std::uint32_t ask(TypeQuestion question);
  Family family() const;
  ColumnSpec typed() const { return typed_by(counts); }
  ColumnSpec typed_by(const CellCounts& some) const;

  bool is_counted() const { return !is_known && !use.questions.empty(); }
  bool is_easily_wrong() const;
  bool is_contradicted_by(const CellCounts& more) const;
};

}  // namespace rankfold::detail

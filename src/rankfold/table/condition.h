#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rankfold/formats/public/row.h"

namespace re2 {
class RE2;
}

namespace rankfold::detail {

struct Operand {
  enum class Kind { field, text, number, time, truth };
  Kind kind = Kind::field;
  std::size_t field = 0;  // among the condition's
  std::string text = {};
  Number::Key value = {};  // a number, or a time's seconds
};

struct ConditionNode {
  enum class Kind { all_of, any_of, negation, comparison, is_null, matches };
  // The outcomes of a comparison that make it true.
  enum Outcomes : unsigned { less = 1, equal = 2, greater = 4 };

  Kind kind;
  std::vector<ConditionNode> parts = {};
  Operand left = {};  // a field
  Operand right = {};
  unsigned outcomes = 0;
  std::shared_ptr<const re2::RE2> pattern = nullptr;
};

// What --where takes: a condition of SQL's.
class Condition {
 public:
  explicit Condition(const std::string& text);  // throws a UsageError that shows the place

  const std::vector<Field>& fields() const { return fields_; }
  // Its fields are the row's from `first` on. Throws a BadRecord for a cell of the wrong kind.
  bool holds(const Row& row, std::size_t first) const;

 private:
  std::vector<Field> fields_;
  ConditionNode root_;
};

}  // namespace rankfold::detail

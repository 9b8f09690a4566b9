#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/columns/public/number.h"

namespace rankfold::detail {

// The ways in which a number or a time might be read, as a bit set: a bit for each decimal mark, or
// for each DateOrder.
using Candidates = std::uint8_t;
inline constexpr Candidates point_only = 1;
inline constexpr Candidates comma_only = 2;
inline constexpr Candidates any_mark = 3;
inline constexpr Candidates any_order = 7;

inline Candidates candidates_of(DecimalMark mark) {
  if (mark == DecimalMark::point) return point_only;
  return mark == DecimalMark::comma ? comma_only : any_mark;
}

// The different sets that some cells of a column allow, in the order of their first appearance.
struct Evidence {
  std::vector<Candidates> marks;
  std::vector<Candidates> orders;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& marks& orders;
  }
};

// How a column of text writes its numbers and times.
struct Locale {
  Candidates marks = any_mark;
  Candidates orders = any_order;
  Candidates marks_of_other_columns = any_mark;
  bool point_is_usual = true;
  bool has_ambiguous_marks = false;  // its first rows are ambiguous, so all must be sampled
  bool has_ambiguous_orders = false;
  bool dash_is_null = false;  // even among text, as in a log
  bool has_sizes = false;     // such as 998M
  std::string time_format = {};

  bool operator==(const Locale&) const = default;
  bool is_ambiguous() const { return has_ambiguous_marks || has_ambiguous_orders; }

  // The mark for a cell that may have either.
  Candidates likely_mark() const {
    if (marks != any_mark) return marks;
    if (std::has_single_bit(marks_of_other_columns)) return marks_of_other_columns;
    return point_is_usual ? point_only : comma_only;
  }

  // A cell that contradicts those before it is a bad record, and no evidence.
  void narrow(const Evidence& evidence) {
    const auto fold = [](Candidates& left, const std::vector<Candidates>& sets) {
      for (const Candidates set : sets) left &= (left & set) != 0 ? set : left;
    };
    fold(marks, evidence.marks);
    fold(orders, evidence.orders);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& marks& orders& marks_of_other_columns& point_is_usual& has_ambiguous_marks&
        has_ambiguous_orders;
    archive& dash_is_null& has_sizes& time_format;
  }
};

}  // namespace rankfold::detail

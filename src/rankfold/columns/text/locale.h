#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/columns/public/number.h"

namespace rankfold::detail {

// A set of ways to read a number or a time: a bit for each decimal mark, or for each DateOrder.
using Readings = std::uint8_t;
inline constexpr Readings point_only = 1;
inline constexpr Readings comma_only = 2;
inline constexpr Readings any_mark = 3;
inline constexpr Readings any_order = 7;

inline Readings readings_of(DecimalMark mark) {
  if (mark == DecimalMark::point) return point_only;
  return mark == DecimalMark::comma ? comma_only : any_mark;
}

// The different sets that some cells of a column allow, in the order of their first appearance.
struct Evidence {
  std::vector<Readings> marks;
  std::vector<Readings> orders;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& marks& orders;
  }
};

// How a column of text writes its numbers and times.
struct Locale {
  Readings marks = any_mark;
  Readings orders = any_order;
  Readings marks_of_other_columns = any_mark;
  bool point_is_usual = true;
  bool doubts_marks = false;  // its first rows are ambiguous, so all must be sampled
  bool doubts_orders = false;
  bool dash_is_null = false;  // even among text, as in a log
  bool has_sizes = false;     // such as 998M
  std::string time_format = {};

  bool operator==(const Locale&) const = default;
  bool in_doubt() const { return doubts_marks || doubts_orders; }

  // The mark for a cell that may have either.
  Readings likely_mark() const {
    if (marks != any_mark) return marks;
    if (std::has_single_bit(marks_of_other_columns)) return marks_of_other_columns;
    return point_is_usual ? point_only : comma_only;
  }

  // A cell that contradicts those before it is a bad record, and no evidence.
  void narrow(const Evidence& evidence) {
    const auto fold = [](Readings& left, const std::vector<Readings>& sets) {
      for (const Readings set : sets) left &= (left & set) != 0 ? set : left;
    };
    fold(marks, evidence.marks);
    fold(orders, evidence.orders);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& marks& orders& marks_of_other_columns& point_is_usual& doubts_marks& doubts_orders;
    archive& dash_is_null& has_sizes& time_format;
  }
};

}  // namespace rankfold::detail

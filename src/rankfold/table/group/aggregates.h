#pragma once

#include "rankfold/base/raw_bytes.h"
#include "rankfold/table/decimal.h"
#include "rankfold/table/public/table.h"

namespace rankfold::detail {

std::string name_of(Aggregate::Kind kind);

// A field of numbers, and what must be kept of it for each group.
struct Measure {
  std::size_t field;
  bool has_sum = false;  // with the number of its terms
  bool has_squares = false;
  bool has_extremes = false;
  bool has_values = false;

  bool takes_times() const { return !has_sum && !has_values; }
};

// A number or a time, for min and max.
struct Extreme {
  enum Kind : std::uint8_t { none, number, date, local_time, utc_time };
  Number::Key value = {};  // a time's seconds
  Kind kind = none;

  auto order() const { return std::tuple(kind != number, value, kind); }
};

struct Extremes {
  Extreme least;
  Extreme greatest;

  void add(const Extreme& one) {
    if (one.kind == Extreme::none) return;
    if (least.kind == Extreme::none || one.order() < least.order()) least = one;
    if (greatest.kind == Extreme::none || one.order() > greatest.order()) greatest = one;
  }
};

// What a group's rows are read for. The keys are the first fields.
struct GroupSpec {
  GroupSpec(const Table::Fields& by, std::vector<Aggregate> asked);

  std::size_t keys;
  std::vector<Aggregate> aggregates;
  std::vector<std::size_t> sources;  // for each aggregate, a place in one of the two lists below
  std::vector<Measure> measures;
  std::vector<std::size_t> counted_fields;  // whose different values are
  std::vector<Field> fields;
};

// On its way to the rank that finishes it, a group is records whose keys start with its own. Then
// comes a zero byte, for a value that starts with 0 and holds totals, or with 1 + a measure's place
// and holds some of its numbers. Or else come a counted field's place + 1, a text, and the length
// of the group's key in four bytes and a 1.
inline std::size_t length_of_group_key(std::string_view key) {
  return key.back() == 0 ? key.size() - 1 : load<std::uint32_t>(key.data() + key.size() - 5);
}

}  // namespace rankfold::detail

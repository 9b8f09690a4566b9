#pragma once

// The periods to which times are cut.

#include <string>

#include "rankfold/expression/expr.h"

namespace rankfold::detail {

// A field such as time:day. Without a period, that is empty.
struct FieldAndPeriod {
  std::string name;
  std::string period = {};
};
FieldAndPeriod split_period(const std::string& field);
std::string list_of_periods();  // for messages

Expr cut_to_period(Expr times, const std::string& period);

// A unit of time is some seconds, or else some months.
struct TimeUnit {
  std::string_view name;
  Decimal seconds = {};
  std::int64_t months = 0;
};
// In any letter case, also in the plural or cut short, as in "min". Null for another word.
const TimeUnit* find_time_unit(std::string_view word);

}  // namespace rankfold::detail

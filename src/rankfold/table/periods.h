#pragma once

#include <string>
#include <string_view>

#include "rankfold/formats/public/table_format.h"

namespace rankfold::detail {

enum class Period { none, minute, hour, day, week, month, year };

struct FieldAndPeriod {
  std::string name;
  Period period = Period::none;
};
FieldAndPeriod split_period(std::string_view field);
inline bool has_period(const Field& field) {
  return split_period(field.name).period != Period::none;
}

}  // namespace rankfold::detail

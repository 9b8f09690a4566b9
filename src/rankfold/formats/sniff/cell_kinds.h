#pragma once

// What a cell looks like.

#include <string_view>

#include "rankfold/columns/text/cell_parser.h"
#include "rankfold/columns/text/parse_time.h"
#include "rankfold/formats/public/table_format.h"

namespace rankfold::detail {

bool is_number_or_time(std::string_view cell);
// The two names in a field like Date,Time.
std::optional<std::pair<std::string, std::string>> date_and_clock_in(const Field& field);
bool has_clock(std::string_view cell);  // hh:mm:ss somewhere in it

}  // namespace rankfold::detail

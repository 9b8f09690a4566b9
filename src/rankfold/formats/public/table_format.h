#pragma once

// What a job and its user say about a table.

#include <algorithm>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/public/number.h"
#include "rankfold/formats/table/delimited.h"

namespace rankfold {

struct TableFormat {
  enum class Kind { recognized, csv, tsv, jsonl, access };
  Kind kind = Kind::recognized;
  char separator = 0;
  std::optional<bool> header = std::nullopt;
  Convention decimal = Convention::any;
  std::string time_format = {};
  bool numbers_lines = false;  // the line of every row will be asked for
};

struct Field {
  enum class Use { text, number, time };
  std::string name;  // or a number, from 1
  Use use = Use::text;
  std::string option = "--field";  // for messages
  std::string usual_name = {};     // beside a number: a column of this name is taken instead
};

inline bool any_named(const std::vector<Field>& fields) {
  return !std::ranges::all_of(fields, all_digits, &Field::name);
}

// How many columns the numbered fields need.
inline std::size_t fewest_columns(const std::vector<Field>& fields) {
  std::size_t count = 1;
  for (const Field& field : fields)
    count = std::max(count, parse_exactly<std::size_t>(field.name).value_or(1));
  return count;
}

}  // namespace rankfold

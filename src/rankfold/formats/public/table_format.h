#pragma once

// What a job and its user say about a table.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "rankfold/columns/public/number.h"

namespace rankfold {

struct TableFormat {
  enum class Kind { recognized, csv, tsv, jsonl, access, parquet, wet };
  Kind kind = Kind::recognized;
  char separator = 0;
  std::optional<bool> header = std::nullopt;
  DecimalMark decimal = DecimalMark::any;
  std::string time_format = {};
  enum class Quoting { recognized, rfc, backslash, none };
  Quoting quoting = Quoting::recognized;
  std::optional<bool> comments = std::nullopt;  // whether lines that start with # are

  // For a Table alone. Each is a column, or nothing for all, and a type's name as --type takes it.
  std::vector<std::pair<std::string, std::string>> types = {};
  std::string zone = {};  // in which times with an offset are cut to periods; UTC if it is empty
};

struct Field {
  enum class Use { text, number, time };
  std::string name;  // or a number, from 1
  Use use = Use::text;
  std::string option = "--field";  // for messages
  // Beside a number: a column of this name is taken instead. There may be several, as in
  // "from|src".
  std::string usual_name = {};
};

}  // namespace rankfold

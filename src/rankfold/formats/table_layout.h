#pragma once

// Works out from a table's first rows how it is separated, where its header is, and which columns
// hold the wanted fields.

#include <optional>
#include <string>
#include <vector>

#include "rankfold/formats/delimited.h"
#include "rankfold/formats/number.h"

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

struct TableLayout {
  Dialect dialect;
  std::uint64_t data_start = 0;
  std::vector<std::size_t> columns;  // one for each field
  bool by_name = false;
  std::size_t fewest_cells = 0;
  std::size_t most_cells = SIZE_MAX;  // not counting empty ones at the end
  std::vector<std::string> notes;     // for the summary
};

// Throws an Error that names an option where the file leaves a doubt.
TableLayout inspect_table(const Piece& piece, const TableFormat& format,
                          const std::vector<Field>& fields);

}  // namespace rankfold

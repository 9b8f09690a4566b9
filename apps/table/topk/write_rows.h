#pragma once

#include "jobs.h"

namespace jobs {

using Texts = std::vector<std::string>;
using NamedRow = std::pair<Texts, std::vector<Cell>>;  // a header's names, if any, and the cells

// Under their header's names if all rows have the same, and else in numbered columns.
inline void write_rows(const Dataset<Number::Key, NamedRow>& rows, Output& output) {
  const auto names_of = [](const auto&, const NamedRow& row) { return row.first; };
  const auto if_same = [](const Texts& a, const Texts& b) { return a == b ? a : Texts(); };
  const auto width_of = [](const auto&, const NamedRow& row) { return row.second.size(); };
  const auto wider = [](std::size_t a, std::size_t b) { return std::max(a, b); };
  Texts names = rows.reduce(names_of, if_same).value_or(Texts());
  names.resize(std::max(names.size(), rows.reduce(width_of, wider).value_or(1)));
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) names[i] = "column" + std::to_string(i + 1);
  }
  const bool pads = output.row_format(RowFormat::tsv) != RowFormat::tsv;
  const auto cells_of = [&](const auto&, const NamedRow& row, auto& emit) {
    std::vector<Cell> cells = row.second;
    if (pads) cells.resize(names.size());
    emit(Nothing{}, cells);
  };
  rows.map<Nothing, std::vector<Cell>>(cells_of).write(output,
                                                       Columns{.names = names, .spreads = true});
}

}  // namespace jobs

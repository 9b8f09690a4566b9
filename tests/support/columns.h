#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rankfold/columns/convert.h"

using CellTexts = std::vector<std::string>;  // where an empty one is null

inline rankfold::detail::ColumnPtr column_with(const CellTexts& cells) {
  rankfold::detail::TextBuilder column(cells.size());
  for (const std::string& cell : cells) cell.empty() ? column.add_null() : column.add_copy(cell);
  return column.finish();
}

inline CellTexts cells_of(const rankfold::detail::ColumnPtr& values,
                          const rankfold::detail::ColumnSpec& spec = {}) {
  const auto texts = rankfold::detail::without_dictionary(rankfold::detail::to_text(values, spec));
  return {texts->texts().begin(), texts->texts().end()};
}

inline rankfold::detail::ColumnPtr values_in(
    const CellTexts& cells, rankfold::detail::Family family = rankfold::detail::Family::number) {
  using namespace rankfold::detail;
  RowFaults none;
  const ColumnSpec spec{.storage = Storage::text, .locale = {.marks = point_only}};
  return parse_column(column_with(cells), spec, {family}, none);
}

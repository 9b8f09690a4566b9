#include "rankfold/formats/graph/edge_columns.h"

#include <fmt/format.h>

#include <set>

#include "rankfold/formats/table/cell_kinds.h"
#include "rankfold/formats/table/find_header.h"

namespace rankfold::detail {
namespace {

using HeadRows = std::span<const HeadRow>;
using NameSet = std::set<std::string_view>;

NameSet values_in(HeadRows rows, std::size_t column) {
  NameSet values;
  for (const HeadRow& row : rows) {
    if (column < row.cells.size() && !row.cells[column].empty()) values.insert(row.cells[column]);
  }
  return values;
}

bool overlap(const NameSet& a, const NameSet& b) {
  return std::ranges::any_of(a, [&](std::string_view value) { return b.contains(value); });
}

// As pandas and R write before the columns.
bool has_index(const Layout& layout, HeadRows rows, std::size_t columns_after) {
  if (layout.names.size() <= columns_after) return false;
  const std::string name = ascii_lower(layout.names[0]);
  return name.empty() || name.starts_with("unnamed: ") || (name == "index" && counts_rows(rows, 0));
}

// Whether the third column looks more like one of the names than one of the first two does.
bool third_column_competes(const Layout& layout, HeadRows rows, std::size_t first) {
  const std::array values{values_in(rows, first), values_in(rows, first + 1),
                          values_in(rows, first + 2)};
  const auto is_text = [&](std::size_t i) {
    return std::ranges::none_of(values[i], is_number_or_time);
  };
  const auto is_whole = [&](std::size_t i) { return std::ranges::all_of(values[i], all_digits); };
  if (values[2].empty() || rows[0].cells.back().ends_with('}')) return false;
  const bool is_numbered = !layout.names.empty() && rows.size() > 2 && counts_rows(rows, first);
  if (is_numbered && is_whole(2) && overlap(values[1], values[2]) && !overlap(values[0], values[1]))
    return true;
  const std::string name = is_numbered ? ascii_lower(layout.names[first]) : "";
  if ((name == "id" || name.starts_with("edge") || name.starts_with("row")) &&
      (is_text(2) ? is_text(1) : is_whole(1) && is_whole(2)))
    return true;
  if (!is_text(0) && !is_whole(0) && std::ranges::all_of(values[0], is_number_or_time) &&
      is_text(1) == is_text(2) && (is_text(1) || (is_whole(1) && is_whole(2))))
    return true;
  if (!is_text(2))
    return is_whole(0) && is_text(1) && is_whole(2) && overlap(values[0], values[2]) &&
           values[1].size() < values[2].size();
  return !overlap(values[0], values[1]) &&
         (overlap(values[0], values[2]) || overlap(values[1], values[2]));
}

void settle_edges(const Piece& piece, const Wanted& wanted, HeadRows rows, Layout& layout) {
  const bool is_chosen =
      layout.by_name || std::ranges::any_of(wanted.fields, [](const Field& field) {
        return field.usual_name.empty();
      });
  if (rows.empty()) return;
  if (!is_chosen) {
    const std::size_t first = has_index(layout, rows, 2) ? 1 : 0;
    const bool has_arrows =
        values_in(rows, first + 1) == NameSet{"->"} && !values_in(rows, first + 2).empty();
    if (!has_arrows && third_column_competes(layout, rows, first))
      throw Error(
          fmt::format("{}: nothing tells which two columns of {} are the names; choose with "
                      "--source and --target",
                      piece.name(), excerpt(rows[0].raw)));
    layout.columns = {first, first + (has_arrows ? 2 : 1)};
    layout.fewest_cells = layout.columns[1] + 1;
  }
  if (layout.columns[0] == layout.columns[1])
    throw UsageError("--source and --target are the same column of " + piece.name());
  if (rows[0].filled() > 2) layout.notes.emplace_back("columns besides the two names were ignored");

  const auto has_other_width = [&](const HeadRow& row) {
    return row.cells.size() != rows[0].cells.size();
  };
  if (rows.size() > 1 && rows[0].cells.size() == 1 && all_digits(rows[0].cells[0]) &&
      layout.names.empty() && rows[1].cells.size() > 1 &&
      std::ranges::all_of(rows.subspan(1), [&](const HeadRow& row) {
        return row.cells.size() == rows[1].cells.size();
      }))
    throw Error(fmt::format(
        "{}:1: an edge needs two names, not {}; if that is a count, --header passes over it",
        piece.name(), excerpt(rows[0].raw)));
  if (std::ranges::any_of(rows, has_other_width) && values_in(rows, 0).size() == rows.size() &&
      layout.names.empty())
    layout.advice = "; for a vertex and all its targets on a line, use --format adjacency";
}

// Finds a vertex's targets listed in one cell, as in "a<tab>b,c" and "a: b c".
void settle_adjacency(HeadRows rows, Layout& layout) {
  const auto has_colon = [](const HeadRow& row) {
    const std::string_view word = trim(row.raw).substr(0, trim(row.raw).find_first_of(" \t"));
    return word.ends_with(':') ||
           (word.find(':') != npos && word.find_first_not_of("0123456789:,") == npos &&
            word.find(':') == word.rfind(':') && word.find(',') != npos);
  };
  const auto is_numbered = [](const HeadRow& row) {
    return row.raw.find(':') != npos && all_digits(trim(row.raw.substr(0, row.raw.find(':'))));
  };
  if (!rows.empty() &&
      (std::ranges::all_of(rows, has_colon) ||
       (std::ranges::all_of(rows, is_numbered) && std::ranges::any_of(rows, has_colon)))) {
    layout.name_ends_in_colon = true;
    layout.dialect = {Dialect::none, false};
    layout.between_targets =
        std::ranges::any_of(rows, [](const HeadRow& row) { return row.raw.find(',') != npos; })
            ? ','
            : ' ';
    return;
  }
  if (std::ranges::any_of(rows, [](const HeadRow& row) { return row.cells.size() > 2; })) return;
  const NameSet listed = values_in(rows, 0);
  const auto is_name = [&](std::string_view part) {
    return all_digits(bare_target(part)) || listed.contains(bare_target(part));
  };
  for (const char separator : {',', ';', ' '}) {
    const auto is_list = [&](std::string_view cell) {
      return !listed.contains(cell) && cell.find(separator) != npos &&
             std::ranges::all_of(split(cell, {&separator, 1}), is_name);
    };
    const auto has_it = [&](std::string_view name) { return name.find(separator) != npos; };
    if (layout.between_targets == 0 && std::ranges::any_of(values_in(rows, 1), is_list) &&
        std::ranges::none_of(listed, has_it))
      layout.between_targets = separator;
  }
}

}  // namespace

std::string_view bare_target(std::string_view part) {
  const std::size_t first = part.find_first_not_of(" \t['\"");
  const std::size_t last = part.find_last_not_of(" \t]'\"");
  return first == npos || last == npos || last < first ? std::string_view()
                                                       : part.substr(first, last + 1 - first);
}

void settle_graph_columns(const Piece& piece, const Wanted& wanted, HeadRows rows, Layout& layout) {
  if (wanted.shape == Shape::edges) settle_edges(piece, wanted, rows, layout);
  if (wanted.shape == Shape::adjacency && wanted.format.separator == 0)
    settle_adjacency(rows, layout);
  if (wanted.shape == Shape::vertices) {
    layout.columns = {has_index(layout, rows, 1) && counts_rows(rows, 0) ? 1U : 0U};
    layout.fewest_cells = layout.columns[0] + 1;
  }
}

}  // namespace rankfold::detail

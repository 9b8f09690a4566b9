// Sniffs which columns of a table hold an edge's two names, and refuses a table that might be a
// matrix or an adjacency list instead.

#include "rankfold/formats/graph/edge_columns.h"

#include <fmt/format.h>

#include <set>

#include "rankfold/formats/graph/graph_layout.h"
#include "rankfold/formats/sniff/cell_kinds.h"
#include "rankfold/formats/sniff/find_header.h"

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

// Whether the first column is a row index, as pandas and R write one.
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
  const bool is_numbered = rows.size() > 2 && counts_rows(rows, first);
  if (is_numbered && is_whole(2) && overlap(values[1], values[2]) &&
      (!overlap(values[0], values[1]) || values[2].size() > 50))
    return true;
  const std::string name =
      is_numbered && !layout.names.empty() ? ascii_lower(layout.names[first]) : "";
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

bool is_matrix(const Layout& layout, HeadRows rows) {
  const std::size_t width = rows[0].cells.size();
  const auto is_bit = [](const std::string& cell) { return cell == "0" || cell == "1"; };
  if (width < 3 || rows.size() < 2) return false;
  if (layout.names.size() == width)
    return layout.names[1] == rows[0].cells[0] && layout.names[2] == rows[1].cells[0];
  return (rows.size() == width || width > 4) && std::ranges::all_of(rows, [&](const HeadRow& row) {
           return std::ranges::all_of(row.cells, is_bit);
         });
}

// A first line with the number of vertices, and perhaps that of edges.
bool starts_with_counts(HeadRows rows) {
  const std::vector<std::string>& top = rows[0].cells;
  const HeadRows edges = rows.subspan(1);
  const auto is_edge = [&](const HeadRow& row) {
    return row.cells.size() > 1 && row.cells.size() == edges[0].cells.size();
  };
  if (edges.empty() || top.size() > 2 || !std::ranges::all_of(top, all_digits) ||
      !std::ranges::all_of(edges, is_edge))
    return false;
  if (top.size() < edges[0].cells.size()) return top.size() == 1 || edges.size() > 2;
  const auto number = [](const std::string& cell) {
    return parse_exactly<std::uint64_t>(cell).value_or(UINT64_MAX);
  };
  const auto is_within = [&](const HeadRow& row) {
    return std::max(number(row.cells[0]), number(row.cells[1])) <= number(top[0]);
  };
  const bool is_sorted =
      std::ranges::is_sorted(edges, {}, [&](const HeadRow& row) { return number(row.cells[0]); });
  if (!is_sorted || edges.size() < 3 || number(edges[0].cells[0]) >= number(top[0]) ||
      !std::ranges::all_of(edges, is_within))
    return false;
  return number(top[1]) == edges.size() || (edges.size() > 100 && number(top[1]) > number(top[0]));
}

// `graph` writes a row for each vertex, in byte order, with its targets in that order too. If all
// have equally many, only that tells such rows from edges with further columns.
bool are_lists_of_targets(const ShardReader& shard, const Layout& layout, HeadRows rows) {
  const auto is_ascending = [](const auto& names) {
    return std::ranges::adjacent_find(names, std::greater_equal{}) == names.end();
  };
  const auto has_ascending_targets = [&](const HeadRow& row) {
    return row.cells.size() > 2 && is_ascending(std::span(row.cells).subspan(1));
  };
  if (rows.size() < 2 || !std::ranges::all_of(rows, has_ascending_targets)) return false;
  const std::vector<HeadRow> all =
      head_rows(shard, layout.of<DelimitedLayout>().dialect,
                layout.of<DelimitedLayout>().preamble.size(), SIZE_MAX);
  std::vector<std::string_view> sources(all.size());
  std::ranges::transform(all, sources.begin(),
                         [](const HeadRow& row) -> const std::string& { return row.cells[0]; });
  if (!is_ascending(sources)) return false;
  const bool has_all = shard.head_is_all() && trim(shard.head().substr(all.back().end)).empty();
  const auto may_be_vertex = [&](std::string_view name) {
    return std::ranges::binary_search(sources, name) ||
           (!has_all && name > sources.back() && (all_digits(name) || !all_digits(sources[0])));
  };
  return std::ranges::all_of(all, [&](const HeadRow& row) {
    return is_ascending(std::span(row.cells).subspan(1)) &&
           std::ranges::all_of(row.cells, may_be_vertex);
  });
}

bool has_numeric_names(HeadRows rows, std::span<const std::size_t> columns) {
  const auto is_whole = [](std::string_view cell) {
    return all_digits(without_zero_fraction(cell));
  };
  const auto is_numeric = [&](const HeadRow& row) {
    return std::ranges::all_of(columns, [&](std::size_t column) {
      return column >= row.cells.size() || row.cells[column].empty() ||
             is_whole(row.cells[column]) || marks_missing(row.cells[column]);
    });
  };
  return std::ranges::all_of(rows, is_numeric) &&
         std::ranges::any_of(values_in(rows, columns[0]), is_whole);
}

std::size_t direction_column_of(const Layout& layout, HeadRows rows) {
  const auto column = NameIndex(layout.names).find("type");
  const auto is_direction = [](std::string_view cell) {
    return says_undirected(cell) || ascii_lower(cell) == "directed";
  };
  return column && std::ranges::all_of(values_in(rows, *column), is_direction) ? *column
                                                                               : Layout::no_column;
}

void detect_edges(const ShardReader& shard, const Wanted& wanted, HeadRows rows, Layout& layout) {
  auto& graph = layout.of<GraphLayout>();
  const bool is_chosen = layout.by_name || wanted.fields[0].usual_name.empty();
  const std::size_t weight = layout.columns.size() > 2 ? layout.columns[2] : Layout::no_column;
  if (rows.empty()) return;
  if (layout.names.empty() && !wanted.format.header && starts_with_counts(rows)) {
    throw Error(
        fmt::format("{}:1: {} may give the graph's size; --header passes over it, and --no-header "
                    "takes it for an edge",
                    shard.name(), excerpt(rows[0].raw)));
  }
  if (!is_chosen && layout.names.empty() && weight == Layout::no_column &&
      !wanted.has_chosen_shape && are_lists_of_targets(shard, layout, rows))
    throw Error(shard.name() +
                " may list each vertex with all its targets; choose with --format adjacency or "
                "--format edges");
  if (const std::string& first = rows[0].cells[0];
      wanted.format.separator == 0 && first.starts_with('(') && first.find(')') == npos &&
      rows[0].raw.find(") (") != npos)
    throw Error(fmt::format(
        "{}: the names in {} hold spaces and commas; put a tab between them, or name another "
        "--separator",
        shard.name(), excerpt(rows[0].raw)));
  if (!is_chosen) {
    if (is_matrix(layout, rows))
      throw Error(shard.name() +
                  " looks like an adjacency matrix; export its edges, or choose two columns with "
                  "--source and --target");
    const std::size_t first = has_index(layout, rows, 2) ? 1 : 0;
    const bool has_arrows =
        values_in(rows, first + 1) == NameSet{"->"} && !values_in(rows, first + 2).empty();
    const bool has_weight_among_three = weight >= first && weight < first + 3;
    if (!has_arrows && !has_weight_among_three && third_column_competes(layout, rows, first))
      throw Error(
          fmt::format("{}: nothing tells which two columns of {} are the names; choose with "
                      "--source and --target",
                      shard.name(), excerpt(rows[0].raw)));
    const bool has_weight_first = weight == first && rows[0].cells.size() == first + 3;
    layout.columns[0] = first + (has_weight_first ? 1 : 0);
    layout.columns[1] = layout.columns[0] + (has_arrows ? 2 : 1);
    layout.of<DelimitedLayout>().fewest_cells = std::ranges::max(layout.columns) + 1;
  }
  const std::span names(layout.columns.data(), 2);
  if (std::ranges::count(names, weight) > 0) refuse_weight_among_names(shard.name());
  if (layout.columns[0] == layout.columns[1])
    throw UsageError("--source and --target are the same column of " + shard.name());
  graph.has_numeric_names = has_numeric_names(rows, names);
  graph.direction_column = direction_column_of(layout, rows);
  if (rows[0].filled() >
      layout.columns.size() + (graph.direction_column != Layout::no_column ? 1 : 0)) {
    layout.notes.push_back(fmt::format("columns besides the two names{} were ignored",
                                       weight == Layout::no_column ? "" : " and the weight"));
  }

  const auto has_other_width = [&](const HeadRow& row) {
    return row.cells.size() != rows[0].cells.size();
  };
  const auto has_remark = [](const HeadRow& row) { return row.raw.find(" #") != npos; };
  if (std::ranges::any_of(rows, has_other_width) && std::ranges::none_of(rows, has_remark) &&
      values_in(rows, 0).size() == rows.size() && layout.names.empty())
    layout.of<DelimitedLayout>().advice =
        "; for a vertex and all its targets on a line, use --format adjacency";
}

// Finds a vertex's targets listed in one cell, as in "a<tab>b,c" and "a: b c".
void detect_adjacency(HeadRows rows, Layout& layout) {
  auto& graph = layout.of<GraphLayout>();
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
    graph.name_ends_in_colon = true;
    layout.of<DelimitedLayout>().dialect = {Dialect::none, false};
    graph.between_targets =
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
    if (graph.between_targets == 0 && std::ranges::any_of(values_in(rows, 1), is_list) &&
        std::ranges::none_of(listed, has_it))
      graph.between_targets = separator;
  }
}

}  // namespace

bool is_usual_name_of_weight(std::string_view name) {
  return std::ranges::count(usual_names_of_weights, ascii_lower(name)) > 0;
}

bool says_undirected(std::string_view type_of_edge) {
  const std::string lower = ascii_lower(type_of_edge);
  return lower == "undirected" || lower == "mutual";
}

void refuse_weight_among_names(const std::string& table) {
  throw UsageError("--weight is a column of names in " + table +
                   "; choose those with --source and --target");
}

std::string_view bare_target(std::string_view part) {
  const std::size_t first = part.find_first_not_of(" \t['\"");
  const std::size_t last = part.find_last_not_of(" \t]'\"");
  return first == npos || last == npos || last < first ? std::string_view()
                                                       : part.substr(first, last + 1 - first);
}

void detect_graph_columns(const ShardReader& shard, const Wanted& wanted, HeadRows rows,
                          Layout& layout) {
  if (wanted.shape == Shape::edges) detect_edges(shard, wanted, rows, layout);
  if (wanted.shape == Shape::adjacency && wanted.format.separator == 0)
    detect_adjacency(rows, layout);
  // A column `name` may only describe the first column's vertex.
  const auto is_named_column = [&] {
    return layout.by_name && (ascii_lower(layout.names[layout.columns[0]]) == "id" ||
                              is_usual_name_of_weight(layout.names[0]));
  };
  if (wanted.shape != Shape::vertices) return;
  if (!wanted.fields[0].usual_name.empty() && !is_named_column()) {
    layout.columns = {has_index(layout, rows, 1) && counts_rows(rows, 0) ? 1U : 0U};
    layout.of<DelimitedLayout>().fewest_cells = layout.columns[0] + 1;
  }
  layout.of<GraphLayout>().has_numeric_names = has_numeric_names(rows, layout.columns);
}

}  // namespace rankfold::detail

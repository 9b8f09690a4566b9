#include "rankfold/formats/graph/matrix_market.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/lines.h"

namespace rankfold::detail {
namespace {

constexpr Dialect space_separated{Dialect::spaces, false};

double value_of_entry(Cells cells) {
  if (cells.size() < 3) throw BadRecord("the entry has no value for its weight");
  const auto number = cells[2].find(',') == npos ? parse_number(cells[2], false) : std::nullopt;
  if (!number) throw BadRecord(excerpt(cells[2]) + " is not a number");
  return checked_weight(number->real, cells[2]);
}

}  // namespace

bool looks_like_matrix_market(const ShardReader& shard) {
  const std::string start = ascii_lower(trim(shard.head()).substr(0, 14));
  return start == "%%matrixmarket" || start.starts_with("%matrixmarket");
}

MatrixHeader read_matrix_header(const ShardReader& shard, bool wants_weights) {
  const std::string banner = ascii_lower(first_lines(shard, 1).at(0));
  if (banner.find("coordinate") == npos)
    throw Error(shard.name() + ":1: only Matrix Market's coordinate format holds a graph");
  for (const char* kind : {"pattern", "complex", "skew-symmetric"}) {
    if (wants_weights && banner.find(kind) != npos)
      throw Error(
          fmt::format("{}:1: a {} matrix has no values that can be weights; leave out --weight",
                      shard.name(), kind));
  }
  std::size_t start = 0;
  for (std::vector<HeadRow> rows; !(rows = head_rows(shard, space_separated, start, 1)).empty();) {
    const std::vector<std::string>& cells = rows[0].cells;
    start = rows[0].end;
    if (cells[0].starts_with('%')) continue;
    const auto number = [&](std::size_t i) {
      return cells.size() == 3 ? parse_exactly<std::uint64_t>(cells[i]) : std::nullopt;
    };
    if (!number(0) || !number(1) || !number(2)) break;
    if (number(0) != number(1))
      throw Error(fmt::format("{}: a graph's matrix is square, not {} by {}", shard.name(),
                              cells[0], cells[1]));
    return {*number(0), *number(2),
            banner.find("symmetric") != npos || banner.find("hermitian") != npos,
            shard.origin() + start, wants_weights};
  }
  throw Error(
      shard.name() +
      ": no line with the numbers of rows, columns and entries follows the Matrix Market banner");
}

std::uint64_t read_matrix_entries(ShardReader& shard, const MatrixHeader& header, EdgeSink& sink) {
  for (std::uint64_t vertex = 1; shard.is_first() && vertex <= header.order; ++vertex) {
    sink.add_vertex(fmt::format_int(vertex).c_str());
    shard.owner().advanced(8);
  }
  const auto name_of = [&](std::string_view index) {
    const std::uint64_t number = parse_exactly<std::uint64_t>(index).value_or(0);
    if (number < 1 || number > header.order)
      throw BadRecord(fmt::format("{} is not an index from 1 to {}", excerpt(index), header.order));
    return index.substr(index.find_first_not_of('0'));
  };
  std::uint64_t entries = 0;
  read_delimited(shard, space_separated, header.data_start, {}, [&](Cells cells, std::string_view) {
    if (cells.empty() || cells[0].starts_with('%')) return;
    ++entries;
    if (cells.size() < 2) throw BadRecord("an entry needs a row and a column");
    const std::string_view row = name_of(cells[0]);
    const std::string_view column = name_of(cells[1]);
    if (header.gives_weights) {
      add_weighted_edge(sink, row, column, value_of_entry(cells), header.symmetric);
    } else {
      sink.add_edge(row, column);
      if (header.symmetric) sink.add_edge(column, row);
    }
    ++shard.records;
  });
  return entries;
}

}  // namespace rankfold::detail

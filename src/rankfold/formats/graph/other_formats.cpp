// Recognizes graph formats that are not supported, so that none is misread as an edge list.

#include "rankfold/formats/graph/other_formats.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/lines.h"

namespace rankfold::detail {
namespace {

using LineWords = std::vector<std::string_view>;

LineWords words_in(std::string_view line) {
  LineWords words;
  for_each_word(line.substr(0, 64 * kib), [&](std::string_view word) { words.push_back(word); });
  return words;
}

bool is_dimacs(const std::vector<std::string_view>& lines) {
  const auto first = std::ranges::find_if(
      lines, [](std::string_view line) { return trim(line) != "c" && !line.starts_with("c "); });
  const LineWords words = first == lines.end() ? LineWords() : words_in(*first);
  return words.size() == 4 && words[0] == "p" && all_digits(words[2]) && all_digits(words[3]);
}

// A line of counts, and then a line of neighbours for each vertex in turn.
bool is_metis(const ShardReader& shard) {
  if (shard.name().ends_with(".metis")) return true;
  std::vector<LineWords> rows;
  for_each_line(shard.head(), [&](std::string_view line) {
    if (!line.starts_with('%') && (rows.size() < 2000 || shard.head_is_all()))
      rows.push_back(words_in(line));
  });
  if (rows.size() < 3 || rows[0].size() < 2 || rows[0].size() > 4 ||
      !std::ranges::all_of(rows[0], all_digits))
    return false;
  const auto vertices = parse_exactly<std::size_t>(rows[0][0]);
  std::size_t entries = 0;
  std::size_t mutual = 0;
  std::size_t checked = 0;
  for (std::size_t vertex = 1; vertex < rows.size(); ++vertex) {
    entries += rows[vertex].size();
    const std::size_t other =
        rows[vertex].empty() ? 0 : parse_exactly<std::size_t>(rows[vertex][0]).value_or(0);
    if (other == 0 || other >= rows.size() || other == vertex || checked == 200) continue;
    ++checked;
    mutual += std::ranges::count(rows[other], std::to_string(vertex)) > 0 ? 1U : 0U;
  }
  if (!shard.head_is_all()) return checked > 20 && mutual == checked && vertices >= rows.size();
  const bool has_weights =
      rows[0].size() > 2 &&
      std::ranges::any_of(rows,
                          [&](const LineWords& row) { return row.size() != rows[0].size(); }) &&
      rows[0][2].find_first_not_of("01") == npos;
  return vertices == rows.size() - 1 &&
         (has_weights || (checked > 0 && mutual == checked &&
                          parse_exactly<std::size_t>(rows[0][1]) == entries / 2));
}

std::string_view other_format_of(const ShardReader& shard) {
  std::vector<std::string_view> lines = first_lines(shard, 200);
  std::erase_if(lines, [](std::string_view line) {
    return std::string_view("%#/").find(trim(line)[0]) != npos;
  });
  if (lines.empty()) return "";
  const std::string start =
      ascii_lower(std::string_view(trim(lines[0]).data(), shard.head().data() + shard.head().size())
                      .substr(0, 4 * kib));
  const auto has = [&](std::string_view text) { return start.find(text) != npos; };
  const LineWords words = words_in(start);
  const auto opens_within = [&](char bracket, std::size_t most) {
    return std::any_of(
        words.begin(), words.begin() + static_cast<std::ptrdiff_t>(std::min(most, words.size())),
        [&](std::string_view word) {
          return word.find(bracket) != npos && !word.ends_with("{}") && !word.starts_with("{'");
        });
  };
  if (start.starts_with('<') && has("<graphml")) return "GraphML";
  if (start.starts_with('<') && has("<gexf")) return "GEXF";
  if (start.starts_with("<?xml")) return "XML";
  if (start.starts_with("*vertices") || start.starts_with("*network")) return "Pajek";
  if (start.starts_with("nodedef>")) return "GDF";
  if ((start.starts_with("graph") && opens_within('[', 2) && !opens_within('{', 2)) ||
      (start.starts_with("creator") && has("graph") && has("node")))
    return "GML";
  if ((start.starts_with("digraph") || start.starts_with("graph") ||
       start.starts_with("strict ")) &&
      opens_within('{', 6))
    return "DOT";
  const std::size_t list =
      std::min({start.find("\"nodes\""), start.find("\"links\""), start.find("\"edges\"")});
  if (start.starts_with('{') && list != npos && list < start.find("\"source\"") &&
      start.find_first_not_of(": \t\r\n", list + 7) == start.find('[', list))
    return "node-link JSON";
  if (is_dimacs(lines)) return "DIMACS";
  return is_metis(shard) ? "METIS" : "";
}

}  // namespace

void refuse_other_graph_formats(const ShardReader& shard) {
  if (shard.head().starts_with("% bip "))
    throw Error(shard.name() +
                " is a bipartite KONECT graph, whose two sides share their numbers; give one side "
                "a prefix, and remove the first line");
  if (const std::string_view name = other_format_of(shard); !name.empty())
    throw Error(
        fmt::format("{} is a graph in {}, which cannot be read; export its edges as a table of "
                    "source and target",
                    shard.name(), name));
}

bool is_declared_symmetric(const ShardReader& shard) { return shard.head().starts_with("% sym "); }

}  // namespace rankfold::detail

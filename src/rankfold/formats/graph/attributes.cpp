#include "rankfold/formats/graph/attributes.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/graph/edge_list.h"
#include "rankfold/formats/lines.h"
#include "rankfold/formats/sniff/table_head.h"

namespace rankfold::detail {

bool has_edge_attributes(const ShardReader& shard) {
  std::vector<std::string_view> lines = first_lines(shard, 20);
  std::erase_if(lines,
                [](std::string_view line) { return is_comment(line, Comments::with_any_hash); });
  return !lines.empty() && !trim(lines[0]).starts_with('{') && trim(lines[0]).ends_with('}') &&
         (lines[0].find("{'") != npos || trim(lines[0]).ends_with("{}"));
}

double weight_among_attributes(std::string_view row, std::string_view name) {
  const std::size_t key = row.find(fmt::format("'{}':", name), row.find('{'));
  if (key == npos)
    throw BadRecord(fmt::format("the edge has no attribute {}: {}", excerpt(name), excerpt(row)));
  std::string_view value = row.substr(key + name.size() + 3);
  value = trim(value.substr(0, value.find_first_of(",}")));
  if (value.starts_with("np.") && value.ends_with(')')) {  // as NumPy 2 shows its numbers
    value.remove_suffix(1);
    take_until(value, "(");
  }
  const auto number = parse_exactly<double>(value);
  if (!number) throw BadRecord(excerpt(value) + " is not a number");
  return checked_weight(*number, value);
}

}  // namespace rankfold::detail

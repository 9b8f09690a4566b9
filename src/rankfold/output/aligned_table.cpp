#include "rankfold/output/aligned_table.h"

#include <algorithm>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/public/number.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {

std::string AlignedTable::add(std::string_view bytes) {
  constexpr std::size_t lines_for_widths = 1000;
  // Control characters in a cell must not reach the terminal as commands.
  for (const char c : bytes)
    held_ += (c >= 0 && c < ' ' && c != '\t' && c != '\n') || c == 0x7f ? '?' : c;
  lines_ += static_cast<std::size_t>(std::ranges::count(bytes, '\n'));
  return lines_ > lines_for_widths || held_.size() > (1U << 20U) ? take_lines() : "";
}

std::string AlignedTable::finish() { return take_lines(); }

std::string AlignedTable::take_lines() {
  constexpr std::size_t widest = 60;
  const std::size_t end = held_.rfind('\n') + 1;
  const std::vector<std::string_view> lines = split(std::string_view(held_).substr(0, end), "\n");
  const bool has_header = columns_.empty();
  for (std::size_t number = 0; has_header && number < lines.size(); ++number) {
    const std::vector<std::string_view> cells = split(lines[number], "\t");
    columns_.resize(std::max({columns_.size(), cells.size(), std::size_t{1}}));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      columns_[i].width = std::clamp(count_characters(cells[i]), columns_[i].width, widest);
      columns_[i].has_only_numbers &= number == 0 || cells[i].empty() || is_number(cells[i]);
    }
  }
  std::string out;
  for (const std::string_view& line : lines) {
    append_line(line, out);
    if (!has_header || &line != lines.data()) continue;
    std::string rule;
    for (const AlignedColumn& column : columns_) rule += std::string(column.width, '-') + '\t';
    append_line(rule, out);
  }
  held_.erase(0, end);
  return out;
}

void AlignedTable::append_line(std::string_view line, std::string& out) const {
  for (auto column = columns_.begin(); column != columns_.end() && !line.empty(); ++column) {
    const std::string_view cell = take_until(line, "\t");
    const std::string padding(column->width - std::min(column->width, count_characters(cell)), ' ');
    out.append(column->has_only_numbers ? padding : "").append(cell);
    if (!line.empty()) out.append(column->has_only_numbers ? "" : padding).append("  ");
  }
  out += '\n';
}

}  // namespace rankfold::detail

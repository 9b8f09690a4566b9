// Splits a table's head in one dialect, and measures how well that fits.

#include "rankfold/formats/sniff/table_head.h"

#include <map>

#include "rankfold/formats/sniff/cell_kinds.h"

namespace rankfold::detail {

bool is_comment(std::string_view line, Comments comments) {
  while (line.starts_with(' ')) line.remove_prefix(1);
  if (comments == Comments::none || line.empty() || (line[0] != '#' && line[0] != '%'))
    return false;
  // A name may start with either: a hashtag, or a percent-encoded title.
  if (line.size() == 1 || line[1] == ' ' || line[1] == line[0]) return true;
  return line[0] == '#' && comments == Comments::with_any_hash;
}

std::optional<std::string_view> declared_fields(std::string_view line) {
  if (!line.starts_with("#Fields:") && !line.starts_with("#fields\t")) return std::nullopt;
  return trim(line.substr(8));
}

bool cut_by_rule(std::string_view line, std::string_view rule,
                 std::vector<std::string_view>& cells) {
  cells.clear();
  for (std::size_t start = rule.find('-'), end = 0; start != npos; start = rule.find('-', end)) {
    const auto part = [&](std::size_t from, std::size_t to) {
      return trim(line.substr(std::min(from, line.size()), to - from));
    };
    if (!part(end, start).empty()) return false;
    end = rule.find_first_not_of('-', start);
    cells.push_back(part(start, rule.find('-', end) == npos ? npos : end));
  }
  return true;
}

bool may_name(const NameIndex& header, const Field& field) {
  return all_digits(field.name) || header.find(field.name) || header.find_start_of(field.name);
}

Wanted::Wanted(const ShardReader& shard, const TableRequest& request, std::vector<Field> in_file)
    : format(request.format),
      shape(request.shape),
      fields(std::move(in_file)),
      only_counts_rows(request.only_counts_rows),
      awaits_fields(request.awaits_fields),
      has_chosen_shape(request.has_chosen_shape) {
  if (fields.empty()) fields.push_back({"1"});
  for (std::size_t i = 0, asked = fields.size(); i < asked; ++i) {
    if (fields[i].name.empty()) {
      if (shard.head().find("#Fields:") == npos)
        throw UsageError(shard.name() + " is a table; name its field with " + fields[i].option);
      fields[i].name = "date,time";
    }
    if (const auto parts = date_and_clock_in(fields[i])) {
      fields.push_back({parts->second, Field::Use::text, fields[i].option});
      fields[i].name = parts->first;
      joining.push_back(i);
    }
  }
  for (const Field& field : fields) {
    named |= !all_digits(field.name);
    const std::size_t number =
        all_digits(field.name) ? parse_exactly<std::uint32_t>(field.name).value_or(UINT32_MAX) : 1;
    widest = std::max(widest, number);
  }
}

TableHead::TableHead(const ShardReader& shard, Dialect tried, std::size_t from, Comments comments)
    : dialect(tried), start(from) {
  // The odd quoted cell tells the most, so where there may be one, more rows are needed.
  const bool quotes_matter = shard.head().find(tried.separator == '\t' ? "\"" : "\\\"") != npos;
  const std::size_t most = quotes_matter ? 5000 : 200;
  rows = head_rows(shard, tried, from, most);
  const std::size_t end = rows.empty() ? from : rows.back().end;
  const std::string_view rest = shard.head().substr(end);
  if (tried.quoting && rows.size() < most && shard.head_is_all() && rest.find('"') != npos &&
      head_rows(shard, tried, end, 1).empty())
    ++misfits;
  std::erase_if(rows, [&](const HeadRow& row) { return is_comment(row.raw, comments); });
  take_rule();
  std::map<std::size_t, std::size_t> rows_by_width;
  for (const HeadRow& row : rows) {
    stray_quotes += row.has_stray_quote ? 1 : 0;
    if (row.cells.size() < 2) continue;
    ++split_rows;
    if (const std::size_t count = ++rows_by_width[row.cells.size()]; count >= usual_rows) {
      usual_rows = count;
      width = row.cells.size();
    }
  }
  const auto first =
      std::ranges::find_if(rows, [&](const HeadRow& row) { return row.cells.size() == width; });
  if (width > 1) misfits += static_cast<std::size_t>(rows.end() - first) - usual_rows;
}

void TableHead::take_rule() {
  if (rows.size() < 2 || std::ranges::any_of(rows[0].cells, is_number_or_time)) return;
  const std::string_view line = rows[1].raw;
  const bool has_runs_for_names =
      rows[1].cells.size() == rows[0].cells.size() &&
      (rows[0].cells.size() > 1 || trim(line).size() >= rows[0].cells[0].size()) &&
      std::ranges::all_of(rows[1].cells, [](const std::string& cell) {
        return !cell.empty() && cell.find_first_not_of("- ") == npos;
      });
  if (!has_runs_for_names || line.find("---") == npos) return;
  rule = line;
  rows[0].end = rows[1].end;
  rows.erase(rows.begin() + 1);
  if (dialect.separator != Dialect::spaces) return;
  std::vector<std::string_view> cells;
  for (HeadRow& row : std::span(rows).subspan(1)) {
    if (cut_by_rule(row.raw, rule, cells)) row.cells.assign(cells.begin(), cells.end());
  }
}

std::optional<std::size_t> TableHead::row_naming(const std::vector<Field>& fields) const {
  std::optional<std::size_t> best;
  for (std::size_t at = 0; at < std::min(rows.size(), most_titles); ++at) {
    const auto is_here = [names = NameIndex(rows[at].cells)](const Field& field) {
      return may_name(names, field);
    };
    // A row of data may hold the name too, and is no better than a header that is one name short.
    const auto is_better = [&] {
      return rows[*best].filled() == 1 && rows[at].filled() >= std::max<std::size_t>(2, width) &&
             (rows[*best].cells.size() + 1 != width || at == *best + 1 ||
              rows[at - 1].filled() < width);
    };
    if (std::ranges::all_of(fields, std::cref(is_here)) && (!best || is_better())) best = at;
  }
  return best;
}

std::optional<std::size_t> TableHead::clock_column() const {
  for (std::size_t column = 0; column < 5 && !rows.empty(); ++column) {
    const auto has_one = [&](const HeadRow& row) {
      return column < row.cells.size() && has_clock(row.cells[column]);
    };
    if (2 * std::ranges::count_if(rows, has_one) >= std::ssize(rows)) return column;
  }
  return std::nullopt;
}

}  // namespace rankfold::detail

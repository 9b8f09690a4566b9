// Sniffs where a table starts, and whether its first row is a header, by comparing that row with
// the cells below it. Where the evidence is split, it refuses and names --header.

#include "rankfold/formats/sniff/find_header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "rankfold/formats/sniff/cell_kinds.h"
#include "rankfold/formats/table/show_names.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

bool is_year(std::string_view cell) {
  return cell.size() == 4 && all_digits(cell) && cell >= "1800" && cell <= "2100";
}

bool is_usual_name(std::string_view cell) {
  constexpr std::array names{"id", "name", "label", "source", "target", "from",
                             "to", "src",  "dst",   "node",   "vertex", "key"};
  return cell.size() < 7 && std::ranges::count(names, ascii_lower(cell)) > 0;
}

// "doc0042" and "doc7" have one shape.
std::string with_digits_alike(std::string_view cell) {
  std::string shape;
  for (const char c : cell) {
    if (!is_digit(c) || !shape.ends_with('0')) shape += is_digit(c) ? '0' : c;
  }
  return shape;
}

// As an address, a path or an id is.
bool is_unlike_a_name(const std::string& cell) {
  return cell.empty() || !is_letter(cell[0]) || cell.find_first_of("0123456789/@:") != npos;
}

class HeaderFinder {
 public:
  HeaderFinder(const ShardReader& shard, const Wanted& wanted, const TableHead& head)
      : shard_(shard), wanted_(wanted), head_(head) {
    if (!wanted.format.time_format.empty()) pattern_.emplace(wanted.format.time_format);
  }

  TableTop find() const {
    if (wanted_.named) return {named_header(), true};
    if (!head_.rule.empty() && wanted_.format.header != false) return {0, true};
    if (const auto row = row_with_usual_names()) return {*row, true};
    if (wanted_.format.header == false) return {0, false};
    if (const auto row = row_with_numbers_as_names()) return {*row, true};
    const bool is_log = head_.dialect.separator == Dialect::spaces && head_.clock_column();
    const std::size_t titles = is_log ? 0 : count_titles();
    if (wanted_.format.header == true) return {header_below(titles), true};
    if (is_log)
      return {0, std::ranges::none_of(head_.rows[0].raw, is_digit) && head_.rows.size() > 1};
    if (is_header(titles)) return {titles, true};
    if (titles > 0 && blank_row_before(titles)) return {titles, false};
    if (titles > 0 && head_.rows[titles - 1].cells.size() > 1 &&
        is_one_name_short(head_, titles - 1))
      return {titles - 1, true};
    if (titles > 0 && head_.fits() && is_typed(head_.rows[titles].cells[0])) return {titles, false};
    if (titles > 0 && is_header(0)) return {0, true};
    if (wanted_.shape == Shape::adjacency) return {0, false};
    if (is_name_above_others(is_unlike_a_name)) return {0, true};
    if (wanted_.awaits_fields) return {0, false};
    if (wanted_.only_counts_rows && is_name_above_others([&](const std::string& cell) {
          return is_unlike_a_name(cell) ||
                 is_upper(cell[0]) != is_upper(head_.rows[0].cells[0][0]) ||
                 std::ranges::count(head_.rows, cell,
                                    [](const HeadRow& row) { return row.cells[0]; }) > 1;
        }))
      refuse(head_.rows[0]);
    if (may_be_numbers_as_names(titles) || !(is_data(titles) || (titles > 0 && recurs(0))))
      refuse(head_.rows[titles]);
    return {0, false};
  }

 private:
  [[noreturn]] void refuse(const HeadRow& row) const {
    throw Error(fmt::format("{}: nothing tells whether its first row, {}, is a header; {}",
                            shard_.name(), excerpt(row.raw),
                            wanted_.shape == Shape::vertices
                                ? "give it a header that starts with id"
                                : "choose with --header or --no-header"));
  }

  // In a table of one column, as `filter --fields` writes: a name, above cells that all pass a
  // test.
  bool is_name_above_others(FunctionRef<bool(const std::string&)> is_other) const {
    const auto below = head_.below(0);
    const auto is_other_row = [&](const HeadRow& row) { return is_other(row.cells[0]); };
    return wanted_.shape == Shape::table && head_.width == 1 && below.size() > 1 &&
           !is_unlike_a_name(head_.rows[0].cells[0]) && !marks_missing(head_.rows[0].cells[0]) &&
           !recurs(0) && std::ranges::all_of(below, is_other_row);
  }

  // Where there is known to be one. A header that is one name short looks like a title.
  std::size_t header_below(std::size_t titles) const {
    const bool is_last_title =
        titles > 0 && is_one_name_short(head_, titles - 1) && !is_header(titles);
    return is_last_title ? titles - 1 : titles;
  }

  std::size_t named_header() const {
    if (wanted_.format.header == false)
      throw UsageError("with --no-header, give a field by its number");
    if (const auto found = head_.row_naming(wanted_.fields)) return *found;
    const HeadRow& header = head_.rows[header_below(count_titles())];
    const NameIndex names(header.cells);
    const auto missing = std::ranges::find_if(
        wanted_.fields, [&](const Field& field) { return !may_name(names, field); });
    if (missing == wanted_.fields.end())
      return static_cast<std::size_t>(&header - head_.rows.data());
    throw Error(fmt::format(
        "{} has no field {} for {}; its fields are {}{}", shard_.name(), excerpt(missing->name),
        missing->option, show_names(header.cells),
        is_utf8(header.raw) ? "" : ". It is not UTF-8: name its encoding with --encoding"));
  }

  std::optional<std::size_t> row_with_usual_names() const {
    const std::size_t titles = count_titles();
    for (std::size_t at = 0;
         at < std::min(head_.rows.size(), most_titles) && !is_typed(head_.rows[at].cells[0]);
         ++at) {
      const HeadRow& row = head_.rows[at];
      if (!has_usual_names(row, wanted_)) continue;
      // A count of the word "word" is no header.
      if (wanted_.format.header == false &&
          (at > 0 || std::ranges::any_of(row.cells, is_number_or_time)))
        break;
      if (at <= titles || is_text_above_values(at)) return at;
    }
    return std::nullopt;
  }

  // A field's number that is past the last column, such as 2020, can only be a name.
  std::optional<std::size_t> row_with_numbers_as_names() const {
    for (std::size_t at = 0; at < std::min(head_.rows.size(), count_titles() + 1); ++at) {
      const auto is_here = [&](const Field& field) {
        const std::size_t number = parse_exactly<std::uint32_t>(field.name).value_or(0);
        return (number == 0 || number > std::max(head_.width, head_.rows[at].cells.size())) &&
               field.usual_name.empty() && head_.rows[at].column_named(field.name) &&
               (number >= 1000 || !is_typed(head_.rows[at].cells[0]) || number == 0);
      };
      if (std::ranges::any_of(wanted_.fields, is_here) &&
          (head_.width > 2 || is_year(wanted_.fields[0].name)))
        return at;
    }
    return std::nullopt;
  }

  bool is_typed(const std::string& cell) const {
    return is_number_or_time(cell) || (pattern_ && pattern_->matches(cell));
  }

  // Rows at the top that hold a little text where the table has many cells.
  std::size_t count_titles() const {
    if (wanted_.shape == Shape::adjacency) return 0;
    if (head_.width == 1) return count_titles_of_one_column();
    const auto is_title = [&](const HeadRow& row) {
      const bool is_sparse = row.filled() == 1 || 2 * row.filled() < head_.width;
      const bool misfits = row.cells.size() != head_.width &&
                           (row.filled() < head_.width ||
                            (head_.dialect.separator == Dialect::spaces && head_.fits()));
      const bool heads_index = row.cells.size() == head_.width && row.cells[0].empty() &&
                               row.filled() + 1 == head_.width;
      return (is_sparse || misfits) && !heads_index && !head_.has_open_end &&
             !is_typed(row.cells[0]);
    };
    std::size_t count = 0;
    while (count + 1 < std::min(head_.rows.size(), most_titles) && is_title(head_.rows[count]))
      ++count;
    // Short rows of data are no titles.
    const auto is_like_data = [&](const HeadRow& row) {
      return row.cells.size() > 1 && head_.dialect.separator != Dialect::spaces &&
             is_typed(row.cells[1]) && is_typed(head_.rows.back().cells.back());
    };
    return count > 0 && is_like_data(head_.rows[0]) && !is_header(count) && !blank_row_before(count)
               ? 0
               : count;
  }

  std::size_t count_titles_of_one_column() const {  // only the numbers below tell
    const auto first = std::ranges::find_if(head_.rows, [&](const HeadRow& row) {
      return is_typed(row.cells[0]) || marks_missing(row.cells[0]);
    });
    const auto typed = static_cast<std::size_t>(first - head_.rows.begin());
    const bool has_titles =
        typed > 1 && typed < std::min(most_titles, head_.rows.size()) &&
        (wanted_.fields[0].use != Field::Use::text || blank_row_before(typed - 1));
    return has_titles ? typed - 1 : 0;
  }

  bool blank_row_before(std::size_t at) const {
    return shard_.head().data() + head_.rows[at - 1].end != head_.rows[at].raw.data();
  }

  bool is_header(std::size_t at) const {
    const HeadRow& row = head_.rows[at];
    if (is_text_above_values(at) || has_years_as_names(at)) return true;
    if (wanted_.shape == Shape::adjacency)
      return is_usual_name(row.cells[0]) && !recurs(at) && !head_.below(at).empty();
    if (row.cells.size() > 1 && row.cells[0].empty() && counts_rows(head_.below(at), 0))
      return true;
    if (std::ranges::any_of(
            row.cells, [&](const std::string& cell) { return is_typed(cell) && !is_year(cell); }) ||
        recurs(at))
      return false;
    return std::ranges::any_of(row.cells, is_usual_name) || repeats_as_header(at);
  }

  bool is_text_above_values(std::size_t at) const {
    const std::vector<std::string>& cells = head_.rows[at].cells;
    const auto needs_type = [&](std::size_t column) {
      return std::ranges::any_of(wanted_.fields, [&](const Field& field) {
        return field.use != Field::Use::text && field.name == std::to_string(column + 1);
      });
    };
    // Text beside a number is no header: it is a word with its count, a name in an edge, or a bad
    // cell.
    bool has_value = false;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const bool tells =
          cells.size() == 2 || needs_type(column) || (wanted_.shape != Shape::table && column < 2);
      has_value |=
          tells && is_typed(cells[column]) && !(is_year(cells[column]) && is_usual_name(cells[0]));
    }
    constexpr std::array errors{"inf", "-inf", "infinity", "#div/0!", "#value!", "#ref!"};
    const std::size_t columns =
        wanted_.shape == Shape::adjacency ? 1 : std::min<std::size_t>(cells.size(), 1000);
    for (std::size_t column = 0; column < columns && !has_value; ++column) {
      const std::string& cell = cells[column];
      if (cell.empty() || is_typed(cell) || marks_missing(cell) ||
          std::ranges::count(errors, ascii_lower(cell)) > 0)
        continue;
      std::size_t filled = 0;
      std::size_t typed = 0;
      for (const HeadRow& below : head_.below(at)) {
        if (column >= below.cells.size() || below.cells[column].empty() ||
            marks_missing(below.cells[column]) || below.cells == cells)
          continue;
        ++filled;
        typed += is_typed(below.cells[column]) ? 1U : 0U;
        if (filled > typed + 100) break;
      }
      // Where the job needs numbers, a few bad cells below must not turn the header into one more.
      if (needs_type(column) ? 2 * typed >= filled : typed > 0 && 20 * typed >= 19 * filled)
        return true;
    }
    return false;
  }

  // Numbers are names, such as years, if two or more ascend evenly above columns of other values.
  bool has_years_as_names(std::size_t at) const {
    const std::vector<std::string>& cells = head_.rows[at].cells;
    const auto first =
        std::ranges::find_if(cells, [&](const std::string& cell) { return is_typed(cell); });
    const std::span years(first, cells.end());
    if (wanted_.shape != Shape::table || years.size() < 2 || !std::ranges::all_of(years, is_year) ||
        head_.below(at).empty())
      return false;
    const int step = std::stoi(years[1]) - std::stoi(years[0]);
    for (std::size_t i = 1; i < years.size(); ++i) {
      if (step == 0 || std::abs(step) > 10 || std::stoi(years[i]) - std::stoi(years[i - 1]) != step)
        return false;
    }
    return std::ranges::none_of(head_.below(at), [&](const HeadRow& row) {
      return row.cells != cells && row.cells.size() > 1 && is_year(row.cells.back()) &&
             is_year(row.cells.end()[-2]);
    });
  }

  // One year above smaller numbers, or pandas's 0,1,2 above fractions.
  bool may_be_numbers_as_names(std::size_t at) const {
    const std::vector<std::string>& cells = head_.rows[at].cells;
    const auto below = head_.below(at);
    if (wanted_.shape != Shape::table || below.empty()) return false;
    bool counts_columns = cells.size() > 2 && below[0].cells.size() == cells.size();
    for (std::size_t i = 0; i < cells.size() && counts_columns; ++i)
      counts_columns = cells[i] == std::to_string(i) && !all_digits(below[0].cells[i]);
    const auto is_far_from_years = [](const HeadRow& row) {
      const auto number = parse_number(row.cells.back(), false);
      return !number || number->real < 500 || number->real > 8000;
    };
    return counts_columns || (cells.size() > 1 && is_year(cells.back()) &&
                              std::ranges::count_if(cells, is_number_or_time) == 1 &&
                              head_.dialect.separator != '\t' && !recurs(at) &&
                              std::ranges::all_of(below, is_far_from_years));
  }

  // Whether one of its values is in another row too.
  bool recurs(std::size_t at) const {
    const std::vector<std::string>& cells = head_.rows[at].cells;
    const std::set<std::string_view> values(cells.begin(), cells.end());
    const auto is_in = [&](const HeadRow& row) {
      return (row.cells != cells || cells.size() == 1) &&
             std::ranges::any_of(row.cells, [&](const std::string& cell) {
               return !cell.empty() && values.contains(cell);
             });
    };
    if (std::ranges::any_of(head_.below(at), is_in)) return true;
    // A vertex may come again only much later.
    const std::size_t sampled = head_.rows.back().end;
    return wanted_.shape == Shape::edges && sampled < shard_.head().size() &&
           std::ranges::any_of(head_rows(shard_, head_.dialect, sampled, SIZE_MAX), is_in);
  }

  // A first row that comes again is a header, as in concatenated files. That tells nothing if other
  // rows repeat too.
  bool repeats_as_header(std::size_t at) const {
    const HeadRow& top = head_.rows[at];
    const auto below = head_.below(at);
    if (top.cells.size() < 2 || below.size() < 3 || below.front().cells == top.cells ||
        below.back().cells == top.cells)
      return false;
    std::set<std::string_view> others;
    bool repeats = false;
    for (const HeadRow& row : below) {
      repeats |= row.cells == top.cells;
      if (row.cells != top.cells && !others.insert(row.raw).second) return false;
    }
    return repeats;
  }

  bool is_data(std::size_t at) const {
    constexpr std::size_t longest_name = 100;
    const std::vector<std::string>& cells = head_.rows[at].cells;
    const auto below = head_.below(at);
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string& cell = cells[column];
      if (is_typed(cell) || marks_missing(cell) || cell.size() > longest_name ||
          cell.find("://") != npos || cell.starts_with('{'))
        return true;
      const bool has_twin = !below.empty() && column < below[0].cells.size() &&
                            with_digits_alike(below[0].cells[column]) == with_digits_alike(cell);
      if (has_twin && !cell.empty()) return true;
    }
    // No header has a name twice.
    const std::set<std::string_view> different(cells.begin(), cells.end());
    return cells.size() == 1 || (cells.size() == 2 && different.size() == 1) || recurs(at);
  }

  const ShardReader& shard_;
  const Wanted& wanted_;
  const TableHead& head_;
  std::optional<TimePattern> pattern_;
};

}  // namespace

TableTop find_header(const ShardReader& shard, const Wanted& wanted, const TableHead& head) {
  return HeaderFinder(shard, wanted, head).find();
}

std::optional<std::size_t> usual_column(const HeadRow& row, const Field& field) {
  for (const std::string_view name : split(field.usual_name, "|")) {
    if (const auto column = row.column_named(name)) return column;
  }
  return std::nullopt;
}

bool has_usual_names(const HeadRow& row, const Wanted& wanted) {
  return std::ranges::all_of(
      fields_with_usual_names(wanted.fields, wanted.shape),
      [&](const Field& field) { return usual_column(row, field).has_value(); });
}

bool counts_rows(std::span<const HeadRow> rows, std::size_t column) {
  std::size_t next =
      !rows.empty() && column < rows[0].cells.size() && rows[0].cells[column] == "0" ? 0 : 1;
  for (const HeadRow& row : rows) {
    if (column >= row.cells.size() || row.cells[column] != std::to_string(next)) return false;
    ++next;
  }
  return !rows.empty();
}

bool is_one_name_short(const TableHead& head, std::size_t header) {
  const HeadRow& top = head.rows[header];
  const auto rows = head.below(header);
  std::set<std::string_view> row_names;
  bool fills_last = false;  // or the rows only end in a separator
  for (const HeadRow& row : rows) {
    if (row.cells == top.cells) break;
    if (row.cells.size() != top.cells.size() + 1 || !row_names.insert(row.cells[0]).second)
      return false;
    fills_last |= !row.cells.back().empty();
  }
  if (!fills_last || is_number_or_time(top.cells[0])) return false;
  // A stray comma or a message of two words looks the same, so there it takes more.
  const bool is_sure = top.raw.starts_with('"') || counts_rows(rows.first(row_names.size()), 0);
  return head.dialect.separator == '\t' ||
         (is_sure && (rows.size() > 1 || rows[0].raw.starts_with('"'))) ||
         (rows.size() > 2 && head.dialect.separator != Dialect::spaces);
}

}  // namespace rankfold::detail

#include "rankfold/formats/table/table_layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/formats/table/parse_time.h"
#include "rankfold/formats/table/table_head.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

bool marks_missing(const std::string& cell) {
  constexpr std::array marks{"na", "n/a", "nan",  "null",    "inf",     "-inf", "infinity",
                             "-",  "\\n", "#n/a", "#div/0!", "#value!", "#ref!"};
  return std::ranges::count(marks, ascii_lower(cell)) > 0;
}

class Inspector {
 public:
  Inspector(const Piece& piece, const TableFormat& format, const std::vector<Field>& fields)
      : piece_(piece), format_(format), fields_(fields), named_(any_named(fields)) {}

  TableLayout inspect(const TableHead& head) const {
    TableLayout layout{
        .dialect = head.dialect, .data_start = head.start, .columns = {}, .notes = {}};
    if (head.comments > 0)
      layout.notes.push_back(show_count(head.comments, "leading comment line") + " skipped");
    const std::vector<HeadRow>& rows = head.rows;
    if (rows.empty() && (piece_.head_is_all() || !named_)) {
      for (const Field& field : fields_)
        layout.columns.push_back(parse_exactly<std::size_t>(field.name).value_or(1) - 1);
      layout.fewest_cells = fewest_columns(fields_);
      return layout;
    }
    const auto [first, is_header] = named_ ? std::pair(named_header(head), true) : find_start(head);
    if (first > 0 || is_header) layout.data_start = rows[is_header ? first : first - 1].end;
    if (first > 0)
      layout.notes.push_back(
          fmt::format("{} skipped, from {}", show_count(first, "title row"), excerpt(rows[0].raw)));
    if (!named_)
      layout.notes.push_back(
          fmt::format("the first row was read as {}", is_header ? "a header" : "data"));

    const HeadRow& top = rows[first];
    const bool usual_names =
        is_header && std::ranges::all_of(fields_, [&](const Field& field) {
          return !field.usual_name.empty() && top.column_named(field.usual_name);
        });
    for (const Field& field : fields_)
      layout.columns.push_back(
          column_of(field, usual_names, top, is_header ? top.cells.size() : head.width));
    layout.by_name = named_ || usual_names;
    layout.fewest_cells = std::ranges::max(layout.columns) + 1;
    if (head.dialect.separator != '\t') {
      layout.most_cells = top.cells.size();
      std::size_t named_columns = top.cells.size();
      while (is_header && top.cells[named_columns - 1].empty()) --named_columns;
      layout.fewest_cells = std::max(layout.fewest_cells, named_columns);
    }
    return layout;
  }

 private:
  std::size_t named_header(const TableHead& head) const {
    if (format_.header == false) throw UsageError("with --no-header, give a field by its number");
    if (const auto found = head.row_naming(fields_)) return *found;
    if (head.rows.empty())
      throw Error(piece_.name() + ":1: no header ends within the first " +
                  show_size(Piece::head_bytes));
    const HeadRow& header = head.rows[count_titles(head)];
    const auto missing = std::ranges::find_if(fields_, [&](const Field& field) {
      return !all_digits(field.name) && !header.column_named(field.name);
    });
    std::vector<std::string> names(std::min<std::size_t>(header.cells.size(), 200));
    std::transform(header.cells.begin(), header.cells.begin() + std::ssize(names), names.begin(),
                   excerpt);
    const bool foreign = !is_utf8(header.raw) || header.raw.find('\0') != npos;
    throw Error(fmt::format("{} has no field {} for {}; its fields are {}{}", piece_.name(),
                            excerpt(missing->name), missing->option, fmt::join(names, ", "),
                            foreign ? ". It is not UTF-8: name its encoding with --encoding" : ""));
  }

  bool is_typed(const std::string& cell) const {
    return is_number(cell) || parse_time(cell, false) || parse_time(cell, true) ||
           (!format_.time_format.empty() && parse_time(cell, format_.time_format));
  }

  // Rows at the top that hold a little text where the table has many cells.
  std::size_t count_titles(const TableHead& head) const {
    const auto is_title = [&](const HeadRow& row) {
      const bool sparse = row.filled() == 1 ||
                          (row.filled() < head.width && row.cells.size() != head.width) ||
                          2 * row.filled() < head.width;
      return head.width > 1 && sparse && !is_typed(row.cells[0]);
    };
    std::size_t count = 0;
    while (count + 1 < std::min(head.rows.size(), most_titles) && is_title(head.rows[count]))
      ++count;
    return count;
  }

  bool is_header(const TableHead& head, std::size_t at) const {
    const std::vector<std::string>& cells = head.rows[at].cells;
    const auto needs_type = [&](std::size_t column) {
      return std::ranges::any_of(fields_, [&](const Field& field) {
        return field.use != Field::Use::text && field.name == std::to_string(column + 1);
      });
    };
    std::size_t wanted_and_typed = 0;
    for (std::size_t column = 0; column < cells.size(); ++column)
      wanted_and_typed += needs_type(column) && is_typed(cells[column]) ? 1U : 0U;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (cells[column].empty() || is_typed(cells[column]) || marks_missing(cells[column]))
        continue;
      if (needs_type(column) && wanted_and_typed > 0) continue;  // a bad cell beside a good one
      std::size_t filled = 0;
      std::size_t typed = 0;
      for (const HeadRow& below : std::span(head.rows).subspan(at + 1)) {
        if (column >= below.cells.size() || below.cells[column].empty()) continue;
        ++filled;
        typed += is_typed(below.cells[column]) ? 1U : 0U;
      }
      // Where the job needs numbers, a few bad cells below must not turn the header into one more.
      if (needs_type(column) ? 2 * typed >= filled : typed > 0 && 20 * typed >= 19 * filled)
        return true;
    }
    return false;
  }

  bool blank_row_before(const TableHead& head, std::size_t at) const {
    return piece_.head().data() + (head.rows[at - 1].end - piece_.origin()) !=
           head.rows[at].raw.data();
  }

  // The first row below the titles, and whether it is a header.
  std::pair<std::size_t, bool> find_start(const TableHead& head) const {
    if (format_.header == false) return {0, false};
    std::size_t titles = count_titles(head);
    if (head.width == 1) {  // in a single column, only the numbers below tell
      const auto typed = static_cast<std::size_t>(
          std::ranges::find_if(head.rows,
                               [&](const HeadRow& row) { return is_typed(row.cells[0]); }) -
          head.rows.begin());
      if (typed > 1 && typed < std::min(most_titles, head.rows.size()) &&
          (fields_[0].use != Field::Use::text || blank_row_before(head, typed - 1)))
        titles = typed - 1;
    }
    if (format_.header == true || is_header(head, titles)) return {titles, true};
    if (titles > 0 && blank_row_before(head, titles)) return {titles, false};
    return {0, titles > 0 && is_header(head, 0)};
  }

  std::size_t column_of(const Field& field, bool usual_names, const HeadRow& top,
                        std::size_t width) const {
    if (usual_names) return *top.column_named(field.usual_name);
    if (const auto number = parse_exactly<std::size_t>(field.name)) {
      if (*number <= std::max(width, top.cells.size()) || top.raw.find('\t') != npos)
        return *number - 1;
      throw Error(fmt::format("{} has no field {} for {}; it has {}: {}", piece_.name(), *number,
                              field.option, show_count(top.cells.size(), "field"),
                              excerpt(top.raw)));
    }
    const std::size_t column = *top.column_named(field.name);
    if (std::ranges::count(top.cells, top.cells[column]) > 1) {
      throw Error(fmt::format("{} has several fields named {}; give {} a number", piece_.name(),
                              excerpt(field.name), field.option));
    }
    return column;
  }

  const Piece& piece_;
  const TableFormat& format_;
  const std::vector<Field>& fields_;
  bool named_;
};

}  // namespace

TableLayout inspect_table(const Piece& piece, const TableFormat& format,
                          const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    if (field.name.empty())
      throw UsageError(piece.name() + " is a table; name its field with " + field.option);
    if (all_digits(field.name) && parse_exactly<std::uint32_t>(field.name).value_or(0) == 0)
      throw UsageError(field.option + ": fields are numbered from 1");
  }
  return Inspector(piece, format, fields).inspect(read_table_head(piece, format, fields));
}

}  // namespace rankfold::detail

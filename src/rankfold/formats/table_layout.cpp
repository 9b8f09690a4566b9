#include "rankfold/formats/table_layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "rankfold/base/strings.h"
#include "rankfold/formats/time.h"
#include "rankfold/text/scan.h"
#include "rankfold/text/unicode.h"

namespace rankfold {
namespace {

constexpr std::size_t most_titles = 30;

std::optional<std::size_t> column_named(const HeadRow& row, const std::string& name) {
  auto found = std::ranges::find(row.cells, name);
  if (found == row.cells.end()) {
    found = std::ranges::find(row.cells, fold_case(trim(name)),
                              [](const std::string& cell) { return fold_case(trim(cell)); });
  }
  return found == row.cells.end()
             ? std::nullopt
             : std::optional(static_cast<std::size_t>(found - row.cells.begin()));
}

bool marks_missing(const std::string& cell) {
  constexpr std::array marks{"na", "n/a", "nan",  "null",    "inf",     "-inf", "infinity",
                             "-",  "\\n", "#n/a", "#div/0!", "#value!", "#ref!"};
  return std::ranges::count(marks, ascii_lower(cell)) > 0;
}

// The head, read in one dialect.
struct Reading {
  Reading(const Piece& piece, Dialect tried, std::uint64_t start)
      : dialect(tried), rows(head_rows(piece, tried, start, rows_inspected)) {
    std::map<std::size_t, std::size_t> rows_by_width;
    for (const HeadRow& row : rows) {
      if (row.cells.size() < 2) continue;
      ++split_rows;
      if (const std::size_t count = ++rows_by_width[row.cells.size()]; count >= usual_rows) {
        usual_rows = count;
        width = row.cells.size();
      }
    }
  }

  // Of rows with all the names, one as wide as the table wins: a title may repeat a name.
  std::optional<std::size_t> row_naming(const std::vector<Field>& fields) const {
    std::optional<std::size_t> best;
    for (std::size_t at = 0; at < std::min(rows.size(), most_titles); ++at) {
      const auto is_here = [&](const Field& field) {
        return all_digits(field.name) || column_named(rows[at], field.name);
      };
      if (std::ranges::all_of(fields, is_here) &&
          (!best ||
           (rows[*best].filled() == 1 && rows[at].filled() >= std::max<std::size_t>(2, width))))
        best = at;
    }
    return best;
  }

  Dialect dialect;
  std::vector<HeadRow> rows;
  std::size_t width = 1;       // the commonest among the rows that it splits
  std::size_t usual_rows = 0;  // of that width
  std::size_t split_rows = 0;
};

class Inspector {
 public:
  Inspector(const Piece& piece, const TableFormat& format, const std::vector<Field>& fields)
      : piece_(piece), format_(format), fields_(fields), start_(piece.origin()) {
    for (const Field& field : fields) {
      const auto number = parse_exactly<std::uint32_t>(field.name);
      if (field.name.empty())
        throw UsageError(piece.name() + " is a table; name its field with " + field.option);
      if (all_digits(field.name) && number.value_or(0) == 0)
        throw UsageError(field.option + ": fields are numbered from 1");
      named_ |= !number;
      widest_ = std::max<std::size_t>(widest_, number.value_or(1));
    }
  }

  TableLayout inspect() {
    const char declared = declared_separator(piece_, start_);
    const char given = format_.separator != 0
                           ? format_.separator
                           : (format_.kind == TableFormat::Kind::tsv ? '\t' : declared);
    const std::size_t comments = named_ ? 0 : skip_comments();
    const Reading reading = given != 0 ? read_at(given) : choose_reading();
    TableLayout layout{
        .dialect = reading.dialect, .data_start = start_, .columns = {}, .notes = {}};
    if (comments > 0)
      layout.notes.push_back(show_count(comments, "leading comment line") + " skipped");
    const std::vector<HeadRow>& rows = reading.rows;
    if (rows.empty() && (piece_.head_is_all() || !named_)) {
      for (const Field& field : fields_)
        layout.columns.push_back(parse_exactly<std::size_t>(field.name).value_or(1) - 1);
      layout.fewest_cells = widest_;
      return layout;
    }
    const auto [first, is_header] =
        named_ ? std::pair(named_header(reading), true) : find_start(reading);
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
          return !field.usual_name.empty() && column_named(top, field.usual_name);
        });
    for (const Field& field : fields_)
      layout.columns.push_back(
          column_of(field, usual_names, top, is_header ? top.cells.size() : reading.width));
    layout.by_name = named_ || usual_names;
    layout.fewest_cells = std::ranges::max(layout.columns) + 1;
    if (reading.dialect.separator != '\t') {
      layout.most_cells = top.cells.size();
      std::size_t named_columns = top.cells.size();
      while (is_header && top.cells[named_columns - 1].empty()) --named_columns;
      layout.fewest_cells = std::max(layout.fewest_cells, named_columns);
    }
    return layout;
  }

 private:
  Reading read_at(char separator) const {
    const bool quoting = separator != Dialect::blanks &&
                         (separator != '\t' || format_.kind == TableFormat::Kind::csv);
    Reading reading(piece_, {separator, quoting}, start_);
    const bool unquote = separator == '\t' && format_.kind == TableFormat::Kind::recognized &&
                         quotes_all_text(reading);
    return unquote ? Reading(piece_, {separator, true}, start_) : reading;
  }

  // As R and spreadsheets may write a tab-separated file, from its first row on.
  static bool quotes_all_text(const Reading& reading) {
    const auto is_quoted = [](const std::string& cell) {
      return cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
    };
    return reading.width > 1 && std::ranges::all_of(reading.rows[0].cells, is_quoted) &&
           std::ranges::all_of(reading.rows, [&](const HeadRow& row) {
             return std::ranges::all_of(row.cells, [&](const std::string& cell) {
               return cell.empty() || is_quoted(cell) || is_number(cell);
             });
           });
  }

  std::size_t skip_comments() {
    if (format_.header == false) return 0;
    std::size_t count = 0;
    for (const HeadRow& row : head_rows(piece_, {Dialect::none, false}, start_, rows_inspected)) {
      // "# of items,price" is a header, and "#" before a tab is a value.
      const bool comment =
          row.raw == "#" || (row.raw.starts_with("# ") && !row.raw.starts_with("# of "));
      if (!comment) break;
      start_ = row.end;
      ++count;
    }
    return count;
  }

  Reading read_as_one_column() const { return {piece_, {Dialect::none, true}, start_}; }

  Reading choose_reading() const {
    std::vector<Reading> candidates;
    for (const char separator : {'\t', ';', '|', ','}) {
      Reading reading = read_at(separator);
      // Titles may outnumber the rows of a small table.
      const bool splits = 2 * reading.split_rows > reading.rows.size() ||
                          (reading.split_rows > 0 && reading.rows.back().cells.size() > 1 &&
                           (named_ || widest_ > 1 || reading.split_rows > 1));
      const auto header = named_ ? reading.row_naming(fields_) : std::nullopt;
      if (named_ ? header && reading.rows[*header].cells.size() > 1 : splits)
        candidates.push_back(std::move(reading));
    }
    if (candidates.empty()) return without_separator();
    if (candidates[0].dialect.separator == '\t' &&
        2 * candidates[0].split_rows > candidates[0].rows.size())
      return candidates[0];
    std::ranges::stable_sort(candidates, std::greater{}, &Reading::usual_rows);
    if (!named_ && candidates.size() > 1 && candidates[1].usual_rows == candidates[0].usual_rows &&
        !commas_are_text(candidates[0])) {
      throw Error(fmt::format(
          "{}: both {} and {} could separate its fields; choose with --separator", piece_.name(),
          candidates[0].dialect.separator, candidates[1].dialect.separator));
    }
    return candidates[0].dialect.separator == ',' && !named_ && widest_ == 1
               ? unless_one_column(candidates[0])
               : candidates[0];
  }

  Reading without_separator() const {
    Reading single = read_as_one_column();
    if (named_ ? single.row_naming(fields_).has_value() : widest_ == 1) return single;
    Reading blanks = read_at(Dialect::blanks);
    const bool splits = blanks.usual_rows == blanks.rows.size() && blanks.width >= widest_;
    if (splits && (!named_ || blanks.row_naming(fields_))) return blanks;
    for (const char separator : {'\t', ';', '|', ','}) {  // for the list of fields in the error
      Reading reading = read_at(separator);
      if (reading.usual_rows > single.usual_rows) single = std::move(reading);
    }
    return single;
  }

  // As in 1,5 or "Smith, Jo".
  static bool commas_are_text(const Reading& reading) {
    return std::ranges::all_of(reading.rows, [](const HeadRow& row) {
      return std::ranges::all_of(row.cells, [](const std::string& cell) {
        const std::size_t comma = cell.find(',');
        return comma == npos || cell[comma + 1] == ' ' || is_number(cell);
      });
    });
  }

  // A column of numbers with commas in them looks like two.
  Reading unless_one_column(const Reading& split) const {
    Reading single = read_as_one_column();
    const bool headed = split.rows[0].cells.size() == 1 && !is_number(split.rows[0].cells[0]);
    const std::span data(single.rows.begin() + (headed ? 1 : 0), single.rows.end());
    const auto reads_with = [&](bool comma) {
      return std::ranges::all_of(
          data, [&](const HeadRow& row) { return parse_number(row.cells[0], comma).has_value(); });
    };
    if (format_.decimal != Convention::any)
      return reads_with(format_.decimal == Convention::second) ? single : split;
    if (fields_[0].use != Field::Use::number || !(reads_with(true) || reads_with(false)))
      return split;
    if (headed || split.usual_rows < data.size()) return single;
    throw Error(
        fmt::format("{}: {} may be one number or two fields; choose with --decimal comma, "
                    "--decimal point or --separator ,",
                    piece_.name(), excerpt(data[0].raw)));
  }

  std::size_t named_header(const Reading& reading) const {
    if (format_.header == false) throw UsageError("with --no-header, give a field by its number");
    if (const auto found = reading.row_naming(fields_)) return *found;
    if (reading.rows.empty())
      throw Error(piece_.name() + ":1: no header ends within the first " +
                  show_size(Piece::head_bytes));
    const HeadRow& header = reading.rows[count_titles(reading)];
    const auto missing = std::ranges::find_if(fields_, [&](const Field& field) {
      return !all_digits(field.name) && !column_named(header, field.name);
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
  std::size_t count_titles(const Reading& reading) const {
    const auto is_title = [&](const HeadRow& row) {
      const bool sparse = row.filled() == 1 ||
                          (row.filled() < reading.width && row.cells.size() != reading.width) ||
                          2 * row.filled() < reading.width;
      return reading.width > 1 && sparse && !is_typed(row.cells[0]);
    };
    std::size_t count = 0;
    while (count + 1 < std::min(reading.rows.size(), most_titles) && is_title(reading.rows[count]))
      ++count;
    return count;
  }

  bool is_header(const Reading& reading, std::size_t at) const {
    const std::vector<std::string>& cells = reading.rows[at].cells;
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
      for (const HeadRow& below : std::span(reading.rows).subspan(at + 1)) {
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

  bool blank_row_before(const Reading& reading, std::size_t at) const {
    return piece_.head().data() + (reading.rows[at - 1].end - piece_.origin()) !=
           reading.rows[at].raw.data();
  }

  // The first row below the titles, and whether it is a header.
  std::pair<std::size_t, bool> find_start(const Reading& reading) const {
    if (format_.header == false) return {0, false};
    std::size_t titles = count_titles(reading);
    if (reading.width == 1) {  // in a single column, only the numbers below tell
      const auto typed = static_cast<std::size_t>(
          std::ranges::find_if(reading.rows,
                               [&](const HeadRow& row) { return is_typed(row.cells[0]); }) -
          reading.rows.begin());
      if (typed > 1 && typed < std::min(most_titles, reading.rows.size()) &&
          (fields_[0].use != Field::Use::text || blank_row_before(reading, typed - 1)))
        titles = typed - 1;
    }
    if (format_.header == true || is_header(reading, titles)) return {titles, true};
    if (titles > 0 && blank_row_before(reading, titles)) return {titles, false};
    return {0, titles > 0 && is_header(reading, 0)};
  }

  std::size_t column_of(const Field& field, bool usual_names, const HeadRow& top,
                        std::size_t width) const {
    if (usual_names) return *column_named(top, field.usual_name);
    if (const auto number = parse_exactly<std::size_t>(field.name)) {
      if (*number <= std::max(width, top.cells.size()) || top.raw.find('\t') != npos)
        return *number - 1;
      throw Error(fmt::format("{} has no field {} for {}; it has {}: {}", piece_.name(), *number,
                              field.option, show_count(top.cells.size(), "field"),
                              excerpt(top.raw)));
    }
    const std::size_t column = *column_named(top, field.name);
    if (std::ranges::count(top.cells, top.cells[column]) > 1) {
      throw Error(fmt::format("{} has several fields named {}; give {} a number", piece_.name(),
                              excerpt(field.name), field.option));
    }
    return column;
  }

  const Piece& piece_;
  const TableFormat& format_;
  const std::vector<Field>& fields_;
  std::uint64_t start_;
  bool named_ = false;
  std::size_t widest_ = 1;
};

}  // namespace

TableLayout inspect_table(const Piece& piece, const TableFormat& format,
                          const std::vector<Field>& fields) {
  return Inspector(piece, format, fields).inspect();
}

}  // namespace rankfold

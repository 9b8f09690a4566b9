#include "rankfold/formats/table/table_head.h"

#include <fmt/format.h>

#include <map>

namespace rankfold::detail {
namespace {

class HeadReader {
 public:
  HeadReader(const Piece& piece, const TableFormat& format, const std::vector<Field>& fields)
      : piece_(piece), format_(format), fields_(fields) {}

  TableHead read() {
    const char declared = declared_separator(piece_, start_);
    const char given = format_.separator != 0
                           ? format_.separator
                           : (format_.kind == TableFormat::Kind::tsv ? '\t' : declared);
    const std::size_t comments = named_ ? 0 : skip_comments();
    TableHead head = given != 0 ? read_at(given) : choose();
    head.comments = comments;
    return head;
  }

 private:
  TableHead read_at(char separator) const {
    const bool quoting = separator != Dialect::blanks &&
                         (separator != '\t' || format_.kind == TableFormat::Kind::csv);
    TableHead head(piece_, {separator, quoting}, start_);
    const bool unquote = separator == '\t' && format_.kind == TableFormat::Kind::recognized &&
                         head.width > 1 && quotes_its_text(head.rows);
    return unquote ? TableHead(piece_, {separator, true}, start_) : head;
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

  TableHead read_as_one_column() const { return {piece_, {Dialect::none, true}, start_}; }

  TableHead choose() const {
    std::vector<TableHead> candidates;
    for (const char separator : {'\t', ';', '|', ','}) {
      TableHead head = read_at(separator);
      // Titles may outnumber the rows of a small table.
      const bool splits = 2 * head.split_rows > head.rows.size() ||
                          (head.split_rows > 0 && head.rows.back().cells.size() > 1 &&
                           (named_ || widest_ > 1 || head.split_rows > 1));
      const auto header = named_ ? head.row_naming(fields_) : std::nullopt;
      if (named_ ? header && head.rows[*header].cells.size() > 1 : splits)
        candidates.push_back(std::move(head));
    }
    if (candidates.empty()) return without_separator();
    if (candidates[0].dialect.separator == '\t' &&
        2 * candidates[0].split_rows > candidates[0].rows.size())
      return candidates[0];
    std::ranges::stable_sort(candidates, std::greater{}, &TableHead::usual_rows);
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

  TableHead without_separator() const {
    TableHead single = read_as_one_column();
    if (named_ ? single.row_naming(fields_).has_value() : widest_ == 1) return single;
    TableHead blanks = read_at(Dialect::blanks);
    const bool splits = blanks.usual_rows == blanks.rows.size() && blanks.width >= widest_;
    if (splits && (!named_ || blanks.row_naming(fields_))) return blanks;
    for (const char separator : {'\t', ';', '|', ','}) {  // for the list of fields in the error
      TableHead head = read_at(separator);
      if (head.usual_rows > single.usual_rows) single = std::move(head);
    }
    return single;
  }

  // As in 1,5 or "Smith, Jo".
  static bool commas_are_text(const TableHead& head) {
    return std::ranges::all_of(head.rows, [](const HeadRow& row) {
      return std::ranges::all_of(row.cells, [](const std::string& cell) {
        const std::size_t comma = cell.find(',');
        return comma == npos || cell[comma + 1] == ' ' || is_number(cell);
      });
    });
  }

  // A column of numbers with commas in them looks like two.
  TableHead unless_one_column(const TableHead& split) const {
    TableHead single = read_as_one_column();
    const bool headed = split.rows[0].cells.size() == 1 && !is_number(split.rows[0].cells[0]);
    const std::span data(single.rows.begin() + (headed ? 1 : 0), single.rows.end());
    const auto reads_with = [&](bool comma) {
      return std::ranges::all_of(
          data, [&](const HeadRow& row) { return parse_number(row.cells[0], comma).has_value(); });
    };
    if (format_.decimal != DecimalMark::any)
      return reads_with(format_.decimal == DecimalMark::comma) ? single : split;
    if (fields_[0].use != Field::Use::number || !(reads_with(true) || reads_with(false)))
      return split;
    if (headed || split.usual_rows < data.size()) return single;
    throw Error(
        fmt::format("{}: {} may be one number or two fields; choose with --decimal comma, "
                    "--decimal point or --separator ,",
                    piece_.name(), excerpt(data[0].raw)));
  }

  const Piece& piece_;
  const TableFormat& format_;
  const std::vector<Field>& fields_;
  std::uint64_t start_ = piece_.origin();
  bool named_ = any_named(fields_);
  std::size_t widest_ = fewest_columns(fields_);
};

}  // namespace

TableHead::TableHead(const Piece& piece, Dialect tried, std::uint64_t from)
    : dialect(tried), start(from), rows(head_rows(piece, tried, from, rows_inspected)) {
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

std::optional<std::size_t> TableHead::row_naming(const std::vector<Field>& fields) const {
  std::optional<std::size_t> best;
  for (std::size_t at = 0; at < std::min(rows.size(), most_titles); ++at) {
    const auto is_here = [&](const Field& field) {
      return all_digits(field.name) || rows[at].column_named(field.name);
    };
    if (std::ranges::all_of(fields, is_here) &&
        (!best ||
         (rows[*best].filled() == 1 && rows[at].filled() >= std::max<std::size_t>(2, width))))
      best = at;
  }
  return best;
}

TableHead read_table_head(const Piece& piece, const TableFormat& format,
                          const std::vector<Field>& fields) {
  return HeadReader(piece, format, fields).read();
}

}  // namespace rankfold::detail

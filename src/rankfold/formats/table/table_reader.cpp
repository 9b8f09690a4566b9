#include "rankfold/formats/table/table_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/lines.h"
#include "rankfold/formats/table/access_log.h"
#include "rankfold/formats/table/cell_reader.h"
#include "rankfold/formats/table/json.h"

namespace rankfold {
namespace {

// Ends a scan early.
struct Decided {};

CellReader cell_reader_for(Piece& piece, const TableFormat& format,
                           const std::vector<Field>& fields) {
  return {format, [&](Field::Use use, FunctionRef<bool(std::string_view)> decides) {
            return piece.owner().reread(piece.name(), [&](Piece& whole) {
              try {
                TableReader(format, fields, true).read(whole, {}, [&](const Row& row) {
                  for (std::size_t field = 0; field < fields.size(); ++field) {
                    if (fields[field].use == use && decides(row.text(field))) throw Decided{};
                  }
                });
              } catch (const Decided&) {
                return;
              }
            });
          }};
}

}  // namespace

Number Row::number(std::size_t field) const { return reader_->number(text(field)); }
Time Row::time(std::size_t field) const { return reader_->time(text(field)); }

TableReader::TableReader(TableFormat format, std::vector<Field> fields, bool keep_empty)
    : format_(std::move(format)), fields_(std::move(fields)), keep_empty_(keep_empty) {
  found.records_with.resize(fields_.size());
}

TableFormat::Kind TableReader::kind_of(const Piece& piece) const {
  using Kind = TableFormat::Kind;
  if (format_.kind != Kind::recognized || format_.separator != 0) return format_.kind;
  if (first_lines(piece, 1).empty()) return Kind::jsonl;  // nothing to read, so no field is missing
  if (most_lines(piece, [](std::string_view line) {
        return trim(line).starts_with("{\"") || trim(line).starts_with("{ \"") ||
               trim(line) == "{}";
      }))
    return Kind::jsonl;
  const std::string_view head = trim(piece.head());
  if (head.starts_with("{") && (trim(head.substr(1)).starts_with('"'))) return Kind::jsonl;
  if (head.starts_with('[') && trim(head.substr(1)).starts_with('{')) {
    throw Error(piece.name() +
                " is one JSON array, not JSON Lines; convert it, as with jq -c '.[]'");
  }
  AccessLogEntry entry;
  const auto is_entry = [&](std::string_view line) {
    return parse_access_log(line, entry) && entry[0].find_first_of("\t\"") == npos;
  };
  return most_lines(piece, is_entry) ? Kind::access : Kind::recognized;
}

RowSummary TableReader::summarize(Piece& piece) const {
  const TableFormat::Kind kind = kind_of(piece);
  const bool by_lines = kind == TableFormat::Kind::jsonl || kind == TableFormat::Kind::access;
  TableLayout layout;
  layout.dialect.quoting = false;
  if (!by_lines) layout = inspect_table(piece, format_, fields_);
  return layout.dialect.quoting || format_.numbers_lines
             ? summarize_rows(piece, layout.dialect, layout.data_start)
             : RowSummary{};
}

void TableReader::read(Piece& piece, RowState state, Visit visit) {
  const TableFormat::Kind kind = kind_of(piece);
  if (kind == TableFormat::Kind::jsonl) return read_json(piece, state, visit);
  if (kind == TableFormat::Kind::access) return read_access_log(piece, state, visit);
  read_cells(piece, state, visit);
}

inline void TableReader::give(Piece& piece, const Row& row, Visit visit) {
  for (std::size_t field = 0; !keep_empty_ && field < fields_.size(); ++field) {
    if (!row.text(field).empty()) continue;
    ++found.empty_cells;
    ++piece.records;
    return;
  }
  visit(row);
  ++piece.records;
}

void TableReader::read_cells(Piece& piece, RowState state, Visit visit) {
  if (const std::string_view start = piece.head().substr(0, 64); start.find('\0') != npos) {
    throw Error(
        piece.name() +
        ":1: binary data, not a table; save it as CSV, or if it is UTF-16 say so with --encoding");
  }
  const TableLayout layout = inspect_table(piece, format_, fields_);
  piece.format = layout.dialect.separator == '\t' ? "tsv" : "csv";
  found.notes.insert(layout.notes.begin(), layout.notes.end());
  CellReader reader = cell_reader_for(piece, format_, fields_);
  if (std::ranges::count(fields_, Field::Use::text, &Field::use) < std::ssize(fields_)) {
    reader.learn(head_rows(piece, layout.dialect, layout.data_start, 1000), layout, fields_);
  }
  Row row;
  row.columns_ = layout.columns.data();
  row.delimited_ = true;
  row.by_name_ = layout.by_name;
  row.reader_ = &reader;
  read_delimited(
      piece, layout.dialect, layout.data_start, state, [&](Cells cells, std::string_view raw) {
        const std::size_t filled = without_empty_tail(cells);
        if (filled == 0) {
          ++found.empty_rows;
          return;
        }
        if (cells.size() < layout.fewest_cells || filled > layout.most_cells) [[unlikely]] {
          const bool is_short = cells.size() < layout.fewest_cells;
          const bool maybe_quoted = !layout.dialect.quoting && raw.find('"') != npos;
          throw BadRecord(fmt::format(
              "a {} row, with {} instead of {}: {}{}", is_short ? "short" : "long",
              show_count(cells.size(), "field"), is_short ? layout.fewest_cells : layout.most_cells,
              excerpt(raw), maybe_quoted ? "; if its cells are quoted, give --format csv" : ""));
        }
        row.cells_ = cells;
        row.raw_ = {raw.data(), raw.size()};  // a plain copy goes through the stack, and stalls
        give(piece, row, visit);
      });
}

template <class Parse>
void TableReader::read_line_rows(Piece& piece, RowState state, const TableFormat& format,
                                 Cells cells, const std::vector<std::size_t>& columns, Parse parse,
                                 Visit visit) {
  CellReader reader = cell_reader_for(piece, format, fields_);
  Row row;
  row.cells_ = cells;
  row.columns_ = columns.data();
  row.reader_ = &reader;
  const auto read_line = [&](std::string_view line) {
    if (trim(line).empty()) return void(++found.empty_rows);
    parse(row.raw_ = line);
    give(piece, row, visit);
  };
  read_lines(piece, read_line, state.line);
}

void TableReader::read_json(Piece& piece, RowState state, Visit visit) {
  piece.format = "jsonl";
  TableFormat format = format_;
  if (format.decimal == Convention::any) format.decimal = Convention::first;
  JsonRecord record(piece);
  std::vector<std::string> texts(fields_.size());
  std::vector<std::string_view> cells(fields_.size());
  std::vector<std::size_t> columns(fields_.size());
  std::iota(columns.begin(), columns.end(), 0);
  const auto parse = [&](std::string_view line) {
    record.parse(line);
    if (++found.json_records <= 20)
      std::ranges::move(record.field_names(),
                        std::inserter(found.json_names, found.json_names.end()));
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const bool has_usual =
          !fields_[i].usual_name.empty() && record.field(fields_[i].usual_name, texts[i]);
      found.records_with[i] += has_usual || record.field(fields_[i].name, texts[i]) ? 1U : 0U;
      cells[i] = texts[i];
    }
  };
  read_line_rows(piece, state, format, cells, columns, parse, visit);
}

void TableReader::read_access_log(Piece& piece, RowState state, Visit visit) {
  piece.format = "access";
  std::vector<std::size_t> columns;
  for (const Field& field : fields_) {
    const std::string name = field.name.empty() ? "time" : ascii_lower(field.name);
    const auto named = static_cast<std::size_t>(std::ranges::find(access_log_fields, name) -
                                                access_log_fields.begin());
    columns.push_back(parse_exactly<std::size_t>(name).value_or(named + 1) - 1);
    if (columns.back() >= access_log_fields.size()) {
      throw Error(fmt::format("an access log has no field {}; its fields are {}",
                              excerpt(field.name), fmt::join(access_log_fields, ", ")));
    }
  }
  AccessLogEntry entry;
  const auto parse = [&](std::string_view line) {
    if (!parse_access_log(line, entry))
      throw BadRecord("not a line of an access log: " + excerpt(line));
  };
  read_line_rows(piece, state, format_, entry, columns, parse, visit);
}

}  // namespace rankfold

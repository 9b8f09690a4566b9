// Formats batches as text rows. How each column is written is chosen once, and not for each cell.

#include "rankfold/output/row_formatter.h"

#include "rankfold/columns/convert.h"
#include "rankfold/columns/name_index.h"
#include "rankfold/columns/text/value_text.h"
#include "rankfold/formats/csv/csv_writer.h"
#include "rankfold/formats/json/json_writer.h"

namespace rankfold::detail {

RowFormatter::RowFormatter(RowSyntax syntax, Schema schema)
    : syntax_(std::move(syntax)),
      schema_(std::move(schema)),
      has_braces_(syntax_.format == RowFormat::jsonl && !syntax_.keeps_lines) {
  const std::vector<std::string> names = made_different(names_in(schema_), true);
  for (std::size_t i = 0; i < schema_.size(); ++i) {
    Bytes before;
    if (i > 0 || has_braces_)
      before.push_back(has_braces_ ? (i == 0 ? '{' : ',') : syntax_.dialect.separator);
    if (has_braces_) {
      append_checked_string(before, names[i], syntax_.output);
      before.push_back(':');
    }
    Writing& writing =
        writings_.emplace_back(Writing{style_for(schema_[i]), std::string(before.view())});
    if (writing.style == CellStyle::json_typed) writing.parser.emplace(schema_[i].locale);
  }
}

RowFormatter::CellStyle RowFormatter::style_for(const ColumnSpec& spec) const {
  if (spec.storage == Storage::formatted) return CellStyle::as_it_is;
  const Family family = spec.written_type().family();
  if (syntax_.is_delimited()) {
    const bool is_safe = std::string_view(",;|\t").find(syntax_.dialect.separator) != npos;
    return !spec.holds_bytes() && family != Family::duration && is_safe ? CellStyle::printed
                                                                        : CellStyle::delimited_text;
  }
  if (spec.storage == Storage::json) return CellStyle::json_value;
  if (spec.storage == Storage::text)
    return family <= Family::number ? CellStyle::json_typed : CellStyle::json_string;
  return family == Family::text && spec.written_type().id < TypeId::json ? CellStyle::json_string
                                                                         : CellStyle::json_native;
}

void RowFormatter::take_columns(std::span<const ColumnPtr> columns) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const CellStyle style = writings_[i].style;
    const bool is_text = style == CellStyle::delimited_text || style == CellStyle::json_string;
    writings_[i].column =
        without_dictionary(is_text ? to_text(columns[i], schema_[i]) : columns[i]);
  }
}

[[gnu::always_inline]] inline void RowFormatter::append_row(Bytes& out, std::size_t row) const {
  const std::size_t start = out.size();
  for (const Writing& writing : writings_) {
    out.append(writing.before);
    const Column& column = *writing.column;
    if (column.is_null(row)) {
      if (has_braces_) out.append("null");
      continue;
    }
    const ColumnSpec& spec = schema_[static_cast<std::size_t>(&writing - writings_.data())];
    switch (writing.style) {
      case CellStyle::as_it_is:
        out.append(column.texts()[row]);
        break;
      case CellStyle::delimited_text:
        append_delimited_cell(out, column.texts()[row], syntax_.dialect, syntax_.is_raw);
        break;
      case CellStyle::printed:
        append_value_text(out, column, row, spec);
        break;
      case CellStyle::json_string:
        append_checked_string(out, column.texts()[row], syntax_.output);
        break;
      case CellStyle::json_typed:
        append_typed_cell(out, column.texts()[row], *writing.parser, syntax_.output);
        break;
      case CellStyle::json_value:
        append_on_one_line(out, column.texts()[row]);
        break;
      case CellStyle::json_native: {
        const std::size_t value = out.size();
        append_value_json(out, column, row, spec);
        if (spec.holds_bytes()) check_is_utf8(out.view().substr(value), "JSON", syntax_.output);
      }
    }
  }
  if (has_braces_) return out.append(writings_.empty() ? "{}" : "}");
  if (out.size() == start && syntax_.dialect.quoting && !syntax_.keeps_lines)
    out.append(lone_empty_cell);
}

void RowFormatter::write(TextWriter& out, std::span<const ColumnPtr> columns, std::size_t rows) {
  take_columns(columns);
  for (std::size_t row = 0; row < rows; ++row) {
    append_row(out.text(), row);
    out.text().append(syntax_.line_end);
    out.appended();
  }
}

ColumnPtr RowFormatter::lines_of(std::span<const ColumnPtr> columns, std::size_t rows) {
  take_columns(columns);
  TextBuilder lines(rows);
  for (std::size_t row = 0; row < rows; ++row)
    lines.add_written([&](Bytes& out) { append_row(out, row); });
  return lines.finish();
}

}  // namespace rankfold::detail

#include "rankfold/output/row_syntax.h"

#include "rankfold/formats/csv/csv_writer.h"

namespace rankfold::detail {
namespace {

RowFormat usual_format_for(const StoredAs& stored, const Output& output) {
  if (stored.kind == TableKind::parquet)
    return output.kind() == Output::Kind::stream ? RowFormat::csv : RowFormat::parquet;
  if (stored.kind == TableKind::json || stored.kind == TableKind::wet) return RowFormat::jsonl;
  const bool is_tsv =
      !stored.kind || (stored.kind == TableKind::delimited && stored.dialect.separator == '\t');
  return is_tsv ? RowFormat::tsv : RowFormat::csv;
}

RowSyntax plain_syntax(const Output& output, RowFormat usual) {
  RowSyntax syntax{
      .format = output.row_format(usual), .is_raw = output.is_raw(), .output = output.name()};
  if (syntax.format != RowFormat::csv) return syntax;
  syntax.dialect = {};
  syntax.line_end = "\r\n";
  return syntax;
}

}  // namespace

RowSyntax choose_syntax(const Output& output, const StoredAs& stored) {
  const bool is_asked = output.asked_format().has_value();
  RowSyntax syntax = plain_syntax(output, usual_format_for(stored, output));
  const bool is_other_text = stored.kind == TableKind::log || stored.is_unusual;
  syntax.keeps_lines =
      stored.has_own_rows && (stored.kind == TableKind::json ? syntax.format == RowFormat::jsonl
                                                             : is_other_text && !is_asked);
  const char separator = stored.dialect.separator;
  const bool suits = syntax.format == RowFormat::tsv
                         ? separator == '\t'
                         : separator != '\t' && (!is_asked || separator == ',' || separator == ';');
  const bool is_delimited = syntax.is_delimited() && stored.kind == TableKind::delimited;
  syntax.keeps_dialect = is_delimited && !stored.is_unusual && suits;
  if (syntax.keeps_dialect) syntax.dialect = stored.dialect;
  if (syntax.keeps_lines || syntax.keeps_dialect ||
      (is_delimited && syntax.format == RowFormat::csv))
    syntax.line_end = stored.line_end;
  syntax.has_header = syntax.is_delimited() && stored.has_names;
  if (syntax.keeps_lines || (syntax.keeps_dialect && stored.has_own_rows))
    syntax.header_as_read = stored.header;
  return syntax;
}

RowSyntax choose_syntax(const Output& output, const Columns& columns) {
  RowSyntax syntax = plain_syntax(output, columns.usual);
  syntax.has_header =
      syntax.format == RowFormat::csv || (syntax.format == RowFormat::tsv && columns.in_tsv);
  return syntax;
}

std::string header_for(Output& output, const RowSyntax& syntax,
                       const std::vector<std::string>& names) {
  if (!syntax.has_header) return "";
  if (syntax.format == RowFormat::csv && std::exchange(output.last_header, names) == names)
    return "";
  if (syntax.header_as_read)
    return syntax.header_as_read->empty() ? "" : *syntax.header_as_read + syntax.line_end;
  Bytes header;
  for (const std::string& name : names) {
    if (&name != names.data()) header.push_back(syntax.dialect.separator);
    append_delimited_cell(header, name, syntax.dialect, syntax.is_raw);
  }
  if (header.empty() && syntax.dialect.quoting) header.append(lone_empty_cell);
  return std::string(header.view()) + syntax.line_end;
}

}  // namespace rankfold::detail

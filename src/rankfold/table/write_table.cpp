
#include "rankfold/output/ordered_writer.h"
#include "rankfold/output/parquet/write_parquet.h"
#include "rankfold/table/line.h"
#include "rankfold/table/stages.h"
#include "rankfold/table/steps.h"

namespace rankfold::detail {
namespace {

using ReadAs = PieceOfTable::Kind;

RowFormat usual_format_for(const Origin& origin, const Output& output) {
  if (origin.kind == ReadAs::parquet)
    return output.kind() == Output::Kind::stream ? RowFormat::csv : RowFormat::parquet;
  if (origin.kind == ReadAs::json) return RowFormat::jsonl;
  const bool is_tsv =
      !origin.kind || (origin.kind == ReadAs::delimited && origin.dialect.separator == '\t');
  return is_tsv ? RowFormat::tsv : RowFormat::csv;
}

struct Style {
  Form form;
  std::string line_end = "\n";
  bool keeps_header = false;
};

Style style_for(const Origin& origin, const Output& output) {
  const std::optional<RowFormat> asked = output.asked_format();
  const RowFormat format = asked.value_or(usual_format_for(origin, output));
  Style style;
  style.form.is_raw = output.is_raw();
  style.form.has_cells = format == RowFormat::parquet;
  style.form.output = output.name();
  if (format == RowFormat::parquet) return style;
  const bool is_other_text = origin.kind == ReadAs::log || origin.is_unusual;
  if (origin.keeps_lines &&
      (origin.kind == ReadAs::json ? format == RowFormat::jsonl : is_other_text && !asked)) {
    style.form.text = Form::Text::lines;
    return {style.form, origin.line_end, true};
  }
  style.form.text = format == RowFormat::jsonl ? Form::Text::json : Form::Text::delimited;
  if (format == RowFormat::jsonl) return style;
  const char separator = origin.dialect.separator;
  const bool suits = format == RowFormat::tsv
                         ? separator == '\t'
                         : separator != '\t' && (!asked || separator == ',' || separator == ';');
  if (origin.kind == ReadAs::delimited && !origin.is_unusual && suits) {
    style.form.dialect = origin.dialect;
    return {style.form, origin.line_end, origin.keeps_lines};
  }
  style.form.dialect = format == RowFormat::tsv ? Dialect{'\t', false} : Dialect{};
  if (format == RowFormat::csv)
    style.line_end = origin.kind == ReadAs::delimited ? origin.line_end : "\r\n";
  return style;
}

std::string header_for(OpenTable& table, const Origin& origin, const Style& style) {
  if (style.keeps_header) return origin.header.empty() ? "" : origin.header + style.line_end;
  if (style.form.text != Form::Text::delimited || !origin.has_names) return "";
  LineBuilder builder(style.form, {});
  builder.start();
  for (const std::string& name : table.names()) builder.add({CellType::text, name});
  return std::string(builder.finish()) + style.line_end;
}

void write_lines_as_parquet(Engine& engine, const LinePass& lines, const Form& form,
                            const std::vector<std::string>& names, Output& output) {
  const Phase phase(engine.report, "write");
  const auto scan = [&](Listener& listener, ColumnSink& sink) {
    lines.run(listener, [&](std::string_view line) {
      for_each_cell(parts_of(line, form).cells,
                    [&](CellView cell) { sink.typed(cell.first, cell.second); });
      sink.end_row();
    });
  };
  const RowPlan plan{RowFormat::parquet,
                     made_different(names.empty() ? std::vector<std::string>(1) : names, true), "",
                     true};
  write_parquet(engine, output, plan, scan, [](ColumnSink& /*sink*/) {});
}

void write_lines_as_text(Engine& engine, const LinePass& lines, const Style& style,
                         const std::string& header, Output& output) {
  const Phase phase(engine.report, "write");
  OrderedWriter writer(engine, output, header, &engine.report.counter("lines_written"));
  const bool is_json = style.form.text == Form::Text::json;
  // Readers would skip a lone empty cell as a blank line.
  const std::string_view if_empty =
      style.form.text == Form::Text::delimited && style.form.dialect.quoting ? "\"\"" : "";
  const std::string end = (is_json ? "}" : "") + style.line_end;
  lines.run(writer, [&](std::string_view line) {
    if (is_json) writer.text().push_back('{');
    writer.text().append(line.empty() ? if_empty : line);
    writer.text().append(end);
    writer.appended();
  });
  lines.conclude();
  writer.finish();
}

}  // namespace

void write_table(Engine& engine, const TablePlan& plan, Output& output) {
  output.asked_format();  // refuses a wrong name before any work
  const std::unique_ptr<OpenTable> table = plan.open({});
  const Origin origin = table->origin();
  const Style style = style_for(origin, output);
  const bool is_parquet = style.form.has_cells;
  const std::string header = header_for(*table, origin, style);
  LinePass lines = lines_of(table->pass({{style.form}}));
  if (is_parquet || engine.journal != nullptr) lines = lines_of(collect_lines(engine, lines));
  is_parquet ? write_lines_as_parquet(engine, lines, style.form, table->names(), output)
             : write_lines_as_text(engine, lines, style, header, output);
}

}  // namespace rankfold::detail

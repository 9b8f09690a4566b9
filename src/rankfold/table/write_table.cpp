#include "rankfold/table/write_table.h"

#include "rankfold/output/ordered_writer.h"
#include "rankfold/output/parquet/write_parquet.h"
#include "rankfold/table/line.h"
#include "rankfold/table/stages.h"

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

using Style = TableWriter::Style;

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

TableWriter::TableWriter(Engine& engine, OpenTable& table, Output& output)
    : engine_(engine),
      table_(table),
      output_(output),
      style_(style_for(table.origin(), output)),
      header_(header_for(table, table.origin(), style_)) {}

void TableWriter::write(LinePass lines) const {
  if (!form().has_cells) return write_lines_as_text(engine_, lines, style_, header_, output_);
  lines = lines_of(collect_lines(engine_, lines));
  write_lines_as_parquet(engine_, lines, form(), table_.names(), output_);
}

void write_table(Engine& engine, const TablePlan& plan, Output& output) {
  output.asked_format();  // refuses a wrong name before any work
  const std::unique_ptr<OpenTable> table = plan.open({});
  const TableWriter writer(engine, *table, output);
  const LinePass lines = lines_of(table->pass({{writer.form()}}));
  // Only a stage can be saved.
  const bool needs_stage = engine.journal != nullptr && !writer.form().has_cells;
  writer.write(needs_stage ? lines_of(collect_lines(engine, lines)) : lines);
}

}  // namespace rankfold::detail

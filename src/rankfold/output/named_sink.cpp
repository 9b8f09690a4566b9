#include "rankfold/output/named_sink.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/output/public/rows.h"

namespace rankfold::detail {
namespace {

void add_default_names(std::vector<std::string>& names, const char* stem, std::size_t count) {
  for (std::size_t i = 1; i <= count; ++i)
    names.push_back(count == 1 ? stem : fmt::format("{}{}", stem, i));
}

}  // namespace

NamedSink::NamedSink(Bytes& out, const Output& output, RowFormat format,
                     const std::vector<std::string>& names, bool spreads_lists)
    : out_(out),
      output_(output),
      is_json_(format == RowFormat::jsonl),
      spreads_lists_(spreads_lists) {
  for (const std::string& name : names) {
    Bytes before;
    before.append(before_cells_.empty() ? (is_json_ ? "{" : "") : ",");
    if (is_json_) {
      JsonSink(before, output.name()).text(name);
      before.push_back(':');
    }
    before_cells_.emplace_back(before.view());
  }
}

JsonSink* NamedSink::start_cell() {
  if (json_of_list_.is_in_list()) return &json_of_list_;
  if (cells_ == 0) row_start_ = out_.size();
  if (cells_ < before_cells_.size()) out_.append(before_cells_[cells_]);
  ++cells_;
  return is_json_ ? &json_ : nullptr;
}

void NamedSink::text(std::string_view cell) {
  JsonSink* const json = start_cell();
  json != nullptr ? json->text(cell) : append_csv_cell(out_, cell, output_.is_raw());
}

void NamedSink::numeral(std::string_view cell) {
  JsonSink* const json = start_cell();
  json != nullptr ? json->numeral(cell) : out_.append(cell);
}

void NamedSink::missing() {
  if (JsonSink* const json = start_cell()) json->missing();
}

void NamedSink::typed(CellType type, std::string_view cell) {
  is_json_ || json_of_list_.is_in_list() ? start_cell()->typed(type, cell)
                                         : Sink::typed(type, cell);
}

void NamedSink::open_list() {
  if (!spreads_lists_) json_of_list_.open_list();
}

void NamedSink::close_list() {
  if (spreads_lists_) return;
  json_of_list_.close_list();
  if (json_of_list_.is_in_list()) return;
  typed(CellType::json, list_.view());
  list_.clear();
}

void check_row_width(const Output& output, std::size_t cells, std::size_t names) {
  if (cells == names) return;
  throw Error(fmt::format("a row for {} has {}, but {}", output.name(), show_count(cells, "cell"),
                          show_count(names, "column name")));
}

void NamedSink::end_row() {
  check_row_width(output_, cells_, before_cells_.size());
  if (is_json_) {
    out_.append(cells_ == 0 ? "{}\n" : "}\n");
  } else {
    // Readers would skip a lone empty cell as a blank line.
    out_.append(cells_ == 1 && out_.size() == row_start_ ? "\"\"\r\n" : "\r\n");
  }
  cells_ = 0;
}

RowPlan plan_rows(Output& output, Columns columns, std::string_view tsv_header,
                  std::size_t key_cells, std::size_t value_cells) {
  RowPlan plan{output.row_format(columns.usual), std::move(columns.names), "", false};
  if (plan.names.empty()) {
    std::string_view line = tsv_header;
    while (!line.empty() && is_line_end(line.back())) line.remove_suffix(1);
    for (const std::string_view name :
         split(line, line.find('\t') == npos && key_cells + value_cells > 1 ? "," : "\t"))
      plan.names.emplace_back(name);
  }
  if (plan.names.empty()) plan.names = output.columns();
  if (plan.names.empty()) {
    add_default_names(plan.names, "key", key_cells);
    add_default_names(plan.names, "value", value_cells);
  }
  plan.spreads_lists = plan.names.size() != key_cells + value_cells || columns.spreads;
  Bytes header;
  if (plan.format == RowFormat::csv && output.last_header != plan.names) {
    append_csv_line(header, output.is_raw(), plan.names);
    output.last_header = plan.names;
  } else if (plan.format == RowFormat::tsv && columns.in_tsv) {
    append_tsv_line(header, plan.names);
  } else if (plan.format == RowFormat::tsv) {
    header.append(tsv_header);
  }
  plan.header = header.view();
  return plan;
}

}  // namespace rankfold::detail

#include "rankfold/output/named_sink.h"

#include <fmt/format.h>

#include <cmath>

#include "rankfold/base/public/strings.h"
#include "rankfold/output/public/rows.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

void append_json_string(Bytes& out, std::string_view text, const Output& output) {
  if (!is_ascii(text) && !is_utf8(text))
    throw Error(fmt::format(
        "JSON in {} cannot hold {}, which is not UTF-8; name the input's encoding with --encoding",
        output.name(), excerpt(text)));
  out.push_back('"');
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= ' ') {
      if (c == '"' || c == '\\') out.push_back('\\');
      out.push_back(c);
    } else {
      out.append(
          c == '\n' ? "\\n"
                    : (c == '\t' ? "\\t" : (c == '\r' ? "\\r" : fmt::format("\\u{:04x}", int{c}))));
    }
  }
  out.push_back('"');
}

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
      append_json_string(before, name, output);
      before.push_back(':');
    }
    before_cells_.emplace_back(before.view());
  }
}

Bytes& NamedSink::start_cell() {
  if (depth_ > 0) {
    if (!list_.view().ends_with('[')) list_.push_back(',');
    return list_;
  }
  if (cells_ == 0) row_start_ = out_.size();
  if (cells_ < before_cells_.size()) out_.append(before_cells_[cells_]);
  ++cells_;
  return out_;
}

void NamedSink::text(std::string_view cell) {
  is_json_here() ? append_json_string(start_cell(), cell, output_)
                 : append_csv_cell(start_cell(), cell, output_.is_raw());
}

void NamedSink::number(std::int64_t cell) { append_number(start_cell(), cell); }
void NamedSink::number(std::uint64_t cell) { append_number(start_cell(), cell); }
void NamedSink::numeral(std::string_view cell) { start_cell().append(cell); }
void NamedSink::missing() { start_cell().append(is_json_here() ? "null" : ""); }

template <class Real>
void NamedSink::write_real(Real cell) {
  if (std::isfinite(cell) || !is_json_here()) return append_number(start_cell(), cell);
  std::isnan(cell) ? missing()
                   : text(cell > 0 ? "Infinity" : "-Infinity");  // JSON has no such numbers
}
template void NamedSink::write_real(double);
template void NamedSink::write_real(float);

void NamedSink::open_list() {
  if (spreads_lists_) return;
  (depth_ > 0 ? start_cell() : list_).push_back('[');
  ++depth_;
}

void NamedSink::close_list() {
  if (spreads_lists_) return;
  list_.push_back(']');
  if (--depth_ > 0) return;
  is_json_ ? numeral(list_.view()) : text(list_.view());
  list_.clear();
}

void NamedSink::end_row() {
  if (cells_ != before_cells_.size()) {
    throw Error(fmt::format("a row for {} has {}, but {}", output_.name(),
                            show_count(cells_, "cell"),
                            show_count(before_cells_.size(), "column name")));
  }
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

#include "rankfold/table/line.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/output/delimited_sink.h"

namespace rankfold::detail {

void append_joined(Bytes& out, std::string_view left, std::string_view right, const Form& form) {
  const LineParts a = parts_of(left, form);
  const LineParts b = parts_of(right, form);
  if (form.has_cells) {
    out.append_varint(a.cells.size() + b.cells.size());
    out.append(a.cells);
    out.append(b.cells);
  }
  out.append(a.text);
  if (form.text == Form::Text::delimited || form.text == Form::Text::json)
    out.push_back(form.text == Form::Text::json ? ',' : form.dialect.separator);
  out.append(b.text);
}

LineBuilder::LineBuilder(Form form, const std::vector<std::string>& names)
    : form_(std::move(form)) {
  if (form_.text != Form::Text::json) return;
  for (const std::string& name : made_different(names, true)) {
    text_.clear();
    json_.text(name);
    before_cells_.push_back((before_cells_.empty() ? "" : ",") + std::string(text_.view()) + ":");
  }
}

[[gnu::flatten]] void LineBuilder::add(CellView cell, std::optional<std::string_view> as_read) {
  const auto [type, text] = cell;
  if (form_.has_cells) {
    cells_.push_back(static_cast<char>(type));
    cells_.append_varint(text.size());
    cells_.append(text);
  }
  if (form_.text == Form::Text::delimited) {
    if (count_ > 0) text_.push_back(form_.dialect.separator);
    as_read ? text_.append(*as_read) : add_delimited(cell);
  } else if (form_.text == Form::Text::json) {
    text_.append(before_cells_[count_]);
    as_read ? text_.append(*as_read) : json_.typed(type, text);
  } else if (form_.text == Form::Text::key) {
    text_.append_varint(text.size());
    text_.append(text);
  }
  ++count_;
}

void LineBuilder::add_delimited(CellView cell) {
  const auto [type, text] = cell;
  const char separator = form_.dialect.separator;
  const bool is_csv = separator == ',' || separator == ';';
  if (type >= CellType::integer && type <= CellType::boolean && (is_csv || separator == '\t'))
    return text_.append(text);
  if (!form_.dialect.quoting) return append_tsv_cell(text_, text);
  append_csv_cell(text_, text, form_.is_raw || !is_csv, !is_csv && text.find(separator) != npos);
}

std::string_view LineBuilder::finish_with(std::string_view text) {
  if (!form_.has_cells) return text;
  line_.clear();
  line_.append_varint(cells_.size());
  line_.append(cells_.view());
  line_.append(text);
  return line_.view();
}

}  // namespace rankfold::detail

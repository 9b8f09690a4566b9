#pragma once

#include "rankfold/output/json_sink.h"
#include "rankfold/table/plan.h"

namespace rankfold::detail {

// A row in a Form is a line. If it has cells, it starts with their size and with them.
struct LineParts {
  std::string_view cells;
  std::string_view text;
};

inline LineParts parts_of(std::string_view line, const Form& form) {
  if (!form.has_cells) return {{}, line};
  const char* at = line.data();
  const std::size_t size = get_varint(at);
  return {{at, size}, {at + size, line.data() + line.size()}};
}

template <class Visit>
void for_each_cell(std::string_view cells, Visit visit) {
  for (const char* at = cells.data(); at < cells.data() + cells.size();) {
    const auto type = static_cast<CellType>(*at++);
    const std::size_t size = get_varint(at);
    visit(CellView(type, {at, size}));
    at += size;
  }
}

// Appends the line that has the columns of both, of which each has some.
void append_joined(Bytes& out, std::string_view left, std::string_view right, const Form& form);

// Spells one line after another.
class LineBuilder : Immovable {
 public:
  LineBuilder(Form form, const std::vector<std::string>& names);

  const Form& form() const { return form_; }

  void start() {
    cells_.clear();
    text_.clear();
    count_ = 0;
  }
  // `as_read` is the cell as this form spells it.
  void add(CellView cell, std::optional<std::string_view> as_read = std::nullopt);
  std::string_view finish() { return finish_with(text_.view()); }
  std::string_view finish_with(std::string_view text);  // instead of the cells' own

 private:
  void add_delimited(CellView cell);

  Form form_;
  std::vector<std::string> before_cells_;  // in JSON
  Bytes cells_;
  Bytes text_;
  Bytes line_;
  JsonSink json_{text_, form_.output};
  std::size_t count_ = 0;
};

}  // namespace rankfold::detail

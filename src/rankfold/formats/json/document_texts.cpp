#include "rankfold/formats/json/document_texts.h"

#include "rankfold/columns/convert.h"
#include "rankfold/columns/text/json_text.h"
#include "rankfold/formats/json/json_scanner.h"

namespace rankfold::detail {
namespace {

ColumnPtr with_strings_joined(const ColumnPtr& values) {
  TextBuilder texts(values->size());
  for (std::size_t row = 0; row < values->size(); ++row) {
    const std::string_view value = values->texts()[row];
    std::string_view cell;
    if (values->is_null(row) || find_cell_in_json(value, cell)) {
      values->is_null(row) ? texts.add_null() : texts.add_view(cell);
      continue;
    }
    texts.add_written([&](Bytes& out) {
      const std::size_t start = out.size();
      bool has_only_strings = value[0] == '[';
      if (has_only_strings) {
        for_each_json_member(value, [&](std::string_view, std::string_view item) {
          has_only_strings &= item[0] == '"' || is_json_null(item);
          if (out.size() > start) out.push_back('\n');
          if (item[0] == '"') append_json_cell(out, item);
        });
      }
      if (has_only_strings) return;
      out.truncate(start);
      append_json_cell(out, value);
    });
  }
  return texts.finish(values);
}

}  // namespace

ColumnPtr document_texts(const ColumnPtr& cells, const ColumnSpec& spec) {
  if (spec.storage == Storage::json || spec.type.id == TypeId::list)
    return with_strings_joined(without_dictionary(to_json(cells, spec)));
  return without_dictionary(to_text(cells, spec));
}

}  // namespace rankfold::detail

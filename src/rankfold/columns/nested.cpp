#include "rankfold/columns/nested.h"

namespace rankfold::detail {

void append_item(Bytes& out, const Column& column, std::size_t row, const ColumnSpec& spec) {
  spec.type.is_nested() && !column.is_null(row) ? out.append(column.texts()[row])
                                                : append_encoded(out, column, row);
}

std::string_view take_item(const char*& at, const ColumnSpec& spec) {
  const char* const start = at;
  if (*at == null_tag) return {start, ++at};
  if (spec.type.is_nested()) {
    ++at;
    for (bool is_first = true; spec.type.id == TypeId::record ? is_first : *at++ != 0;
         is_first = false) {
      for (const ColumnSpec& member : spec.type.members) take_item(at, member);
    }
  } else if (spec.holds_bytes()) {
    take_encoded_bytes(at);
  } else {
    take_encoded_number(at);
  }
  return {start, at};
}

ColumnPtr decode_items(std::span<const std::string_view> items, const ColumnSpec& spec,
                       ColumnPtr owner) {
  if (!spec.holds_bytes()) return RowCodec({RowCodec::Kind::number}).decode(items)[0];
  TextBuilder values(items.size());
  for (const std::string_view item : items) {
    const char* at = item.data();
    if (at == nullptr || *at == null_tag)
      values.add_null();
    else
      values.add_view(spec.type.is_nested() ? item : take_encoded_bytes(at));
  }
  return values.finish(std::move(owner));
}

void split_list(std::string_view list, const ColumnSpec& item,
                std::vector<std::string_view>& items) {
  items.clear();
  if (list.empty()) return;
  const bool are_texts = item.holds_bytes() && !item.type.is_nested();
  for (const char* at = list.data() + 1; *at++ != 0;) {
    const char* const start = at;
    are_texts&&* at != null_tag ? take_encoded_bytes(at) : take_item(at, item);
    items.emplace_back(start, at);
  }
}

}  // namespace rankfold::detail

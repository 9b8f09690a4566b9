#pragma once

// The items of lists and the members of records, as row_codec.h lays them out.

#include "rankfold/base/public/function_ref.h"
#include "rankfold/columns/row_codec.h"
#include "rankfold/columns/type.h"

namespace rankfold::detail {

void append_item(Bytes& out, const Column& column, std::size_t row, const ColumnSpec& spec);
// Moves past the next one, which may be null, and returns its bytes.
std::string_view take_item(const char*& at, const ColumnSpec& spec);
// A column of those, which lie in `owner`. One that has no address is null.
ColumnPtr decode_items(std::span<const std::string_view> items, const ColumnSpec& spec,
                       ColumnPtr owner);
// Replaces `items` by those of a list. A null one has none.
void split_list(std::string_view list, const ColumnSpec& item,
                std::vector<std::string_view>& items);

// Appends a list, which ends when this does.
class ListWriter : Immovable {
 public:
  explicit ListWriter(Bytes& out) : out_(out) { out.push_back(nested_tag); }
  ~ListWriter() { out_.push_back(0); }
  Bytes& next() {
    out_.push_back(1);
    return out_;
  }
  void add_text(std::string_view text) {
    char* const to = out_.room(1 + longest_varint + text.size());
    *to = 1;
    out_.end_at(copy_padded(put_varint(to + 1, text.size() + 1), text));
  }

 private:
  Bytes& out_;
};

// An item behind a sort key, so that ordering bytes orders the items. Its size follows it.
inline void end_keyed_item(Bytes& out, std::size_t start_of_item) {
  out.append_fixed(narrow<std::uint32_t>(out.size() - start_of_item));
}
inline std::string_view item_behind_key(std::string_view keyed) {
  keyed.remove_suffix(sizeof(std::uint32_t));
  return keyed.substr(keyed.size() - load<std::uint32_t>(keyed.data() + keyed.size()));
}

inline Type list_of(ColumnSpec item) {
  Type list{TypeId::list};
  item.name = "element";
  item.is_nullable = true;
  item.arrow_field.clear();
  list.members.push_back(std::move(item));
  return list;
}

}  // namespace rankfold::detail

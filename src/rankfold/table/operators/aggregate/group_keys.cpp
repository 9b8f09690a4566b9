#include "rankfold/table/operators/aggregate/group_keys.h"

#include <algorithm>

#include "rankfold/base/public/hash.h"
#include "rankfold/columns/sort_key.h"
#include "rankfold/engine/key_batch.h"

namespace rankfold::detail {
namespace {

Schema specs_of_keys(const AggregateNode& node, const Schema& columns) {
  Schema specs;
  for (const auto& key : node.keys) specs.push_back(columns[key.input]);
  return specs;
}

RowCodec codec_of_keys(const Schema& specs) {
  std::vector<RowCodec::Kind> kinds;
  for (const ColumnSpec& spec : specs)
    kinds.push_back(spec.holds_bytes() ? RowCodec::Kind::bytes : RowCodec::Kind::number);
  return RowCodec(kinds);
}

KeyColumn as_it_is(const ColumnPtr& column) {
  const ColumnPtr flat = without_dictionary(column);
  return flat->physical == Physical::bytes ? KeyColumn{.texts = flat} : KeyColumn{.values = flat};
}

}  // namespace

GroupKeyCodec::GroupKeyCodec(const AggregateNode& node, const Schema& columns)
    : node_(node),
      specs_(specs_of_keys(node, columns)),
      codec_(codec_of_keys(specs_)),
      has_parts_(std::ranges::any_of(node.calls, [](const AggregateNode::AggregateCall& call) {
        return call.is_quantile() || call.kind == AggregateNode::AggregateCall::Kind::list;
      })) {}

void GroupKeyCodec::start_record_key(Bytes& out, std::string_view group) const {
  out.clear();
  if (hash_bytes() > 0)
    out.append_fixed(static_cast<std::uint32_t>(PackedKey::spread_of(group, 1) >> 32U));
  out.append(group);
}

void GroupKeyCodec::append_part(Bytes& out, std::size_t part, std::string_view item_key) const {
  if (!has_parts_) return;
  const auto group_bytes = narrow<std::uint32_t>(out.size());
  append_big_endian(out, part, sizeof(std::uint32_t));
  out.append(item_key);
  out.append_fixed(group_bytes);
}

std::vector<ColumnPtr> GroupKeyCodec::from_table(std::span<const std::string_view> keys) const {
  if (!is_one_text()) return codec_.decode(keys);
  TextBuilder texts(keys.size());
  for (const std::string_view key : keys)
    key.empty() ? texts.add_null() : texts.add_view(key.substr(key[0] == escape ? 1 : 0));
  return {texts.finish()};
}

ColumnPtr GroupKeyCodec::unordered(std::span<const ColumnPtr> columns, std::size_t rows) {
  std::vector<KeyColumn> parts;
  std::ranges::transform(columns, std::back_inserter(parts), as_it_is);
  return sort_keys(parts, rows);
}

ColumnPtr GroupKeyCodec::for_records(std::span<const ColumnPtr> columns, std::size_t rows) const {
  if (!node_.is_ordered) return unordered(columns, rows);
  std::vector<KeyColumn> parts;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    KeyColumn& part = parts.emplace_back(as_it_is(columns[i]));
    if (node_.keys[i].order == Family::text) continue;
    RowFaults none;
    part.values = parse_column(part.texts, specs_[i], {node_.keys[i].order}, none);
    part.keeps_texts = part.keeps_marks = true;
  }
  return sort_keys(parts, rows);
}

std::vector<ColumnPtr> GroupKeyCodec::decode(std::span<const std::string_view> keys,
                                             std::size_t skipped_bytes) const {
  std::vector<const char*> cursors;
  cursors.reserve(keys.size());
  for (const std::string_view key : keys) cursors.push_back(key.data() + skipped_bytes);
  std::vector<ColumnPtr> columns;
  for (const ColumnSpec& spec : specs_)
    columns.push_back(decode_sort_keys(cursors, spec.holds_bytes(),
                                       spec.type.id == TypeId::decimal ? spec.type.scale : 0,
                                       spec.type.precision < 64));
  return columns;
}

}  // namespace rankfold::detail

// Converts columns to Arrow's arrays: exact numbers and times to the unit of their type, views to
// offsets, and encoded nested values to child arrays.

#include "rankfold/columns/arrow/array_builder.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/convert.h"
#include "rankfold/columns/nested.h"
#include "rankfold/columns/text/calendar.h"
#include "rankfold/columns/text/json_text.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

std::int32_t scale_of_unit(const Type& time) { return time.scale > 6 ? 9 : 6; }

std::string arrow_format_of(const Type& type) {
  const std::string unit = scale_of_unit(type) == 9 ? "n" : "u";
  switch (type.id) {
    case TypeId::null:
      return "n";
    case TypeId::boolean:
      return "b";
    case TypeId::integer:
      if (type.precision <= 20) return type.precision == 20 ? "L" : "l";
      [[fallthrough]];
    case TypeId::decimal:
      return fmt::format("d:{},{}", std::min<int>(type.precision, most_decimal_digits), type.scale);
    case TypeId::real:
      return type.precision == 32 ? "f" : "g";
    case TypeId::date:
      return "tdD";
    case TypeId::timestamp:
      return "ts" + unit + (type.is_utc ? ":UTC" : ":");
    case TypeId::time:
      return "tt" + unit;
    case TypeId::interval:
      return "tD" + unit;
    case TypeId::text:
      return "u";
    case TypeId::bytes:
      return "z";
    case TypeId::json:
      return "j";
    default:
      return type.id == TypeId::list ? "+l" : (type.id == TypeId::map ? "+m" : "+s");
  }
}

ColumnSpec record_of(std::string name, Schema members) {
  ColumnSpec record{.name = std::move(name), .type = {TypeId::record}};
  record.type.members = std::move(members);
  return record;
}

}  // namespace

// Parquet's intervals have months, which no duration can hold.
ArrayBuilder::ArrayBuilder(ColumnSpec spec)
    : spec_(std::move(spec)),
      type_(spec_.storage != Storage::native && !spec_.arrow_field.empty() ? Type{}
                                                                           : spec_.written_type()),
      format_(arrow_format_of(type_)) {
  if (type_.id == TypeId::map) members_.emplace_back(record_of("entries", type_.members));
  for (std::size_t i = 0; type_.id != TypeId::map && i < type_.members.size(); ++i)
    members_.emplace_back(type_.members[i]);
  clear();
}

ArrayBuilder::ArrayBuilder(const Schema& columns) : ArrayBuilder(record_of("", columns)) {}

void ArrayBuilder::add_rows(std::span<const ColumnPtr> columns, std::size_t rows) {
  for (std::size_t i = 0; i < members_.size(); ++i) members_[i].add(columns[i]);
  rows_ += rows;
}

template <class Stored>
void ArrayBuilder::add_exact(const Column& values, std::int32_t scale, std::int64_t divisor) {
  char* to = values_.room(values.size() * sizeof(Stored));
  values_.end_at(to + values.size() * sizeof(Stored));
  if (values.physical == Physical::int64 && values.scale == scale) {
    for (const std::int64_t digits : values.integers())
      store(std::exchange(to, to + sizeof(Stored)),
            static_cast<Stored>(divisor == 1 ? digits : digits / divisor));
    return;
  }
  for (std::size_t row = 0; row < values.size(); ++row, to += sizeof(Stored)) {
    const auto digits = values.decimal_at(row).at_scale(scale);
    if (!digits || (divisor == 1 && static_cast<Stored>(*digits) != *digits))
      throw Error(fmt::format("a value of {} does not fit its type, {}; cast the column",
                              excerpt(spec_.name), type_.full_name()));
    store(to, static_cast<Stored>(divisor == 1 ? *digits : *digits / divisor));
  }
}

void ArrayBuilder::add_texts(const Column& texts) {
  const std::size_t start = values_.size();
  for (const std::string_view text : texts.texts()) {
    values_.append(text);
    offsets_.append_fixed(static_cast<std::int32_t>(values_.size()));
  }
  if (values_.size() > INT32_MAX) throw Error("a batch has over 2 GiB of " + excerpt(spec_.name));
  const std::string_view added = values_.view().substr(start);
  if (type_.id == TypeId::bytes ||
      find_first(added, [](SixteenBytes c) { return c > 127; }) == added.size())
    return;
  if (const auto bad = std::ranges::find_if_not(texts.texts(), is_utf8); bad != texts.texts().end())
    throw Error(fmt::format("{} in {} is not UTF-8; name the input's encoding", excerpt(*bad),
                            excerpt(spec_.name)));
}

void ArrayBuilder::add_nested(const ColumnPtr& values) {
  const bool is_record = type_.id == TypeId::record;
  const std::size_t before = members_.empty() ? 0 : members_[0].rows_;
  std::vector<std::vector<std::string_view>> items(type_.members.size());
  for (const std::string_view value : values->texts()) {
    const char* at = value.empty() ? nullptr : value.data() + 1;
    const auto take_members = [&] {
      for (std::size_t i = 0; i < items.size(); ++i)
        items[i].push_back(at == nullptr ? std::string_view() : take_item(at, type_.members[i]));
    };
    if (is_record) take_members();
    while (!is_record && at != nullptr && *at++ != 0) take_members();
    if (!is_record) offsets_.append_fixed(narrow<std::int32_t>(before + items[0].size()));
  }
  std::vector<ColumnPtr> columns;
  for (std::size_t i = 0; i < items.size(); ++i)
    columns.push_back(decode_items(items[i], type_.members[i], values));
  if (type_.id == TypeId::map) return members_[0].add_rows(columns, items[0].size());
  for (std::size_t i = 0; i < items.size(); ++i) members_[i].add(columns[i]);
}

void ArrayBuilder::add(const ColumnPtr& cells) {
  const ColumnPtr values = type_.id == TypeId::json && spec_.storage == Storage::json
                               ? without_dictionary(to_json(cells, spec_))
                               : values_to_write(cells, spec_, "a batch");
  for (std::size_t row = 0; values->has_nulls() && row < values->size(); ++row) {
    if (!values->is_null(row)) continue;
    validity_.fill_to(rows_ + row);
    validity_.add(false);
    ++nulls_;
  }
  rows_ += values->size();
  if (type_.id == TypeId::null) return;
  if (type_.is_nested()) return add_nested(values);
  if (type_.id >= TypeId::text) return add_texts(*values);
  if (type_.id == TypeId::date) return add_exact<std::int32_t>(*values, 0, seconds_in_day);
  if (format_[0] == 't') return add_exact<std::int64_t>(*values, scale_of_unit(type_));
  if (format_[0] == 'd') return add_exact<Int128>(*values, type_.scale);
  if (format_ == "l") return add_exact<std::int64_t>(*values, 0);
  if (format_ == "L") return add_exact<std::uint64_t>(*values, 0);
  for (std::size_t row = 0; format_ == "b" && row < values->size(); ++row)
    truths_.add(values->decimal_at(row).digits != 0);
  if (format_ == "b") return;
  const ColumnPtr reals = to_floats(values);
  if (format_ == "g")
    return values_.append(bytes_of(reals->values<double>().data(), reals->size()));
  for (const double real : reals->values<double>()) values_.append_fixed(static_cast<float>(real));
}

std::size_t ArrayBuilder::bytes() const {
  std::size_t all = offsets_.size() + values_.size() + rows_ / 8;
  for (const ArrayBuilder& member : members_) all += member.bytes();
  return all;
}

ArrowNode ArrayBuilder::node() {
  if (nulls_ > 0) validity_.fill_to(rows_);
  ArrowNode array{format_, spec_.name, rows_, nulls_, {validity_.view()}};
  if (type_.id >= TypeId::text && type_.id != TypeId::record)
    array.buffers.push_back(offsets_.view());
  if (!type_.is_nested() && type_.id != TypeId::null)
    array.buffers.push_back(type_.id == TypeId::boolean ? truths_.view() : values_.view());
  for (ArrayBuilder& member : members_) array.children.push_back(member.node());
  return array;
}

void ArrayBuilder::clear() {
  rows_ = nulls_ = 0;
  validity_ = truths_ = {};
  values_.clear();
  offsets_.clear();
  offsets_.append_fixed(std::int32_t{0});
  for (ArrayBuilder& member : members_) member.clear();
}

void ArrayBuilder::take_message(Bytes& out) {
  write_message(node(), out);
  clear();
}

}  // namespace rankfold::detail

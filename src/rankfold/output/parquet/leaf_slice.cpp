// Converts columns to Parquet's physical types, and shreds nested values into levels.

#include "rankfold/output/parquet/leaf_slice.h"

#include <arrow/util/float16.h>

#include "rankfold/base/public/hash.h"
#include "rankfold/columns/row_codec.h"
#include "rankfold/columns/text/calendar.h"
#include "rankfold/columns/text/value_text.h"
#include "rankfold/formats/json/json_writer.h"
#include "rankfold/formats/parquet/arrow_support.h"
#include "rankfold/formats/parquet/arrow_types.h"

namespace rankfold::detail {
namespace {

using SliceCounts = std::array<std::uint32_t, 4>;
using parquet::arrow::SchemaField;

template <class T>
std::vector<T> take_array(std::string_view& bytes, std::size_t count) {
  std::vector<T> items(count);
  const std::size_t size = count * sizeof(T);
  bytes.substr(bytes.size() - size).copy(reinterpret_cast<char*>(items.data()), size);
  bytes.remove_suffix(size);
  return items;
}

void add_to_leaves(const SchemaField& field, int definition, int repetition,
                   std::span<LeafSlice> slices) {
  if (field.is_leaf())
    slices[static_cast<std::size_t>(field.column_index)].add_levels(definition, repetition);
  for (const SchemaField& child : field.children)
    add_to_leaves(child, definition, repetition, slices);
}

// A list's level is that of its first item, so an empty one has one less, and a null two.
void shred_value(const char*& at, const SchemaField& field, const ColumnSpec& spec, int repetition,
                 std::span<LeafSlice> slices) {
  const int level = field.level_info.def_level;
  const TypeId kind = spec.type.id;
  const bool is_repeated = kind == TypeId::list || kind == TypeId::map;
  if (*at == null_tag)
    return ++at, add_to_leaves(field, level - (is_repeated ? 2 : 1), repetition, slices);
  if (field.is_leaf()) {
    add_to_leaves(field, level, repetition, slices);
    return slices[static_cast<std::size_t>(field.column_index)].add_encoded(at);
  }

  const auto& members = (kind == TypeId::map ? field.children[0] : field).children;
  const auto shred_members = [&] {
    for (std::size_t i = 0; i < members.size(); ++i)
      shred_value(at, members[i], spec.type.members[i], repetition, slices);
  };
  ++at;
  if (!is_repeated) return shred_members();
  if (*at == 0) add_to_leaves(field, level - 1, repetition, slices);
  for (; *at++ != 0; repetition = field.level_info.rep_level) shred_members();
}

}  // namespace

LeafSlice::LeafSlice(const parquet::ColumnDescriptor& leaf, const ColumnSpec& stored,
                     const std::string& output)
    : leaf_(&leaf),
      stored_(&stored),
      output_(&output),
      physical_(leaf.physical_type()),
      is_plain_text_(physical_ == parquet::Type::BYTE_ARRAY && stored.type.id != TypeId::bytes) {}

void LeafSlice::start() {
  if (bytes_.empty()) bytes_.append_fixed(SliceCounts{});
}

void LeafSlice::refuse(const Decimal& value) const {
  Bytes text;
  append_value_text(text, *column_of(value), 0, *stored_);
  throw Error(fmt::format("{} cannot be written to Parquet as {} in the column {}; see --type",
                          excerpt(text.view()), stored_->type.name(),
                          excerpt(leaf_->path()->ToDotString())));
}

void LeafSlice::add_exact(const Decimal& value) {
  const Type& type = stored_->type;
  if (type.id == TypeId::real) return add_real(value.to_double());
  auto digits = value.at_scale(type.scale);
  if (digits && type.id == TypeId::date)
    digits = *digits % seconds_in_day == 0 ? std::optional(*digits / seconds_in_day) : std::nullopt;
  const bool is_unsigned = leaf_->sort_order() == parquet::SortOrder::UNSIGNED;
  if (!digits || (type.id == TypeId::decimal && count_digits(*digits) > type.precision))
    refuse(value);
  ++values_;
  if (physical_ == parquet::Type::BOOLEAN) return bytes_.append_fixed(*digits != 0);
  if (physical_ == parquet::Type::INT32)
    return bytes_.append_fixed(static_cast<std::int32_t>(*digits));
  if (physical_ == parquet::Type::INT64) {
    if (is_unsigned ? *digits >> 64U != 0 : !Decimal{*digits}.is_short()) refuse(value);
    return bytes_.append_fixed(static_cast<std::int64_t>(*digits));
  }
  for (int byte = leaf_->type_length() - 1; byte >= 0; --byte)
    bytes_.push_back(static_cast<char>(*digits >> std::min(8 * byte, 127)));
}

void LeafSlice::add_real(double value) {
  ++values_;
  if (physical_ == parquet::Type::DOUBLE) return bytes_.append_fixed(value);
  if (physical_ == parquet::Type::FLOAT) return bytes_.append_fixed(static_cast<float>(value));
  bytes_.append_fixed(arrow::util::Float16::FromDouble(value).bits());
}

[[gnu::always_inline]] inline void LeafSlice::add_bytes(std::string_view bytes) {
  ++values_;
  if (physical_ == parquet::Type::BYTE_ARRAY) {
    sizes_.push_back(static_cast<std::uint32_t>(bytes.size()));
    return bytes_.append(bytes);
  }
  if (leaf_->logical_type()->is_interval()) {
    char* const to = bytes_.room(interval_bytes);
    store_interval(to, bytes);
    return bytes_.end_at(to + interval_bytes);
  }
  if (!leaf_->logical_type()->is_UUID()) return bytes_.append(bytes);
  for (std::size_t at = 0; at + 1 < bytes.size(); at += bytes[at] == '-' ? 1U : 2U) {
    unsigned char byte = 0;
    if (bytes[at] != '-' && std::from_chars(&bytes[at], &bytes[at] + 2, byte, 16).ec == std::errc{})
      bytes_.append_fixed(byte);
  }
}

void LeafSlice::add_levels(int definition, int repetition) {
  definitions_.push_back(static_cast<std::int16_t>(definition));
  if (leaf_->max_repetition_level() > 0)
    repetitions_.push_back(static_cast<std::int16_t>(repetition));
}

void LeafSlice::add_encoded(const char*& at) {
  start();
  if (stored_->holds_bytes()) return add_bytes(take_encoded_bytes(at));
  const EncodedNumber number = take_encoded_number(at);
  number.is_float ? add_real(number.real) : add_exact(number.exact);
}

void LeafSlice::add_flat(const Column& column) {
  start();
  const Type& type = stored_->type;
  // Most numbers are stored just as they are held.
  const bool is_held_so =
      column.physical == Physical::float64
          ? physical_ == parquet::Type::DOUBLE && !column.is_single
          : column.physical == Physical::int64 && physical_ == parquet::Type::INT64 &&
                column.scale <= type.scale && leaf_->sort_order() == parquet::SortOrder::SIGNED;
  const std::int64_t factor =
      is_held_so && column.physical == Physical::int64
          ? powers_of_ten[static_cast<std::size_t>(type.scale - column.scale)]
          : 1;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.has_nulls()) add_levels(column.is_null(row) ? 0 : 1, 0);
    if (column.is_null(row)) continue;
    if (std::int64_t bits = 0;
        is_held_so &&
        !__builtin_mul_overflow(load<std::int64_t>(bytes_of(&column.integers()[row]).data()),
                                factor, &bits)) {
      bytes_.append_fixed(bits);
      ++values_;
    } else if (column.physical == Physical::bytes) {
      add_bytes(column.texts()[row]);
    } else if (column.physical == Physical::float64 &&
               (type.precision == 32 || !column.is_single) && type.id == TypeId::real) {
      add_real(column.values<double>()[row]);
    } else {
      add_exact(column.decimal_at(row));
    }
  }
}

bool LeafSlice::has_few_repeats() const {
  constexpr std::uint32_t fair_sample = 128;
  if (values_ < fair_sample || physical_ == parquet::Type::BOOLEAN) return false;
  std::string_view rest = bytes_.view().substr(sizeof(SliceCounts));
  const std::size_t fixed_size = rest.size() / values_;
  std::vector<std::uint64_t> hashes;
  for (std::size_t i = 0; i < values_; ++i) {
    const std::size_t size = sizes_.empty() ? fixed_size : sizes_[i];
    hashes.push_back(hash_bytes(rest.substr(0, size)));
    rest.remove_prefix(size);
  }
  std::ranges::sort(hashes);
  // Drawn from some 30,000 values or fewer, there would be more.
  const auto repeats =
      static_cast<std::uint64_t>(hashes.end() - std::unique(hashes.begin(), hashes.end()));
  return repeats * 65536 < std::uint64_t{values_} * values_;
}

std::string_view LeafSlice::take_bytes() {
  start();
  std::string_view texts = bytes_.view().substr(sizeof(SliceCounts));
  if (is_plain_text_ && find_first(texts, [](SixteenBytes c) { return c > 127; }) < texts.size()) {
    for (const std::uint32_t size : sizes_) {
      check_is_utf8(texts.substr(0, size), "Parquet", *output_);
      texts.remove_prefix(size);
    }
  }
  const auto count = [](const auto& items) { return static_cast<std::uint32_t>(items.size()); };
  store(bytes_.data(), SliceCounts{count(definitions_), count(repetitions_), count(sizes_),
                                   std::exchange(values_, 0)});
  bytes_.append(bytes_of(sizes_.data(), sizes_.size()));
  bytes_.append(bytes_of(definitions_.data(), definitions_.size()));
  bytes_.append(bytes_of(repetitions_.data(), repetitions_.size()));
  const std::string_view all = bytes_.view();
  bytes_.clear();
  sizes_.clear();
  definitions_.clear();
  repetitions_.clear();
  return all;
}

void LeafSlice::write(std::string_view bytes, parquet::ColumnWriter& writer) {
  const auto counts = load<SliceCounts>(bytes.data());
  bytes.remove_prefix(sizeof counts);
  const auto repetitions = take_array<std::int16_t>(bytes, counts[1]);
  auto definitions = take_array<std::int16_t>(bytes, counts[0]);
  const auto sizes = take_array<std::uint32_t>(bytes, counts[2]);
  const std::size_t count = counts[3];
  if (definitions.empty()) definitions.assign(count, writer.descr()->max_definition_level());

  with_physical_type(writer.type(), [&]<class Stored>(Stored) {
    using Value = typename Stored::c_type;
    const auto values = std::make_unique_for_overwrite<Value[]>(count + 1);
    const auto* at = reinterpret_cast<const std::uint8_t*>(bytes.data());
    if constexpr (std::same_as<Value, parquet::ByteArray>) {
      for (std::size_t i = 0; i < count; at += sizes[i++]) values[i] = {sizes[i], at};
    } else if constexpr (std::same_as<Value, parquet::FixedLenByteArray>) {
      for (std::size_t i = 0; i < count; ++i, at += writer.descr()->type_length())
        values[i] = Value(at);
    } else {
      bytes.copy(reinterpret_cast<char*>(values.get()), bytes.size());
    }
    static_cast<parquet::TypedColumnWriter<Stored>&>(writer).WriteBatch(
        std::ssize(definitions), definitions.data(), repetitions.data(), values.get());
  });
}

void shred(const Column& column, const SchemaField& field, const ColumnSpec& stored,
           std::span<LeafSlice> slices) {
  for (std::size_t row = 0; row < column.size(); ++row) {
    const char* at = column.is_null(row) ? &null_tag : column.texts()[row].data();
    shred_value(at, field, stored, 0, slices);
  }
}

}  // namespace rankfold::detail

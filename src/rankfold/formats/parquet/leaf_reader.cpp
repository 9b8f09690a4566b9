// Reads one leaf with Parquet's low-level column reader, and not through Arrow's arrays. So strings
// stay in their pages without a copy, but each logical type needs a conversion here.

#include "rankfold/formats/parquet/leaf_reader.h"

#include <arrow/util/float16.h>
#include <fmt/format.h>
#include <parquet/statistics.h>

#include <cmath>

#include "rankfold/columns/integer_loops.h"
#include "rankfold/columns/text/calendar.h"
#include "rankfold/formats/parquet/arrow_types.h"

namespace rankfold::detail {
namespace {

using Leaf = parquet::ColumnDescriptor;

template <class To, class From, class Convert>
std::shared_ptr<Column> converted_array(Physical physical, std::span<const From> stored,
                                        std::int32_t scale, Convert convert) {
  auto column = std::make_shared<Column>(physical, stored.size(), scale);
  std::ranges::transform(stored, column->template values<To>().begin(), convert);
  return column;
}

template <class From, class Convert>
ColumnPtr converted_numbers(std::span<const From> stored, Convert convert) {
  NumberBuilder numbers(stored.size());
  for (const From& value : stored) numbers.add(convert(value));
  return numbers.finish();
}

bool is_unsigned_leaf(const Leaf& leaf) {
  return leaf.sort_order() == parquet::SortOrder::UNSIGNED;
}

// Two's complement, with the highest byte first.
Int128 digits_in(std::string_view bytes) {
  const bool is_negative = !bytes.empty() && (bytes[0] & 0x80) != 0;
  for (; bytes.size() > sizeof(Int128); bytes.remove_prefix(1)) {
    if (bytes[0] != (is_negative ? '\xff' : '\0') || ((bytes[1] & 0x80) != 0) != is_negative)
      throw Error("a decimal in Parquet has more than 38 digits");
  }
  Uint128 bits = is_negative ? ~Uint128{0} : 0;
  for (const char byte : bytes) bits = bits << 8U | static_cast<unsigned char>(byte);
  return static_cast<Int128>(bits);
}

void append_uuid(Bytes& out, std::string_view bytes) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i >= 4 && i <= 10 && i % 2 == 0) out.push_back('-');
    for (const int shift : {4, 0}) out.push_back("0123456789abcdef"[bytes[i] >> shift & 15]);
  }
}

// One for each of Parquet's physical types.

ColumnPtr to_column(std::span<const bool> stored, const Leaf& /*leaf*/, const Type& /*type*/) {
  return converted_array<std::int64_t>(Physical::int64, stored, 0, std::identity{});
}

ColumnPtr to_column(std::span<const std::int32_t> stored, const Leaf& leaf, const Type& type) {
  if (type.id == TypeId::null) return nulls(Physical::bytes, stored.size());
  const std::int64_t unit = type.id == TypeId::date ? seconds_in_day : 1;
  const std::int64_t mask = is_unsigned_leaf(leaf) ? std::int64_t{UINT32_MAX} : -1;
  const auto column = std::make_shared<Column>(Physical::int64, stored.size(), type.scale);
  widen_integers(stored, mask, unit, column->values<std::int64_t>().data());
  return column;
}

ColumnPtr to_column(std::span<const std::int64_t> stored, const Leaf& leaf, const Type& type) {
  if (is_unsigned_leaf(leaf))
    return converted_numbers(
        stored, [](std::int64_t bits) { return Decimal{static_cast<std::uint64_t>(bits)}; });
  return converted_array<std::int64_t>(Physical::int64, stored, type.scale, std::identity{});
}

// In nanoseconds, years such as 9999 would wrap around.
ColumnPtr to_column(std::span<const parquet::Int96> stored, const Leaf& /*leaf*/,
                    const Type& type) {
  return converted_array<std::int64_t>(Physical::int64, stored, type.scale,
                                       parquet::Int96GetMicroSeconds);
}

template <std::floating_point Float>
ColumnPtr to_column(std::span<const Float> stored, const Leaf& /*leaf*/, const Type& /*type*/) {
  const auto column = converted_array<double>(Physical::float64, stored, 0, std::identity{});
  column->is_single = std::same_as<Float, float>;
  return column;
}

template <class Array, class BytesOf>
ColumnPtr from_byte_arrays(std::span<const Array> stored, const Leaf& leaf, const Type& type,
                           BytesOf bytes_of) {
  const parquet::LogicalType& logical = *leaf.logical_type();
  if (type.id == TypeId::decimal)
    return converted_numbers(stored, [&](Array value) {
      return Decimal{digits_in(bytes_of(value)), type.scale};
    });
  if (logical.is_float16()) {
    const auto column = converted_array<double>(Physical::float64, stored, 0, [](Array value) {
      return arrow::util::Float16::FromLittleEndian(value.ptr).ToDouble();
    });
    column->is_single = true;
    return column;
  }
  if (!logical.is_UUID() && !logical.is_interval())
    return converted_array<std::string_view>(Physical::bytes, stored, 0, bytes_of);
  TextBuilder texts(stored.size());
  for (const Array value : stored) {
    texts.add_written([&](Bytes& out) {
      logical.is_UUID() ? append_uuid(out, bytes_of(value))
                        : append_interval(out, bytes_of(value).data());
    });
  }
  return texts.finish();
}

ColumnPtr to_column(std::span<const parquet::ByteArray> stored, const Leaf& leaf,
                    const Type& type) {
  return from_byte_arrays(stored, leaf, type, [](parquet::ByteArray value) {
    return std::string_view(value.len == 0 ? "" : reinterpret_cast<const char*>(value.ptr),
                            value.len);
  });
}

ColumnPtr to_column(std::span<const parquet::FixedLenByteArray> stored, const Leaf& leaf,
                    const Type& type) {
  return from_byte_arrays(stored, leaf, type,
                          [size = leaf.type_length()](parquet::FixedLenByteArray value) {
                            return std::string_view(reinterpret_cast<const char*>(value.ptr),
                                                    static_cast<std::size_t>(size));
                          });
}

// The library goes by the counts of each kind of page, which DuckDB does not write.
bool lists_only_dictionary(const parquet::ColumnChunkMetaData& chunk) {
  using enum parquet::Encoding::type;
  const auto is_dictionary = [](auto encoding) {
    return encoding == PLAIN_DICTIONARY || encoding == RLE_DICTIONARY;
  };
  return std::ranges::any_of(chunk.encodings(), is_dictionary) &&
         std::ranges::all_of(chunk.encodings(), [&](auto encoding) {
           return is_dictionary(encoding) || encoding == RLE || encoding == BIT_PACKED;
         });
}

}  // namespace

LeafReader::LeafReader(ParquetFile& file, int group, int leaf, const ColumnSpec& spec,
                       Dictionary dictionary)
    : reader_(file.reader().RowGroup(group)->ColumnWithExposeEncoding(
          leaf, parquet::ExposedEncoding::DICTIONARY)),
      spec_(spec),
      most_definition_(reader_->descr()->max_definition_level()),
      gives_indices_(dictionary == Dictionary::kept &&
                     (reader_->GetExposedEncoding() == parquet::ExposedEncoding::DICTIONARY ||
                      lists_only_dictionary(*file.metadata().RowGroup(group)->ColumnChunk(leaf)))) {
}

template <class Stored>
std::size_t LeafReader::read_as(std::size_t most) {
  using Value = typename Stored::c_type;
  auto& reader = static_cast<parquet::TypedColumnReader<Stored>&>(*reader_);
  const Leaf& leaf = *reader.descr();
  const auto wanted = static_cast<std::int64_t>(most);
  std::int64_t present = 0;

  if (!gives_indices_) {
    const auto read_into = [&](Value* values) {
      return static_cast<std::size_t>(
          reader.ReadBatch(wanted, definitions_.data(), repetitions_.data(), values, &present));
    };
    if (std::same_as<Value, double> ||
        (std::same_as<Value, std::int64_t> && !is_unsigned_leaf(leaf))) {
      const auto column = std::same_as<Value, double>
                              ? std::make_shared<Column>(Physical::float64, most)
                              : std::make_shared<Column>(Physical::int64, most, spec_.type.scale);
      const std::size_t levels = read_into(column->values<Value>().data());
      column->truncate(static_cast<std::size_t>(present));
      values_ = column;
      return levels;
    }
    const auto stored = std::make_unique_for_overwrite<Value[]>(most);
    const std::size_t levels = read_into(stored.get());
    values_ = to_column(std::span<const Value>(stored.get(), static_cast<std::size_t>(present)),
                        leaf, spec_.type);
    return levels;
  }

  const auto indices = std::make_unique_for_overwrite<std::int32_t[]>(most);
  const Value* entries = nullptr;
  std::int32_t size = 0;
  const std::int64_t levels = reader.ReadBatchWithDictionary(
      wanted, definitions_.data(), repetitions_.data(), indices.get(), &present, &entries, &size);
  if (!dictionary_)
    dictionary_ = to_column(std::span<const Value>(entries, static_cast<std::size_t>(size)), leaf,
                            spec_.type);
  const auto coded = std::make_shared<Column>(dictionary_, static_cast<std::size_t>(present));
  std::copy_n(indices.get(), present, coded->values<std::int32_t>().begin());
  if (present > 0 && greatest_index(coded->values<std::uint32_t>()) >= dictionary_->size())
    throw ArrowFailure("an index lies outside its dictionary");
  values_ = coded;
  return static_cast<std::size_t>(levels);
}

std::size_t LeafReader::read(std::size_t most) {
  definitions_.resize(std::max(definitions_.size(), most));
  if (reader_->descr()->max_repetition_level() > 0) repetitions_.resize(definitions_.size());
  return with_physical_type(reader_->type(),
                            [&]<class Stored>(Stored) { return read_as<Stored>(most); });
}

ColumnPtr bounds_of(const ParquetFile& file, int group, int leaf, const ColumnSpec& spec) {
  const auto statistics = file.metadata().RowGroup(group)->ColumnChunk(leaf)->statistics();
  if (!statistics || !statistics->HasMinMax() ||
      statistics->physical_type() == parquet::Type::INT96)
    return nullptr;
  return with_physical_type(statistics->physical_type(), [&]<class Stored>(Stored) -> ColumnPtr {
    using Value = typename Stored::c_type;
    const auto& typed = static_cast<const parquet::TypedStatistics<Stored>&>(*statistics);
    const std::array<Value, 2> ends{typed.min(), typed.max()};
    ColumnPtr bounds = to_column(std::span<const Value>(ends), *statistics->descr(), spec.type);
    if (bounds->physical == Physical::bytes) {
      TextBuilder copies(2);
      for (const std::string_view end : bounds->texts()) copies.add_copy(end);
      return copies.finish();
    }
    if (bounds->physical != Physical::float64) return bounds;
    // NaN is not in the statistics, and follows all else.
    std::const_pointer_cast<Column>(bounds)->values<double>()[1] = NAN;
    return std::isnan(bounds->values<double>()[0]) ? nullptr : bounds;
  });
}

}  // namespace rankfold::detail

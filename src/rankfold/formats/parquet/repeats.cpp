#include "rankfold/formats/parquet/repeats.h"

#include <arrow/type.h>
#include <fmt/format.h>
#include <parquet/column_reader.h>

namespace rankfold::detail {

bool RepeatCounter::suits(const ParquetFile& file, const ParquetFile::Group& group,
                          const ColumnSource& source) {
  if (source.field == nullptr || !source.field->is_leaf()) return false;
  const auto chunk =
      file.metadata().RowGroup(group.number)->ColumnChunk(source.field->column_index);
  return arrow::is_signed_integer(source.field->field->type()->id()) ||
         (source.type == CellType::text && chunk->type() == parquet::Type::BYTE_ARRAY &&
          chunk->has_dictionary_page());
}

void RepeatCounter::count(const ParquetFile::Group& group) {
  const parquet::Type::type type = file_.metadata().schema()->Column(leaf_)->physical_type();
  holds_strings_ = type == parquet::Type::BYTE_ARRAY;
  slots_.resize(holds_strings_ ? 1U << 11U : 1U << 17U);
  if (holds_strings_) return count_as<parquet::ByteArrayType>(group);
  type == parquet::Type::INT32 ? count_as<parquet::Int32Type>(group)
                               : count_as<parquet::Int64Type>(group);
}

template <class Type>
void RepeatCounter::count_as(const ParquetFile::Group& group) {
  constexpr std::uint64_t batch = 16384;
  using Value = typename Type::c_type;
  std::vector<std::int16_t> levels(batch);
  std::vector<Value> values(batch);
  std::shared_ptr<parquet::ColumnReader> reader;
  const std::size_t mask = slots_.size() - 1;
  for (std::uint64_t left = group.rows; left > 0;) {
    std::int64_t present = 0;
    std::int64_t rows = 0;
    try {
      if (!reader) reader = file_.reader().parquet_reader()->RowGroup(group.number)->Column(leaf_);
      rows = static_cast<parquet::TypedColumnReader<Type>&>(*reader).ReadBatch(
          static_cast<std::int64_t>(std::min(left, batch)), levels.data(), nullptr, values.data(),
          &present);
      if (rows == 0) throw ArrowFailure("a column has too few values");
    } catch (const std::exception& failure) {
      file_.explain(failure, &group, {leaf_});
    }
    left -= static_cast<std::uint64_t>(rows);
    for (const Value& value : std::span(values).first(static_cast<std::size_t>(present))) {
      Slot next{0, 0, 0};
      if constexpr (std::is_integral_v<Value>) {
        next.bits = static_cast<std::uint64_t>(std::int64_t{value});
      } else {
        next = {std::bit_cast<std::uint64_t>(value.ptr), value.len, 0};
      }
      Slot& slot = slots_[(std::is_integral_v<Value> ? next.bits : next.bits / 4) & mask];
      if (slot.bits != next.bits || slot.size != next.size || slot.repeats == UINT32_MAX)
          [[unlikely]] {
        give(slot);
        slot = next;
      }
      ++slot.repeats;
    }
    if (holds_strings_) flush();  // the next batch may reuse their addresses
    visit_({}, static_cast<std::uint64_t>(rows - present));
  }
}

void RepeatCounter::give(Slot& slot) {
  if (slot.repeats == 0) return;
  if (holds_strings_) {
    visit_({std::bit_cast<const char*>(slot.bits), slot.size}, slot.repeats);
  } else {
    const fmt::format_int text(static_cast<std::int64_t>(slot.bits));
    visit_({text.data(), text.size()}, slot.repeats);
  }
  slot.repeats = 0;
}

void RepeatCounter::flush() {
  for (Slot& slot : slots_) give(slot);
}

}  // namespace rankfold::detail

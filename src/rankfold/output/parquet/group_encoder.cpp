#include "rankfold/output/parquet/group_encoder.h"

#include <absl/time/civil_time.h>
#include <arrow/api.h>
#include <arrow/io/memory.h>
#include <parquet/arrow/writer.h>

#include "rankfold/base/raw_bytes.h"
#include "rankfold/formats/parquet/arrow_support.h"

namespace rankfold::detail {
namespace {

// A group is held as it is built, with room to grow, as the writer's dictionaries and pages, and
// encoded.
constexpr std::size_t copies_of_group = 6;
constexpr std::int64_t most_rows = 1 << 20;

[[noreturn]] void refuse_cell(std::string_view cell, const arrow::DataType& type) {
  throw Error(excerpt(cell) + " cannot be written to Parquet as " + type.ToString());
}

std::optional<std::int64_t> ticks_in(std::string_view cell, arrow::TimeUnit::type unit) {
  if (cell.ends_with('Z')) cell.remove_suffix(1);
  std::string whole(take_until(cell, "."));
  std::ranges::replace(whole, ' ', 'T');
  std::string fraction(cell);
  fraction.resize(unit == arrow::TimeUnit::NANO ? 9 : 6, '0');
  absl::CivilSecond time;
  const auto rest = parse_exactly<std::int64_t>(fraction);
  if (!rest || !absl::ParseLenientCivilTime(whole, &time)) return std::nullopt;
  const Int128 ticks = Int128{time - absl::CivilSecond(1970)} *
                           (unit == arrow::TimeUnit::NANO ? 1'000'000'000 : 1'000'000) +
                       *rest;
  return ticks < INT64_MIN || ticks > INT64_MAX ? std::nullopt
                                                : std::optional(static_cast<std::int64_t>(ticks));
}

std::optional<std::int32_t> days_in(std::string_view cell) {
  absl::CivilDay day;
  if (!absl::ParseCivilTime(std::string(cell), &day)) return std::nullopt;
  return static_cast<std::int32_t>(day - absl::CivilDay(1970));
}

std::optional<arrow::Decimal128> decimal_in(std::string_view cell, const arrow::DataType& type) {
  arrow::Decimal128 value;
  std::int32_t digits = 0;
  std::int32_t scale = 0;
  if (!arrow::Decimal128::FromString(cell, &value, &digits, &scale).ok()) return std::nullopt;
  return checked_by_arrow(
      value.Rescale(scale, static_cast<const arrow::DecimalType&>(type).scale()));
}

template <class Builder, class Value>
void append_parsed(arrow::ArrayBuilder& builder, const std::optional<Value>& value,
                   std::string_view cell) {
  if (!value) refuse_cell(cell, *builder.type());
  checked_by_arrow(static_cast<Builder&>(builder).Append(*value));
}

void append_spelled(arrow::ArrayBuilder& builder, const arrow::DataType& type,
                    std::string_view cell) {
  switch (type.id()) {
    case arrow::Type::INT64:
      return append_parsed<arrow::Int64Builder>(builder, parse_exactly<std::int64_t>(cell), cell);
    case arrow::Type::UINT64:
      return append_parsed<arrow::UInt64Builder>(builder, parse_exactly<std::uint64_t>(cell), cell);
    case arrow::Type::DOUBLE:
      return append_parsed<arrow::DoubleBuilder>(builder, parse_exactly<double>(cell), cell);
    case arrow::Type::FLOAT:
      return append_parsed<arrow::FloatBuilder>(builder, parse_exactly<float>(cell), cell);
    case arrow::Type::DECIMAL128:
      return append_parsed<arrow::Decimal128Builder>(builder, decimal_in(cell, type), cell);
    case arrow::Type::BOOL:
      return append_parsed<arrow::BooleanBuilder>(builder, std::optional(cell == "true"), cell);
    case arrow::Type::DATE32:
      return append_parsed<arrow::Date32Builder>(builder, days_in(cell), cell);
    case arrow::Type::TIME64:
      return append_parsed<arrow::Time64Builder>(
          builder,
          ticks_in("1970-01-01 " + std::string(cell),
                   static_cast<const arrow::TimeType&>(type).unit()),
          cell);
    case arrow::Type::TIMESTAMP:
      return append_parsed<arrow::TimestampBuilder>(
          builder, ticks_in(cell, static_cast<const arrow::TimestampType&>(type).unit()), cell);
    default:
      checked_by_arrow(static_cast<arrow::BinaryBuilder&>(builder).Append(cell));
  }
}

}  // namespace

// The page index is left out, since its offsets would be wrong once a group has moved.
std::shared_ptr<parquet::WriterProperties> writer_properties(std::int64_t rows_at_once) {
  return parquet::WriterProperties::Builder()
      .memory_pool(arrow::system_memory_pool())
      ->compression(parquet::Compression::ZSTD)
      ->enable_page_checksum()
      ->disable_write_page_index()
      ->write_batch_size(rows_at_once)
      ->max_row_group_length(most_rows)
      ->build();
}

GroupEncoder::GroupEncoder(Engine& engine, const Output& output, const RowPlan& plan,
                           std::shared_ptr<arrow::Schema> schema)
    : ColumnSink(output, plan),
      bytes(engine.pool),
      comm_(engine.comm),
      schema_(std::move(schema)),
      most_bytes_(std::min(engine.pool.share(shares::row_group) / copies_of_group, 64 * mib)),
      memory_(engine.pool, copies_of_group * most_bytes_) {
  for (const auto& field : schema_->fields()) {
    const bool is_json = field->type()->id() == arrow::Type::EXTENSION;
    builders_.push_back(checked_by_arrow(
        arrow::MakeBuilder(is_json ? arrow::utf8() : field->type(), arrow::system_memory_pool())));
    ids_.push_back(builders_.back()->type()->id());
  }
}

void GroupEncoder::start_segment(std::uint32_t number) {
  if (number != segment_ + 1 && has_rows()) end_group();
  segment_ = number;
}

void GroupEncoder::take(std::size_t column, CellType type, std::string_view cell) {
  bytes_held_ += cell.size() + 8;
  longest_cell_ = std::max(longest_cell_, cell.size());
  if (is_missing(type, cell)) return checked_by_arrow(builders_[column]->AppendNull());
  if (ids_[column] == arrow::Type::STRING) check_is_utf8(cell, "Parquet", output_.name());
  append_spelled(*builders_[column], *schema_->fields()[column]->type(), cell);
}

template <class Builder>
void GroupEncoder::take_number(std::size_t column, CellType type,
                               typename Builder::value_type cell) {
  if (ids_[column] == Builder::TypeClass::type_id) {
    bytes_held_ += sizeof cell;
    return checked_by_arrow(static_cast<Builder&>(*builders_[column]).Append(cell));
  }
  spelled_.clear();
  append_number(spelled_, cell);
  take(column, type, spelled_.view());
}

void GroupEncoder::take(std::size_t column, std::int64_t cell) {
  take_number<arrow::Int64Builder>(column, CellType::integer, cell);
}
void GroupEncoder::take(std::size_t column, double cell) {
  take_number<arrow::DoubleBuilder>(column, CellType::real, cell);
}
void GroupEncoder::take(std::size_t column, float cell) {
  take_number<arrow::FloatBuilder>(column, CellType::single, cell);
}

void GroupEncoder::take_row_end(std::size_t cells) {
  check_row_width(output_, cells, builders_.size());
  if (++rows_ == most_rows || bytes_held_ >= most_bytes_) end_group();
}

void GroupEncoder::end_group() {
  arrow::ArrayVector arrays;
  for (const auto& builder : builders_) {
    const auto& type = schema_->fields()[arrays.size()]->type();
    const auto array = checked_by_arrow(builder->Finish());
    arrays.push_back(type->id() == arrow::Type::EXTENSION
                         ? arrow::ExtensionType::WrapArray(type, array)
                         : array);
  }
  // The writer ends a page only between batches, and readers hold whole pages.
  const auto rows_at_once =
      static_cast<std::int64_t>(std::clamp<std::size_t>(mib / (longest_cell_ + 1), 1, 1024));
  arrow::MemoryPool* const pool = arrow::system_memory_pool();
  const auto stream = checked_by_arrow(arrow::io::BufferOutputStream::Create(64 * kib, pool));
  checked_by_arrow(parquet::arrow::WriteTable(*arrow::Table::Make(schema_, arrays, rows_), pool,
                                              stream, most_rows, writer_properties(rows_at_once)));
  const std::shared_ptr<arrow::Buffer> buffer = checked_by_arrow(stream->Finish());
  std::string_view file(*buffer);
  file.remove_prefix(parquet_magic.size());
  file.remove_suffix(parquet_magic.size() + sizeof(std::uint32_t));
  const std::size_t size = file.size() - load<std::uint32_t>(file.data() + file.size());
  bytes.append(file.substr(0, size));
  groups.push_back({segment_, size, std::string(file.substr(size))});
  rows_ = 0;
  bytes_held_ = longest_cell_ = 0;
  comm_.poll();
}

}  // namespace rankfold::detail

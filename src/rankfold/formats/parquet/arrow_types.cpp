// Maps Arrow's types to ours, and back.

#include "rankfold/formats/parquet/arrow_types.h"

#include <arrow/buffer.h>
#include <arrow/extension/json.h>
#include <arrow/extension_type.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/text/calendar.h"
#include "rankfold/columns/text/parse_time.h"
#include "rankfold/columns/text/value_text.h"
#include "rankfold/formats/parquet/arrow_support.h"

namespace rankfold::detail {
namespace {

using ArrowId = arrow::Type;

template <class Derived>
const Derived& as_arrow(const arrow::DataType& type) {
  return static_cast<const Derived&>(type);
}

std::uint8_t scale_of(arrow::TimeUnit::type unit) { return static_cast<std::uint8_t>(3 * unit); }
arrow::TimeUnit::type unit_for(const Type& type) {
  return type.scale > 6 ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO;
}

Type type_of_leaf(const arrow::DataType& type) {
  const ArrowId::type id = type.id();
  if (id == ArrowId::DICTIONARY)
    return type_of_leaf(*as_arrow<arrow::DictionaryType>(type).value_type());
  if (id == ArrowId::EXTENSION) {
    const auto& extension = as_arrow<arrow::ExtensionType>(type);
    if (extension.extension_name() == "arrow.json") return {TypeId::json};
    return extension.extension_name() == "arrow.uuid" ? Type{}
                                                      : type_of_leaf(*extension.storage_type());
  }
  if (id == ArrowId::NA) return {TypeId::null};
  if (id == ArrowId::BOOL) return {TypeId::boolean};
  if (arrow::is_integer(id)) {
    const std::uint8_t digits =
        id == ArrowId::UINT64 ? 20 : (type.bit_width() < 64 ? 10 : Type::int64_digits);
    return {TypeId::integer, digits};
  }
  if (arrow::is_floating(id))
    return {TypeId::real, static_cast<std::uint8_t>(id == ArrowId::DOUBLE ? 64 : 32)};
  if (arrow::is_decimal(id)) {
    const auto& decimal = as_arrow<arrow::DecimalType>(type);
    return {TypeId::decimal, static_cast<std::uint8_t>(decimal.precision()),
            static_cast<std::uint8_t>(decimal.scale())};
  }
  if (id == ArrowId::DATE32 || id == ArrowId::DATE64) return {TypeId::date};
  if (id == ArrowId::TIME32 || id == ArrowId::TIME64)
    return {TypeId::time, 0, scale_of(as_arrow<arrow::TimeType>(type).unit())};
  if (id == ArrowId::DURATION)
    return {TypeId::interval, 0, scale_of(as_arrow<arrow::DurationType>(type).unit())};
  if (id == ArrowId::TIMESTAMP) {
    const auto& timestamp = as_arrow<arrow::TimestampType>(type);
    return {TypeId::timestamp, 0, scale_of(timestamp.unit()), !timestamp.timezone().empty()};
  }
  const bool is_binary =
      arrow::is_binary(id) || id == ArrowId::BINARY_VIEW || id == ArrowId::FIXED_SIZE_BINARY;
  return {is_binary ? TypeId::bytes : TypeId::text};
}

ColumnSpec bare_spec_of(const parquet::arrow::SchemaField& field,
                        const parquet::SchemaDescriptor& leaves) {
  ColumnSpec spec{.name = field.field->name(), .is_nullable = field.field->nullable()};
  if (field.is_leaf()) {
    const bool is_interval = leaves.Column(field.column_index)->logical_type()->is_interval();
    spec.type = is_interval ? Type{TypeId::interval, 0, 3} : type_of_leaf(*field.field->type());
    if (is_interval) spec.storage = Storage::text;
    return spec;
  }
  const ArrowId::type id = field.field->type()->storage_id();
  spec.type.id =
      id == ArrowId::STRUCT ? TypeId::record : (id == ArrowId::MAP ? TypeId::map : TypeId::list);
  for (const auto& child : (id == ArrowId::MAP ? field.children[0] : field).children)
    spec.type.members.push_back(bare_spec_of(child, leaves));
  return spec;
}

std::shared_ptr<arrow::DataType> arrow_type_for(const Type& type) {
  arrow::FieldVector members;
  for (const ColumnSpec& member : type.members) members.push_back(arrow_field_for(member));
  switch (type.id) {
    case TypeId::boolean:
      return arrow::boolean();
    case TypeId::integer:
      return type.precision > Type::int64_digits ? arrow::uint64() : arrow::int64();
    case TypeId::decimal:
      return type.precision <= most_decimal_digits ? arrow::decimal128(type.precision, type.scale)
                                                   : arrow::decimal256(type.precision, type.scale);
    case TypeId::real:
      return type.precision == 64 ? arrow::float64() : arrow::float32();
    case TypeId::date:
      return arrow::date32();
    case TypeId::timestamp:
      return arrow::timestamp(unit_for(type), type.is_utc ? "UTC" : "");
    case TypeId::time:
      return arrow::time64(unit_for(type));
    case TypeId::interval:
      return arrow::duration(unit_for(type));
    case TypeId::bytes:
      return arrow::binary();
    case TypeId::json:
      return arrow::extension::json();
    case TypeId::list:
      return arrow::list(members[0]);
    case TypeId::record:
      return arrow::struct_(members);
    case TypeId::map:
      return arrow::map(members[0]->type(), members[1]);
    default:
      return arrow::utf8();
  }
}

}  // namespace

ColumnSpec spec_of(const parquet::arrow::SchemaField& field,
                   const parquet::SchemaDescriptor& leaves) {
  ColumnSpec spec = bare_spec_of(field, leaves);
  spec.arrow_field = checked_by_arrow(arrow::ipc::SerializeSchema(arrow::Schema({field.field}),
                                                                  arrow::system_memory_pool()))
                         ->ToString();
  return spec;
}

std::shared_ptr<arrow::Field> arrow_field_for(const ColumnSpec& spec) {
  if (spec.arrow_field.empty()) {
    const bool is_stored_interval =
        spec.type.id == TypeId::interval && spec.storage == Storage::text;
    const auto type =
        is_stored_interval ? arrow::fixed_size_binary(interval_bytes) : arrow_type_for(spec.type);
    return arrow::field(spec.name, type, spec.is_nullable);
  }
  arrow::io::BufferReader stored(arrow::Buffer::FromString(spec.arrow_field));
  arrow::ipc::DictionaryMemo dictionaries;
  const auto field = checked_by_arrow(arrow::ipc::ReadSchema(&stored, &dictionaries))->field(0);
  return field->WithName(spec.name)->WithNullable(spec.is_nullable);
}

void append_interval(Bytes& out, const char* stored) {
  const auto [months, days, milliseconds] = load<std::array<std::uint32_t, 3>>(stored);
  if (months > 0) out.append(fmt::format("{} months ", months));
  if (days > 0) out.append(fmt::format("{}-", days));
  append_duration(out, {milliseconds, 3}, false);
}

void store_interval(char* to, std::string_view text) {
  const bool has_months = text.find(' ') != npos;
  const auto months = has_months ? parse_exactly<std::uint32_t>(take_until(text, " months ")) : 0;
  const auto days =
      text.find('-') != npos ? parse_exactly<std::uint32_t>(take_until(text, "-")) : 0;
  const Decimal seconds = parse_duration(text).value_or(ParsedDuration{}).seconds;
  store(to, std::array{months.value_or(0), days.value_or(0),
                       static_cast<std::uint32_t>(seconds.floor_at_scale(3))});
}

}  // namespace rankfold::detail

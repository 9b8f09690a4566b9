#include "rankfold/output/parquet/type_survey.h"

#include <arrow/extension/json.h>
#include <arrow/type.h>

namespace rankfold::detail {
namespace {

constexpr std::uint32_t bits_of(std::same_as<CellType> auto... types) {
  return ((1U << static_cast<unsigned>(types)) | ...);
}

void note_integer(ColumnFacts& facts, std::int64_t cell) {
  constexpr std::int64_t exact = std::int64_t{1} << 53U;
  facts.has_negative |= cell < 0;
  facts.exceeds_double |= cell > exact || cell < -exact;
  facts.whole_digits = std::max(facts.whole_digits, 19U);
}

}  // namespace

void ColumnFacts::add(const ColumnFacts& other) {
  types |= other.types;
  types_of_nulls |= other.types_of_nulls;
  whole_digits = std::max(whole_digits, other.whole_digits);
  fraction_digits = std::max(fraction_digits, other.fraction_digits);
  has_negative |= other.has_negative;
  exceeds_double |= other.exceeds_double;
  exceeds_signed |= other.exceeds_signed;
  exceeds_unsigned |= other.exceeds_unsigned;
}

std::shared_ptr<arrow::DataType> ColumnFacts::arrow_type() const {
  using enum CellType;
  const std::uint32_t seen = types != 0 ? types : types_of_nulls & ~bits_of(missing);
  const auto is_within = [&](auto... allowed) {
    return seen != 0 && (seen & ~bits_of(allowed...)) == 0;
  };
  const auto unit = fraction_digits > 6 ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO;
  if (is_within(integer) && !exceeds_signed) return arrow::int64();
  if (is_within(integer) && !exceeds_unsigned && !has_negative) return arrow::uint64();
  if (const std::uint32_t digits = whole_digits + fraction_digits;
      is_within(integer, decimal) && digits <= 38)
    return arrow::decimal128(digits <= 18 ? 18 : 38, static_cast<std::int32_t>(fraction_digits));
  if (is_within(single)) return arrow::float32();
  if (is_within(integer, decimal, real, single) && !exceeds_double) return arrow::float64();
  if (is_within(boolean)) return arrow::boolean();
  if (is_within(json)) return arrow::extension::json();
  if (is_within(date)) return arrow::date32();
  if (is_within(clock)) return arrow::time64(unit);
  if (is_within(date, timestamp)) return arrow::timestamp(unit);
  if (is_within(instant)) return arrow::timestamp(unit, "UTC");
  return (seen & bits_of(binary)) != 0 ? arrow::binary() : arrow::utf8();
}

void TypeSurvey::take(std::size_t column, CellType type, std::string_view cell) {
  ColumnFacts& facts = columns[column];
  (is_missing(type, cell) ? facts.types_of_nulls : facts.types) |= bits_of(type);
  if (cell.empty() ||
      (type != CellType::integer && type != CellType::decimal && type < CellType::clock))
    return;
  if (type == CellType::integer) {
    if (const auto plain = parse_exactly<std::int64_t>(cell)) return note_integer(facts, *plain);
    facts.exceeds_signed = true;
    facts.exceeds_unsigned |= !parse_exactly<std::uint64_t>(cell);
  }
  if (cell.ends_with('Z')) cell.remove_suffix(1);
  const std::string_view whole = take_until(cell, ".");
  facts.fraction_digits = std::max(facts.fraction_digits, static_cast<std::uint32_t>(cell.size()));
  if (type >= CellType::clock) return;
  const std::size_t sign = whole.starts_with('-') ? 1 : 0;
  facts.has_negative |= sign > 0;
  facts.whole_digits =
      std::max(facts.whole_digits, static_cast<std::uint32_t>(whole.size() - sign));
  facts.exceeds_double |= whole.size() + cell.size() > 15;
}

void TypeSurvey::take(std::size_t column, std::int64_t cell) {
  columns[column].types |= bits_of(CellType::integer);
  note_integer(columns[column], cell);
}

void TypeSurvey::take(std::size_t column, double /*cell*/) {
  columns[column].types |= bits_of(CellType::real);
}
void TypeSurvey::take(std::size_t column, float /*cell*/) {
  columns[column].types |= bits_of(CellType::single);
}

}  // namespace rankfold::detail

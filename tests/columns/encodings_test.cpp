#include <fmt/format.h>

#include "rankfold/columns/row_codec.h"
#include "rankfold/columns/sort_key.h"
#include "support/catch.h"
#include "support/columns.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

namespace {

Decimal random_decimal(Random& random) {
  Int128 digits = 0;
  for (std::size_t left = random.below(random.below(2) == 0 ? 4 : 38); left > 0; --left)
    digits = 10 * digits + random.below(3) * random.below(5);
  return {random.below(2) == 0 ? digits : -digits, static_cast<std::int32_t>(random.below(30)) - 8};
}

// The reference: sign, then the digits of a fixed width.
int compare_as_text(const Decimal& a, const Decimal& b) {
  const auto digits_of = [](const Decimal& number) {
    const std::string digits =
        fmt::format("{}", number.digits < 0 ? -number.digits : number.digits);
    return fmt::format("{:0>90}",
                       digits + std::string(static_cast<std::size_t>(30 - number.scale), '0'));
  };
  const auto sign_of = [](auto number) { return (number > 0 ? 1 : 0) - (number < 0 ? 1 : 0); };
  if (sign_of(a.digits) != sign_of(b.digits)) return sign_of(sign_of(a.digits) - sign_of(b.digits));
  return sign_of(a.digits) * sign_of(digits_of(a).compare(digits_of(b)));
}

CellTexts sorted_by_keys(const CellTexts& cells, bool descends) {
  const std::array columns{KeyColumn{values_in(cells), column_with(cells), descends}};
  const ColumnPtr keys = sort_keys(columns, cells.size());
  std::vector<std::uint32_t> rows = all_rows(cells.size());
  std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) { return keys->texts()[row]; });
  return cells_of(take(columns[0].texts, rows));
}

}  // namespace

TEST_CASE("decimals and their sort keys compare as their values do") {
  Random random(1);
  for (int round = 0; round < 5000; ++round) {
    const Decimal a = random_decimal(random);
    const Decimal b = random_decimal(random);
    INFO(fmt::format("{}e{} and {}e{}", a.digits, -a.scale, b.digits, -b.scale));
    Bytes key_of_a;
    Bytes key_of_b;
    append_sort_key(key_of_a, a);
    append_sort_key(key_of_b, b);
    const int expected = compare_as_text(a, b);
    REQUIRE(std::clamp(compare(a, b), -1, 1) == expected);
    REQUIRE(std::clamp(key_of_a.view().compare(key_of_b.view()), -1, 1) == expected);
    REQUIRE(compare(number_of_sort_key(key_of_a.view()), a) == 0);
  }
}

TEST_CASE("words follow the numbers, and nulls the words, in both directions") {
  const CellTexts cells{"NA", "X", "10", "", "-inf", "9.5", "MT", "1e300"};
  CHECK(sorted_by_keys(cells, false) ==
        CellTexts{"-inf", "9.5", "10", "1e300", "MT", "X", "NA", ""});
  CHECK(sorted_by_keys(cells, true) ==
        CellTexts{"1e300", "10", "9.5", "-inf", "X", "MT", "NA", ""});
}

TEST_CASE("rows come back from their bytes") {
  Random random(2);
  CellTexts texts(300);
  NumberBuilder numbers(texts.size());
  for (std::string& text : texts) {
    text = random.text(200, std::string_view("a\0\1\xff", 4));
    random.below(9) == 0 ? numbers.add_null() : numbers.add(random_decimal(random));
  }
  const std::array<ColumnPtr, 2> columns{numbers.finish(), column_with(texts)};
  const RowCodec codec({RowCodec::Kind::number, RowCodec::Kind::bytes});
  const ColumnPtr encoded = codec.encode(columns, texts.size());
  const std::vector<ColumnPtr> decoded = codec.decode(encoded->texts());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (std::size_t row = 0; row < texts.size(); ++row) {
      REQUIRE(decoded[i]->is_null(row) == columns.at(i)->is_null(row));
      if (!decoded[i]->is_null(row)) REQUIRE(compare(*decoded[i], row, *columns.at(i), row) == 0);
    }
  }
}

TEST_CASE("times and durations are printed as they are read") {
  const CellTexts times{"1969-12-31T23:59:59.999999999Z", "2024-02-29T00:00:00.500Z", "",
                        "2300-01-01T12:00:00Z"};
  CHECK(cells_of(values_in(times, Family::time), {.type = {TypeId::timestamp, 0, 9, true}}) ==
        times);
  const CellTexts durations{"00:00:01", "12-23:59:59.250", "-01:00:00"};
  CHECK(cells_of(values_in(durations, Family::duration), {.type = {TypeId::interval, 0, 3}}) ==
        durations);
}

TEST_CASE("rows are taken with their nulls, and through a dictionary") {
  const ColumnPtr column = column_with({"a", "", "c"});
  CHECK(cells_of(take_or_null(column, std::array{2U, no_row, 1U, 0U})) ==
        CellTexts{"c", "", "", "a"});
  const auto indices = std::make_shared<Column>(column_with({"x", "y"}), 3);
  std::ranges::copy(std::array{1U, 0U, 0U}, indices->values<std::uint32_t>().begin());
  indices->set_null(1);
  CHECK(cells_of(take(indices, std::array{2U, 1U, 0U})) == CellTexts{"x", "", "y"});
}

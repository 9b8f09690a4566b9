#include "rankfold/columns/name_index.h"
#include "rankfold/columns/text/type_inference.h"
#include "support/catch.h"
#include "support/columns.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

namespace {

CellCounts counts_of(const CellTexts& cells, Family likely = Family::none) {
  CellCounts counts;
  counts.add(*column_with(cells), Storage::text, CellParser({}), likely);
  return counts;
}

ColumnSpec inferred(const CellTexts& cells) {
  ColumnSpec spec{.storage = Storage::text};
  counts_of(cells).describe(spec);
  return spec;
}

}  // namespace

TEST_CASE("a column has the type that most of its cells bear out") {
  CHECK(inferred({"1", "NA", "", "-20"}).type == Type::integer());
  CHECK(inferred({"1", "2.50", "-0.125"}).type == Type::decimal(1, 3));
  CHECK(inferred({"1", "inf", "2.5"}).type == Type::real());
  CHECK(inferred({"TRUE", "false"}).type.id == TypeId::boolean);
  CHECK(inferred({"2024-05-29", "Unknown"}).type.id == TypeId::date);
  CHECK(inferred({"2024-05-29", "2024-05-29 14:00"}).type.id == TypeId::timestamp);
  CHECK(inferred({"2024-05-29T14:00:00+02:00"}).type.is_utc);
  CHECK(inferred({"1-02:03:04", "00:10:00"}).type.id == TypeId::interval);
  CHECK(inferred({"00a1df", "5002e1", "1b44aa"}).type.id == TypeId::text);
}

TEST_CASE("values that would lose something order by their type, and are written as text") {
  for (const auto& [cells, family] : {std::pair(CellTexts{"007", "12"}, Family::number),
                                      std::pair(CellTexts{"1", "2", "X"}, Family::number),
                                      std::pair(CellTexts{"2024-01", "2023-12"}, Family::time)}) {
    CAPTURE(cells);
    CHECK(inferred(cells).type.family() == family);
    CHECK(inferred(cells).written_type().id == TypeId::text);
  }
}

TEST_CASE("counts of cells do not depend on the batches or on the first guess") {
  const CellTexts kinds{"1",          "-30",
                        "2.5",        "007",
                        "1e9",        "NA",
                        "",           "x",
                        "2024-05-29", "1,234",
                        "true",       "2024-05-29T14:00:00.25Z",
                        "12:00:01",   "123456789012345678901",
                        "inf"};
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    std::array<CellTexts, 2> halves;
    CellTexts all;
    for (std::size_t left = random.below(9); left > 0; --left)
      halves.at(random.below(2)).push_back(all.emplace_back(kinds[random.below(kinds.size())]));
    CAPTURE(all);
    const CellCounts sum =
        counts_of(halves[0], Family::number) + counts_of(halves[1], Family::time);
    CHECK(sum.counts == counts_of(all).counts);
    CHECK(sum.maxima == counts_of(all).maxima);
  }
}

TEST_CASE("addresses are words, unless their dots could separate thousands") {
  for (const char* cell :
       {"1.2.3.4", "10.200.100.20", "1.234.567.890", "123.456.789.012", "0.123.456.789",
        "1234.567.8.901", "1.2.2024", "1.2.3.4.5", "1.2.3.x", "...1234"}) {
    CAPTURE(cell);
    CHECK(counts_of({cell}).counts == counts_of({cell}, Family::number).counts);
  }
  CHECK(inferred({"10.0.0.1"}).type.id == TypeId::text);
}

TEST_CASE("two types widen to one that holds both") {
  CHECK(common_type(Type::integer(), Type::decimal(3, 2)) == Type::decimal(19, 2));
  CHECK(common_type(Type::decimal(36, 2), Type::decimal(2, 30)) == Type::real());
  CHECK(common_type({TypeId::date}, {TypeId::timestamp}).id == TypeId::timestamp);
  CHECK(common_type({TypeId::null}, Type::real()) == Type::real());
  CHECK(common_type({TypeId::date}, Type::integer()).id == TypeId::text);
}

TEST_CASE("a strict parse names each cell that has no value") {
  const ColumnSpec spec{.storage = Storage::text, .locale = {.marks = comma_only}};
  RowFaults faults;
  const ColumnPtr numbers = parse_column(column_with({"1.234,5", "NA", "two", "(3)", ""}), spec,
                                         {Family::number, Strictness::strict}, faults);
  CHECK(cells_of(numbers, {.type = Type::decimal(4, 1)}) == CellTexts{"1234.5", "", "", "-3", ""});
  REQUIRE(faults.size() == 1);
  CHECK(faults[0].row == 2);
  CHECK(faults[0].reason.starts_with("\"two\" is not a number"));
}

TEST_CASE("only the cells that another locale would misread are rewritten") {
  const CellParser commas({.marks = comma_only});
  const CellParser points({.marks = point_only});
  const auto cells = column_with({"3,5", "1.200", "17", "NA", ""});
  CHECK(cells_of(with_locale(cells, Family::number, commas, points)) ==
        CellTexts{"3.5", "1200", "17", "NA", ""});
}

TEST_CASE("an exact name wins over one in another letter case") {
  const CellTexts names{"t", "T", "Town", "2"};
  const NameIndex index(names);
  CHECK(index.find("T") == 1);
  CHECK(index.find("town") == 2);
  CHECK(index.find_by_name_or_number("2") == 3);
  CHECK(index.find_by_name_or_number("3") == 2);
  CHECK(!index.find("tow"));
  CHECK(made_different({"a", "a_2", "a"}) == CellTexts{"a", "a_2", "a_3"});
}

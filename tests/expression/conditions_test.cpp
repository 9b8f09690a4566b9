#include "support/catch.h"
#include "support/sample_table.h"

using namespace rankfold;
using namespace rankfold::detail;

namespace {
using Rows = std::vector<std::uint32_t>;
}

TEST_CASE("comparisons go by the type") {
  SampleTable table = sample_table();
  CHECK(table.rows_where("n > 9") == Rows{0, 3});
  CHECK(table.rows_where("n = 9.5") == Rows{3});
  CHECK(table.rows_where("n >= '10'") == Rows{0});
  CHECK(table.rows_where("n = m") == Rows{1});
  CHECK(table.rows_where("n < m") == Rows{3});
  CHECK(table.rows_where("n between 9 and 9.5") == Rows{1, 3});
  CHECK(table.rows_where("m in (1, 2e0, 9)") == Rows{0, 1, 2, 4});
  CHECK(table.rows_where("day > '2024-04-30'") == Rows{1, 3});
  CHECK(table.rows_where("day < timestamp '2024-04-30 00:00:00.001'") == Rows{0, 4});
  CHECK(table.rows_where("land > 'NA'") == Rows{1, 3, 4});
  CHECK(table.faults.empty());
}

TEST_CASE("patterns see the cell as it was written") {
  SampleTable table = sample_table();
  CHECK(table.rows_where("n like '%.50'") == Rows{3});
  CHECK(table.rows_where("land like 'N_'") == Rows{0, 1, 4});
  CHECK(table.rows_where("land ~ '(?i)^no'") == Rows{1, 3});
  CHECK(table.rows_where("day !~ '2024$'") == Rows{3, 4});
}

TEST_CASE("a comparison with null is neither true nor false") {
  SampleTable table = sample_table();
  CHECK(table.rows_where("n is null") == Rows{2, 4});
  CHECK(table.rows_where("land is null") == Rows{2});
  CHECK(table.rows_where("not n > 9") == Rows{1});
  CHECK(table.rows_where("n not in (9, 10)") == Rows{3});
  CHECK(table.rows_where("n > 9 or m = 1") == Rows{0, 2, 3});
  CHECK(table.rows_where("not (n > 9 and m = 1)") == Rows{0, 1, 3, 4});
}

TEST_CASE("a word among numbers is a fault only in a row that needs it") {
  SampleTable table = sample_table();
  CHECK(table.rows_where("chr > 2") == Rows{2, 3});
  REQUIRE(table.faults.size() == 2);
  CHECK(table.faults[0].row == 1);
  CHECK(table.faults[1].row == 4);
  CHECK(table.rows_where("chr in ('X', 'Y') or chr > 2") == Rows{1, 2, 3, 4});
  CHECK(table.faults.empty());
  CHECK(table.rows_where("chr != '3'") == Rows{0, 1, 2, 4});
  CHECK(table.faults.empty());
}

TEST_CASE("and binds more tightly than or") {
  const ParsedExpression parsed = parse_condition("a = 1 OR b = 'it''s' AND NOT \"c d\" IS NULL");
  REQUIRE(parsed.text == "or");
  const ParsedExpression& both = parsed.arguments.at(1);
  REQUIRE(both.text == "and");
  CHECK(both.arguments.at(0).arguments.at(1).text == "it's");
  CHECK(both.arguments.at(1).arguments.at(0).arguments.at(0).text == "c d");
  CHECK_THROWS_AS(parse_condition("a = 1 and"), UsageError);
  CHECK_THROWS_AS(parse_condition(std::string(100000, '(')), UsageError);
}

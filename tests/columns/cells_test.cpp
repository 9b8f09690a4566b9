#include "rankfold/columns/text/parse_time.h"
#include "support/catch.h"

using namespace rankfold;
using namespace rankfold::detail;

TEST_CASE("numbers in their usual formats") {
  for (const char* text : {"-1234.5", "-1,234.50", "(1 234.5)", "\u22121.2345E3", "-$1,234.5",
                           "1'234.5-", "-123450%"}) {
    CAPTURE(text);
    CHECK(parse_number(text, false).value_or(Number{}).real == -1234.5);
    CHECK(decimal_mark_in(text) != DecimalMark::comma);
  }
  CHECK(parse_number("1.234,5 \u20ac", true).value_or(Number{}).real == 1234.5);
  CHECK(Number::text_of(parse_number("+9,007,199,254,740,993", false).value_or(Number{}).key()) ==
        "9007199254740993");
  for (const char* text :
       {"", "-", ".", "1,2,3", "12abc", "nan", "1e999", "1..2", "--1", "1.2.2006", "0x10"}) {
    CAPTURE(text);
    CHECK(!is_number(text));
  }
  CHECK(decimal_mark_in("1,234") == DecimalMark::either);
  CHECK(decimal_mark_in("0,234") == DecimalMark::comma);
  CHECK(decimal_mark_in("1,234,567") == DecimalMark::point);
}

TEST_CASE("times in their usual formats") {
  const Zone utc("UTC");
  for (const char* text : {"2006-05-29 14:05:00",
                           "2006-05-29T14:05:00.25Z",
                           "2006-05-29T16:05+02:00",
                           "2006-05-29 09:05:00-0500",
                           "20060529T140500Z",
                           "2006/5/29 14:05",
                           "29/May/2006:15:05:00 +0100",
                           "Mon, 29 May 2006 14:05:00 GMT",
                           "Mon May 29 14:05:00 UTC 2006",
                           "May 29th, 2006 2:05 PM",
                           "29.05.2006 14:05",
                           "29-MAY-06 14:05",
                           "29/5/06 2:05:00 pm",
                           "1148911500",
                           "1148911500.75",
                           "1148911500000",
                           "1148911500000000000",
                           "20060529140500",
                           "20060529140500123",
                           "Mon, 29 May 2006 07:05:00 -0700 (PDT)",
                           "Mon May 29 09:05:00 -0500 2006",
                           "Mon May 29 2006 16:05:00 GMT+0200 (Central European Summer Time)"}) {
    CAPTURE(text);
    CHECK(show_time(
              utc.clock_seconds(parse_time(text, DateOrder::day_first).value_or(ParsedTime{}))) ==
          "2006-05-29 14:05:00");
  }
  for (const char* text :
       {"2006-02-30 10:00:00", "2006-05-29 25:00:00", "14:05", "yesterday", "38866.5", "2006",
        "1234567", "2006-05", "2006-05-29 14:05 XYZ", "0000003246514246083342891"}) {
    CAPTURE(text);
    CHECK(!parse_time(text, DateOrder::day_first));
  }
  CHECK(times_in("03/04/2006").differ);
  CHECK(times_in("04/13/2006 12:30 AM").candidates == 2);
  CHECK(!times_in("03.04.2006").differ);
  CHECK(times_in("24-05-12").differ);
  CHECK(times_in("99-05-12").candidates == 4);
  CHECK(times_in("5/29/06").candidates == 2);
  CHECK(show_time(Zone("Europe/Berlin").clock_seconds({1148911500, true})) ==
        "2006-05-29 16:05:00");
}

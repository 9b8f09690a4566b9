// All functions. To add one, add a row; `each` makes a kernel of a lambda for one row.
//
// | Parameter | Takes                                                                    |
// |-----------|--------------------------------------------------------------------------|
// | text      | Anything, as it was written or is printed                                |
// | number    | Any number, as it is; `integer` and `float` convert it                   |
// | time      | A time on the clock of --zone, or an interval; `instant` ignores --zone  |
// | value     | Anything. All such arguments get one type                                |
// | any       | Anything. The binder of queries converts it                              |

#include "rankfold/expression/functions/functions.h"

#include <cmath>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/columns/nested.h"
#include "rankfold/columns/text/cell_parser.h"
#include "rankfold/expression/functions/kernels.h"
#include "rankfold/expression/functions/row_wise.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

using Chars = std::string_view;
using Whole = std::int64_t;

ColumnSpec like_first(ResultArguments arguments) {
  return {.type = arguments[0].spec.type, .style = arguments[0].spec.style};
}

ColumnSpec timestamp_in(bool is_utc) { return {.type = {TypeId::timestamp, 0, 6, is_utc}}; }

std::vector<Function> usual_functions() {
  using enum Function::Kind;
  // clang-format off
  return {
  {general, "coalesce|ifnull(value, ...)", "The first that is not null"},
  {general, "nullif(value, value)", "The first, or null if they are equal"},
  {general, "if(any, any, any)", "The second if the first is true, else the third"},
  {general, "least(value, ...)", "The least that is not null", extreme_kernel, nullptr, true},
  {general, "greatest(value, ...)", "The greatest that is not null", extreme_kernel, nullptr, true},

  {number, "abs(number)", "Without its sign", abs_kernel, like_first},
  {number, "round(number, integer = 0)", "To so many decimals; a half goes away from 0", rounding_kernel,
   result_of_rounding},
  {number, "floor(number)", "Rounded down", rounding_kernel, result_of_rounding},
  {number, "ceil|ceiling(number)", "Rounded up", rounding_kernel, result_of_rounding},
  {number, "sign(float) integer", "-1, 0 or 1", each([](double x) { return Whole{x > 0} - Whole{x < 0}; })},
  {number, "sqrt(float) float", "The square root", each([](double x) {
     if (x < 0) throw BadRecord("a negative number has no square root");
     return std::sqrt(x);
   })},
  {number, "power|pow(float, float) float", "Also `x ^ y`", each([](double x, double y) { return std::pow(x, y); })},
  {number, "exp(float) float", "e to that power", each([](double x) { return std::exp(x); })},
  {number, "ln(float) float", "The natural logarithm", each([](double x) { return std::log(require_positive(x)); })},
  {number, "log10|log(float) float", "To base 10", each([](double x) { return std::log10(require_positive(x)); })},
  {number, "log2(float) float", "To base 2", each([](double x) { return std::log2(require_positive(x)); })},
  {number, "isnan(float) boolean", "Whether it is NaN", each([](double x) { return std::isnan(x); })},
  {number, "random(integer)", "From 0 up to 1, by this seed and the row's position"},

  {text, "length|len(text) integer", "In characters",
   each([](Chars s) { return static_cast<Whole>(count_characters(s)); })},
  {text, "lower(text) text", "In small letters", case_kernel},
  {text, "upper(text) text", "In capitals", case_kernel},
  {text, "trim(text[, text]) text", "Without spaces, or those characters, at its ends", trim_kernel},
  {text, "ltrim(text[, text]) text", "The same at its start", trim_kernel},
  {text, "rtrim(text[, text]) text", "The same at its end", trim_kernel},
  {text, "substring|substr(text, integer[, integer]) text", "From that character, counted from 1, and so many",
   [](const Expr& call) {
     if (call.arguments.size() == 3)
       return row_wise([](Chars s, Whole start, Whole count) { return substring_of(s, start, count); });
     return row_wise([](Chars s, Whole start) { return substring_of(s, start, UINT32_MAX); });
   }},
  {text, "left(text, integer) text", "The first so many characters; if negative, all but the last",
   each([](Chars s, Whole count) { return left_of(s, count); })},
  {text, "right(text, integer) text", "The last so many; if negative, all but the first", each([](Chars s, Whole count) {
     return s.substr(count == 0 ? s.size() : left_of(s, -std::max(count, -INT64_MAX)).size());
   })},
  {text, "lpad(text, integer, text) text", "Filled on the left, or cut, to that length", pad_kernel},
  {text, "rpad(text, integer, text) text", "Filled on the right", pad_kernel},
  {text, "replace(text, text, text) text", "With the third wherever it has the second",
   each([](Bytes& out, Chars s, Chars from, Chars to) { append_replaced(out, s, from, to); })},
  {text, "concat(text, ...) text", "Joined, without the nulls", concat_kernel, nullptr, true},
  {text, "concat_ws(text, text, ...) text", "The same, with the first between the others", concat_kernel, nullptr, true},
  {text, "contains(text, text) boolean", "Whether the first holds the second",
   each([](Chars s, Chars part) { return find_text(s, part) != npos; })},
  {text, "starts_with(text, text) boolean", "At its start", each([](Chars s, Chars part) { return s.starts_with(part); })},
  {text, "ends_with(text, text) boolean", "At its end", each([](Chars s, Chars part) { return s.ends_with(part); })},
  {text, "strpos|instr(text, text) integer", "Where it does, from 1, or else 0", each([](Chars s, Chars part) {
     const std::size_t at = find_text(s, part);
     return at == npos ? 0 : static_cast<Whole>(count_characters(s.substr(0, at))) + 1;
   })},
  {text, "split_part(text, text, integer) text", "That part between separators; -1 is the last",
   each([](Chars s, Chars separator, Whole place) { return part_of(s, separator, place); })},
  {text, "string_split|split(text, text) list", "A list of all those parts",
   each([](Bytes& out, Chars s, Chars separator) { append_parts(out, s, separator); })},
  {text, "regexp_matches(text, text, 'flags' = '') boolean", "Whether RE2 finds it anywhere; the flag `i` ignores case",
   regexp_matches_kernel},
  {text, "regexp_extract(text, text, integer = 0, 'flags' = '') text", "That group of the first match, or else `''`",
   regexp_extract_kernel},
  {text, "regexp_replace(text, text, text, 'flags' = '') text", "The first match replaced, or all with `g`; `\\1` is a group",
   regexp_replace_kernel},
  {text, "md5(text) text", "In hexadecimal", md5_kernel},
  {text, "words(text) list", "A list, as `wordcount --tokens words` finds them", words_kernel},
  {text, "stem(text, 'stemmer' = 'english') text", "As `--stem` gives it", stem_kernel},

  {time, "date_trunc('unit', time)", "The start of its second, minute, hour, day, week, month, quarter or year",
   bucket_kernel, [](ResultArguments given) {
     const Type& type = given[1].spec.type;
     return type.family() == Family::time ? timestamp_in(type.is_utc) : like_first(given.subspan(1));
   }},
  {time, "time_bucket(interval, time)", "The same for any width, counted from Monday 2000-01-03", bucket_kernel,
   [](ResultArguments given) { return like_first(given.subspan(1)); }},
  {time, "date_diff|datediff('unit', time, time) integer", "How many such starts lie between them; whole weeks",
   date_diff_kernel},
  {time, "date_part('unit', time)", "The function of that name below. Also `extract(unit FROM time)`"},
  {time, "year(time) integer", "The year", date_part_kernel},
  {time, "quarter(time) integer", "1 to 4", date_part_kernel},
  {time, "month(time) integer", "1 to 12", date_part_kernel},
  {time, "week(time) integer", "1 to 53, by ISO 8601", date_part_kernel},
  {time, "day(time) integer", "Of the month; of an interval, its whole days", date_part_kernel},
  {time, "dayofweek|dow(time) integer", "From 0 for Sunday", date_part_kernel},
  {time, "isodow(time) integer", "From 1 for Monday", date_part_kernel},
  {time, "dayofyear|doy(time) integer", "From 1", date_part_kernel},
  {time, "hour(time) integer", "0 to 23", date_part_kernel},
  {time, "minute(time) integer", "0 to 59", date_part_kernel},
  {time, "second(time) integer", "0 to 59", date_part_kernel},
  {time, "epoch(instant) float", "The seconds since 1970, or in an interval",
   [](const Expr&) -> Kernel { return [](KernelArguments given, RowFaults&) { return to_floats(given[0]); }; }},
  {time, "to_timestamp(float) timestamptz", "From those seconds", each([](double x) { return to_microseconds(x); })},
  {time, "timezone('zone', instant)", "From UTC to that zone's clock, or back. Also `AT TIME ZONE`", timezone_kernel,
   [](ResultArguments given) {
     const Type& type = given[1].spec.type;
     return ColumnSpec{.type = {TypeId::timestamp, 0, std::max<std::uint8_t>(type.scale, 6), !type.is_utc}};
   }},
  {time, "strftime(time, 'format') text", "As in C; `%f` is microseconds, and `%-d` has no padding", strftime_kernel},
  {time, "strptime(text, 'format')", "As `--time-format` reads it", strptime_kernel,
   [](ResultArguments given) { return timestamp_in(ascii_lower(given[1].text()).find("%z") != npos); }},
  {time, "try_strptime(text, 'format')", "The same, or else null"},

  {list, "list_value(value, ...)", "Also `[1, 2]`", list_value_kernel,
   [](ResultArguments given) { return ColumnSpec{.type = list_of(like_first(given))}; }, true},
  {list, "array_length|length|len(list) integer", "Its items", list_length_kernel},
  {list, "array_to_string(list, text) text", "Those that are not null, with that between them", list_join_kernel},
  {list, "unnest(list)", "A row for each item. It stands in the select list"},

  {aggregate, "count([any])", "The rows, or the values that are not null"},
  {aggregate, "sum(any)", "Exact, of numbers or intervals"},
  {aggregate, "avg|mean(any)", "The mean"},
  {aggregate, "min(any)", "The least"},
  {aggregate, "max(any)", "The greatest"},
  {aggregate, "median(any)", "Exact"},
  {aggregate, "quantile_cont(any, any)", "At a fraction, or a list of them, between the two nearest values"},
  {aggregate, "quantile_disc|quantile(any, any)", "The first value that reaches the fraction"},
  {aggregate, "mode(any)", "The commonest; of those, the first"},
  {aggregate, "stddev|stddev_samp(any)", "The standard deviation of a sample"},
  {aggregate, "variance|var_samp(any)", "Its square"},
  {aggregate, "corr(any, any)", "Pearson's correlation"},
  {aggregate, "arg_min|min_by(any, any)", "The first where the second is least"},
  {aggregate, "arg_max|max_by(any, any)", "Where it is greatest"},
  {aggregate, "first(any)", "In input order, or that of its `ORDER BY`"},
  {aggregate, "last(any)", "The last in that order"},
  {aggregate, "any_value(any)", "The first that is not null"},
  {aggregate, "bool_and(any)", "Whether all are true"},
  {aggregate, "bool_or(any)", "Whether any is"},
  {aggregate, "string_agg(any, any = ',')", "Joined, in that order"},
  {aggregate, "list|array_agg(any)", "A list, in that order"},
  {aggregate, "approx_count_distinct(any)", "The same as `count(DISTINCT x)`, and so exact"},
  {aggregate, "grouping(any)", "1 where `ROLLUP` has left this key out, else 0"},

  {window, "row_number()", "From 1"},
  {window, "rank()", "That of the first row that ties with this one"},
  {window, "dense_rank()", "The same without gaps"},
  {window, "ntile(any)", "Its part, of so many that are nearly equal"},
  {window, "lag(any, any = 1[, any])", "The value so many rows before, or else the third argument"},
  {window, "lead(any, any = 1[, any])", "So many rows after"},
  {window, "first_value(any)", "In the frame's first row"},
  {window, "last_value(any)", "In its last"},

  // Operators. The evaluator itself has `and`, `or` and `case`.
  {internal, "not", "", each([](Whole truth) { return truth == 0; })},
  {internal, "=", "", comparison_kernel},
  {internal, "<", "", comparison_kernel},
  {internal, "<=", "", comparison_kernel},
  {internal, ">", "", comparison_kernel},
  {internal, ">=", "", comparison_kernel},
  {internal, "in", "", in_kernel},
  {internal, "is null", "", is_null_kernel, nullptr, true},
  {internal, "like", "", like_kernel},
  {internal, "+", "", arithmetic_kernel},
  {internal, "-", "", arithmetic_kernel},
  {internal, "*", "", arithmetic_kernel},
  {internal, "/", "", arithmetic_kernel},
  {internal, "//", "", arithmetic_kernel},
  {internal, "%", "", arithmetic_kernel},
  {internal, "||", "", each([](Bytes& out, Chars a, Chars b) { out.append(a), out.append(b); })},
  {internal, "add months", "", each([](const Decimal& at, Whole months) { return with_months_added(at, months); })},
  {internal, "draw", "", each([](Whole seed, Whole position) {
     return fraction_of_draw(draw_at(static_cast<std::uint64_t>(seed), static_cast<std::uint64_t>(position)));
   })},
  {internal, "item", "", item_kernel},  // of a list from 1, or the member of a record from 0

  // Conversions, to the type of the result. Arguments in quotes are constants.
  {internal, "text", "", text_kernel},    // as it was written, or is printed
  {internal, "parse", "", parse_kernel},  // (cells, 'strictness', 'zone'[, the rows' places])
  {internal, "cast", "", cast_kernel},
  {internal, "to same", "", [](const Expr&) -> Kernel { return [](KernelArguments given, RowFaults&) { return given[0]; }; }},
  {internal, "to exact", "", to_exact_kernel},  // (number, the greatest digits)
  {internal, "to clock", "", each([](const Decimal& at) {
     const Int128 days = divide_down<Int128>(at.floor_at_scale(0), 86400);
     return Decimal{at.digits - Decimal{days * 86400}.floor_at_scale(at.scale), at.scale};
   })},
  {internal, "to truth", "", each([](Chars s) -> std::optional<bool> {
     const std::string word = " " + ascii_lower(trim(s)) + " ";
     if (Chars(" true t yes y 1 ").find(word) != npos) return true;
     if (Chars(" false f no n 0 ").find(word) != npos) return false;
     if (s.empty() || marks_missing(s)) return std::nullopt;
     throw BadRecord(excerpt(s) + " is neither true nor false");
   })},
  {internal, "list of json", "", list_of_json_kernel},
  {internal, "member", "", member_kernel},            // (JSON, 'path')
  {internal, "null if", "", null_if_kernel},          // (text, 'word')
  {internal, "null_if_missing", "", null_if_missing_kernel},  // for NA and the like
  {internal, "with_locale", "", with_locale_kernel},  // (cells, 'family', 'name')
  {internal, "without_zero_fraction", "", without_zero_fraction_kernel},
  {internal, "plain_json", "", plain_json_kernel},    // without spaces and MongoDB's wrappers

  // For documents.
  {internal, "has id", "", each([](Chars id) { return !id.empty() ? true : throw BadRecord("the --id-field is empty"); })},
  {internal, "with new text", "", with_new_text_kernel, nullptr, true},  // (cells, text or null)
  {internal, "delimited cell", "", delimited_cell_kernel},  // (text, 'separator', 'quoting', 'raw')

  // Bytes that order values: see nested.h.
  {internal, "sort key", "", sort_key_kernel, nullptr, true},  // ('order', values or texts[, texts])
  {internal, "with key", "", with_key_kernel, nullptr, true},  // (value, sort keys...)
  {internal, "without key", "", without_key_kernel},
  };
  // clang-format on
}

}  // namespace

std::span<const Function> all_functions() {
  static const std::vector<Function> table = [] {
    std::vector<Function> all = usual_functions();
    std::ranges::copy(quality_functions(), std::back_inserter(all));
    return all;
  }();
  return table;
}

}  // namespace rankfold::detail

#pragma once

// What the table of functions refers to, by file.

#include "rankfold/base/public/bytes.h"
#include "rankfold/expression/functions/functions.h"

namespace rankfold::detail {

using ResultArguments = std::span<const Expr>;

// predicates.cpp
Kernel comparison_kernel(const Expr& call);
Kernel in_kernel(const Expr& call);
Kernel is_null_kernel(const Expr& call);
Kernel extreme_kernel(const Expr& call);

// nulls.cpp
Kernel null_if_kernel(const Expr& call);
Kernel null_if_missing_kernel(const Expr& call);

// conversions.cpp
Kernel text_kernel(const Expr& call);
Kernel parse_kernel(const Expr& call);
Kernel cast_kernel(const Expr& call);
Kernel with_locale_kernel(const Expr& call);
Kernel without_zero_fraction_kernel(const Expr& call);
Kernel plain_json_kernel(const Expr& call);
Kernel member_kernel(const Expr& call);

// numbers.cpp
Kernel arithmetic_kernel(const Expr& call);
Kernel to_exact_kernel(const Expr& call);
Kernel rounding_kernel(const Expr& call);
Kernel abs_kernel(const Expr& call);
ColumnSpec result_of_rounding(ResultArguments arguments);
double require_positive(double number);
Decimal to_microseconds(double seconds);  // throws a BadRecord past the range of times
// A double as a time's or an interval's seconds is up to this far from 0: about 285,000 years.
inline constexpr std::int64_t most_seconds = 9'000'000'000'000;

// texts.cpp
std::string_view substring_of(std::string_view text, std::int64_t start, std::int64_t count);
std::string_view left_of(std::string_view text, std::int64_t count);
std::string_view part_of(std::string_view text, std::string_view separator, std::int64_t number);
void append_parts(Bytes& out, std::string_view text, std::string_view separator);
void append_replaced(Bytes& out, std::string_view text, std::string_view from, std::string_view to);
std::size_t find_text(std::string_view text, std::string_view part);
Kernel case_kernel(const Expr& call);
Kernel trim_kernel(const Expr& call);
Kernel pad_kernel(const Expr& call);
Kernel concat_kernel(const Expr& call);
Kernel md5_kernel(const Expr& call);
Kernel words_kernel(const Expr& call);
Kernel stem_kernel(const Expr& call);

// documents.cpp
Kernel with_new_text_kernel(const Expr& call);
Kernel delimited_cell_kernel(const Expr& call);

// quality.cpp
std::vector<Function> quality_functions();

// patterns.cpp
Kernel like_kernel(const Expr& call);
Kernel regexp_matches_kernel(const Expr& call);
Kernel regexp_extract_kernel(const Expr& call);
Kernel regexp_replace_kernel(const Expr& call);

// periods.cpp
Kernel bucket_kernel(const Expr& call);
Kernel date_diff_kernel(const Expr& call);

// times.cpp
Kernel date_part_kernel(const Expr& call);
Kernel timezone_kernel(const Expr& call);
Kernel strftime_kernel(const Expr& call);
Kernel strptime_kernel(const Expr& call);
Decimal with_months_added(const Decimal& time, std::int64_t months);

// lists.cpp
Kernel list_value_kernel(const Expr& call);
Kernel list_of_json_kernel(const Expr& call);
Kernel list_length_kernel(const Expr& call);
Kernel list_join_kernel(const Expr& call);
Kernel item_kernel(const Expr& call);
Kernel sort_key_kernel(const Expr& call);
Kernel with_key_kernel(const Expr& call);
Kernel without_key_kernel(const Expr& call);

}  // namespace rankfold::detail

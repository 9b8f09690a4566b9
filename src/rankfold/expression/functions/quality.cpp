// The measures of the quality rules as functions, so that a user can see how a corpus is spread
// around a threshold.

#include <fmt/format.h>

#include "rankfold/expression/functions/kernels.h"
#include "rankfold/expression/functions/row_wise.h"
#include "rankfold/text/quality/english_tokens.h"
#include "rankfold/text/quality/rules.h"

namespace rankfold::detail {
namespace {

template <class Result>
Kernel kernel_of_measure(double (TextMeasures::*measure)()) {
  return row_wise([measure, measures = std::make_shared<TextMeasures>()](std::string_view text) {
    measures->start(text);
    return static_cast<Result>((*measures.*measure)());
  });
}

Kernel kernel_of_measure(double (TextMeasures::*measure)(std::size_t), std::int64_t least,
                         std::int64_t most) {
  return row_wise(
      [=, measures = std::make_shared<TextMeasures>()](std::string_view text, std::int64_t n) {
        if (n < least || n > most)
          throw BadRecord(fmt::format("{} is not between {} and {}", n, least, most));
        measures->start(text);
        return (*measures.*measure)(static_cast<std::size_t>(n));
      });
}

template <auto measure>
Kernel count_kernel(const Expr& /*call*/) {
  return kernel_of_measure<std::int64_t>(measure);
}

template <auto measure>
Kernel share_kernel(const Expr& /*call*/) {
  return kernel_of_measure<double>(measure);
}

template <auto measure, std::int64_t least, std::int64_t most>
Kernel sized_share_kernel(const Expr& /*call*/) {
  return kernel_of_measure(measure, least, most);
}

Kernel sentence_count_kernel(const Expr& /*call*/) {
  return row_wise([](std::string_view text) {
    std::uint64_t count = 0;
    for_each_line(text, [&](std::string_view line) { count += count_sentences(line); });
    return static_cast<std::int64_t>(count);
  });
}

Kernel broken_rule_kernel(const Expr& call) {
  return row_wise([rules = std::make_shared<QualityRules>(call.arguments[1].text())](
                      std::string_view text) -> std::optional<std::string_view> {
    const std::string_view rule = rules->judge(text).broken_rule;
    return rule.empty() ? std::nullopt : std::optional(rule);
  });
}

Kernel c4_lines_kernel(const Expr& /*call*/) {
  const C4LineFilter::LineRules rules{.stops_at_lorem_ipsum = false,
                                      .stops_at_curly_bracket = false};
  return row_wise(
      [filter = std::make_shared<C4LineFilter>(rules)](Bytes& out, std::string_view text) {
        filter->filter(text);
        out.append(filter->kept_lines());
      });
}

}  // namespace

std::vector<Function> quality_functions() {
  using M = TextMeasures;
  constexpr auto quality = Function::Kind::quality;
  // clang-format off
  return {
  {quality, "broken_rule(text, 'rules' = '') text", "The rule for which `clean` would drop it, or null", broken_rule_kernel},
  {quality, "c4_lines(text) text", "The lines that the default rules keep", c4_lines_kernel},
  {quality, "token_count(text) integer", "Words, numbers and marks", count_kernel<&M::token_count>},
  {quality, "word_count(text) integer", "Tokens that are not all punctuation", count_kernel<&M::word_count>},
  {quality, "sentence_count(text) integer", "Each line starts a new one", sentence_count_kernel},
  {quality, "stop_word_count(text) integer", "How many of: the, be, to, of, and, that, have, with", count_kernel<&M::stop_word_count>},
  {quality, "mean_word_length(text) float", "In characters", share_kernel<&M::mean_word_length>},
  {quality, "letter_token_share(text) float", "Tokens with a letter", share_kernel<&M::letter_token_share>},
  {quality, "hashes_per_token(text) float", "`#`", share_kernel<&M::hashes_per_token>},
  {quality, "ellipses_per_token(text) float", "`...` and `…`", share_kernel<&M::ellipses_per_token>},
  {quality, "line_ends_per_token(text) float", "High for lists", share_kernel<&M::line_ends_per_token>},
  {quality, "bullet_line_share(text) float", "Lines that start with `•` or `-`", share_kernel<&M::bullet_line_share>},
  {quality, "ellipsis_line_share(text) float", "Lines that end in an ellipsis", share_kernel<&M::ellipsis_line_share>},
  {quality, "punctuated_line_share(text) float", "Lines that end as a sentence does", share_kernel<&M::punctuated_line_share>},
  {quality, "short_line_share(text, integer = 30) float", "Lines of at most so many characters", sized_share_kernel<&M::short_line_share, 0, INT32_MAX>},
  {quality, "repeated_line_share(text) float", "Lines that repeat an earlier one", share_kernel<&M::repeated_line_share>},
  {quality, "repeated_line_chars(text) float", "Their share of the characters", share_kernel<&M::repeated_line_chars>},
  {quality, "repeated_text_share(text) float", "The same without line ends and blank lines", share_kernel<&M::repeated_text_share>},
  {quality, "repeated_paragraph_share(text) float", "Paragraphs that repeat an earlier one", share_kernel<&M::repeated_paragraph_share>},
  {quality, "repeated_paragraph_chars(text) float", "Their share of the characters", share_kernel<&M::repeated_paragraph_chars>},
  {quality, "top_ngram_chars(text, integer) float", "The share that the commonest n-gram covers; n is 2 to 10", sized_share_kernel<&M::top_ngram_chars, 2, 10>},
  {quality, "repeated_ngram_chars(text, integer) float", "The share that repeated n-grams cover; n is 5 to 10", sized_share_kernel<&M::repeated_ngram_chars, 5, 10>},
  };
  // clang-format on
}

}  // namespace rankfold::detail

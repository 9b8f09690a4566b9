// The table of quality rules, with their published thresholds.

#include "rankfold/text/quality/rules.h"

#include <fmt/format.h>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/nearest_names.h"
#include "rankfold/text/quality/english_tokens.h"

namespace rankfold::detail {
namespace {

// As bits, in the order in which they are applied.
enum RuleSet : unsigned { repetition_set = 1, gopher_set = 2, c4_set = 4, fineweb_set = 8 };
constexpr std::array<std::string_view, 4> names_of_rule_sets{"repetition", "gopher", "c4",
                                                             "fineweb"};

struct RuleInput {
  TextMeasures& measures;
  double threshold;
  std::size_t short_line;
};

struct QualityRule {
  RuleSet set;
  std::string_view name;
  double threshold;
  bool (*is_broken)(RuleInput) = nullptr;  // the others are C4's, or settings
};

template <auto measure, std::size_t... n>
bool is_above(RuleInput input) {
  return (input.measures.*measure)(n...) > input.threshold;
}
template <auto measure>
bool is_below(RuleInput input) {
  return (input.measures.*measure)() < input.threshold;
}

using Measures = TextMeasures;
// clang-format off
constexpr auto quality_rules = std::to_array<QualityRule>({
  {repetition_set, "dup_para_frac",         0.30, is_above<&Measures::repeated_paragraph_share>},
  {repetition_set, "dup_para_char_frac",    0.20, is_above<&Measures::repeated_paragraph_chars>},
  {repetition_set, "dup_line_frac",         0.30, is_above<&Measures::repeated_line_share>},
  {repetition_set, "dup_line_char_frac",    0.20, is_above<&Measures::repeated_line_chars>},
  {repetition_set, "top_2_gram",            0.20, is_above<&Measures::top_ngram_chars, 2>},
  {repetition_set, "top_3_gram",            0.18, is_above<&Measures::top_ngram_chars, 3>},
  {repetition_set, "top_4_gram",            0.16, is_above<&Measures::top_ngram_chars, 4>},
  {repetition_set, "duplicated_5_n_grams",  0.15, is_above<&Measures::repeated_ngram_chars, 5>},
  {repetition_set, "duplicated_6_n_grams",  0.14, is_above<&Measures::repeated_ngram_chars, 6>},
  {repetition_set, "duplicated_7_n_grams",  0.13, is_above<&Measures::repeated_ngram_chars, 7>},
  {repetition_set, "duplicated_8_n_grams",  0.12, is_above<&Measures::repeated_ngram_chars, 8>},
  {repetition_set, "duplicated_9_n_grams",  0.11, is_above<&Measures::repeated_ngram_chars, 9>},
  {repetition_set, "duplicated_10_n_grams", 0.10, is_above<&Measures::repeated_ngram_chars, 10>},

  {gopher_set, "gopher_short_doc",             50,      is_below<&Measures::word_count>},
  {gopher_set, "gopher_long_doc",              100'000, is_above<&Measures::word_count>},
  {gopher_set, "gopher_below_avg_threshold",   3,       is_below<&Measures::mean_word_length>},
  {gopher_set, "gopher_above_avg_threshold",   10,      is_above<&Measures::mean_word_length>},
  {gopher_set, "gopher_too_many_hashes",       0.1,     is_above<&Measures::hashes_per_token>},
  {gopher_set, "gopher_too_many_ellipsis",     0.1,     is_above<&Measures::ellipses_per_token>},
  {gopher_set, "gopher_too_many_bullets",      0.9,     is_above<&Measures::bullet_line_share>},
  {gopher_set, "gopher_too_many_end_ellipsis", 0.3,     is_above<&Measures::ellipsis_line_share>},
  {gopher_set, "gopher_below_alpha_threshold", 0.8,     is_below<&Measures::letter_token_share>},
  {gopher_set, "gopher_enough_stop_words",     2,       is_below<&Measures::stop_word_count>},

  {c4_set, "max_word_length",     1000},
  {c4_set, "closing_punctuation", 0},
  {c4_set, "min_words_per_line",  3},
  {c4_set, "lorem_ipsum",         1},
  {c4_set, "curly_bracket",       1},
  {c4_set, "too_few_sentences",   5},

  {fineweb_set, "line_punct_ratio",  0.12, is_below<&Measures::punctuated_line_share>},
  {fineweb_set, "short_line_length", 30},
  {fineweb_set, "short_line_ratio",  0.67,
   [](RuleInput input) { return input.measures.short_line_share(input.short_line) > input.threshold; }},
  {fineweb_set, "char_dup_ratio",    0.01, is_above<&Measures::repeated_text_share>},
  {fineweb_set, "list_ratio",        0.3,
   [](RuleInput input) { return input.measures.has_more_line_ends_per_token(input.threshold); }},
});
// clang-format on

std::size_t place_of_rule(std::string_view name) {
  const auto* const rule = std::ranges::find(quality_rules, name, &QualityRule::name);
  if (rule != quality_rules.end()) return static_cast<std::size_t>(rule - quality_rules.begin());
  const std::vector<std::string_view> all = QualityRules::all_names();
  const std::string nearest = nearest_names(name, std::vector<std::string>(all.begin(), all.end()));
  throw UsageError("there is no rule " + excerpt(name) + "; " +
                   (nearest.empty() ? "docs/corpora.md lists them" : nearest));
}

unsigned rule_sets_named(std::string_view list) {
  if (ascii_lower(trim(list)) == "none") return 0;
  unsigned sets = 0;
  for (const std::string_view name : split(list, ",")) {
    const auto* const known = std::ranges::find(names_of_rule_sets, ascii_lower(trim(name)));
    if (known == names_of_rule_sets.end())
      throw UsageError("there are no rules named " + excerpt(name) +
                       "; choose among gopher, repetition, c4 and fineweb, or else none");
    sets |= 1U << (known - names_of_rule_sets.begin());
  }
  return sets;
}

}  // namespace

QualityRules::QualityRules(std::string_view sets, const Thresholds& thresholds)
    : sets_(sets.empty() ? repetition_set | gopher_set | c4_set | fineweb_set
                         : rule_sets_named(sets)) {
  for (const QualityRule& rule : quality_rules) thresholds_.push_back(rule.threshold);
  thresholds_[place_of_rule("closing_punctuation")] = sets.empty() ? 0 : 1;
  for (const auto& [name, value] : thresholds) {
    const std::size_t place = place_of_rule(name);
    if ((sets_ & quality_rules[place].set) == 0)
      throw UsageError(fmt::format("{} is among the rules {}, which --rules leaves out", name,
                                   names_of_rule_sets.at(static_cast<std::size_t>(
                                       std::countr_zero<unsigned>(quality_rules[place].set)))));
    if (!(value >= 0)) throw UsageError("the threshold of " + name + " cannot be below 0");
    thresholds_[place] = value;
  }
  short_line_ = static_cast<std::size_t>(std::min(threshold("short_line_length"), 1e9));
  fewest_sentences_ = threshold("too_few_sentences");
  line_filter_ = C4LineFilter({threshold("closing_punctuation") > 0,
                               threshold("min_words_per_line"), threshold("max_word_length"),
                               threshold("lorem_ipsum") > 0, threshold("curly_bracket") > 0});
}

std::vector<std::string_view> QualityRules::all_names() {
  std::vector<std::string_view> names;
  std::ranges::transform(quality_rules, std::back_inserter(names), &QualityRule::name);
  return names;
}

bool QualityRules::may_rewrite() const { return (sets_ & c4_set) != 0; }

double QualityRules::threshold(std::string_view name) const {
  return thresholds_[place_of_rule(name)];
}

std::string_view QualityRules::first_broken(unsigned set) {
  for (std::size_t i = 0; i < quality_rules.size(); ++i) {
    const QualityRule& rule = quality_rules[i];
    if ((rule.set & set & sets_) != 0 && rule.is_broken != nullptr &&
        rule.is_broken({measures_, thresholds_[i], short_line_}))
      return rule.name;
  }
  return {};
}

QualityRules::RuleVerdict QualityRules::apply_c4(std::string_view text) {
  using enum C4LineFilter::Finding;
  if (const auto found = line_filter_.filter(text); found != none)
    return {found == lorem_ipsum ? "lorem_ipsum" : "curly_bracket", text};
  const std::string_view kept = line_filter_.kept_lines();
  // Each line with text has a sentence, so most documents need no closer look.
  std::uint64_t sentences = 0;
  const auto has_too_few = [&] { return static_cast<double>(sentences) < fewest_sentences_; };
  for_each_line(kept, [&](std::string_view line) { sentences += trim(line).empty() ? 0U : 1U; });
  for_each_line(has_too_few() ? kept : "", [&](std::string_view line) {
    if (has_too_few()) sentences += std::max<std::uint64_t>(count_sentences(line), 1) - 1;
  });
  if (has_too_few()) return {"too_few_sentences", text};
  return {{}, kept == text ? text : kept};
}

QualityRules::RuleVerdict QualityRules::judge(std::string_view text) {
  if (!has_any()) return {{}, text};
  if (without_white_space(text).empty()) return {"empty", text};
  measures_.start(text);
  RuleVerdict verdict{first_broken(repetition_set | gopher_set), text};
  if (verdict.broken_rule.empty() && may_rewrite()) verdict = apply_c4(text);
  if (!verdict.broken_rule.empty()) return verdict;
  if (verdict.text.data() != text.data()) measures_.start(verdict.text);
  verdict.broken_rule = first_broken(fineweb_set);
  return verdict;
}

}  // namespace rankfold::detail

#pragma once

// The quality rules of Gopher (Rae and others, 2021), C4 (Raffel and others, 2020) and FineWeb
// (Penedo and others, 2024). A rule has datatrove's name, which is also the reason for a removal.

#include <string>
#include <vector>

#include "rankfold/text/quality/c4_lines.h"
#include "rankfold/text/quality/measures.h"

namespace rankfold::detail {

class QualityRules {
 public:
  using Thresholds = std::vector<std::pair<std::string, double>>;

  // `sets` is a list with commas, or "none", or empty for FineWeb's recipe. Throws a UsageError.
  explicit QualityRules(std::string_view sets, const Thresholds& thresholds = {});

  static std::vector<std::string_view> all_names();  // in the order in which they are applied
  bool has_any() const { return sets_ != 0; }
  bool may_rewrite() const;

  struct RuleVerdict {
    std::string_view broken_rule;  // the first; empty if the document passes
    std::string_view text;         // without the lines that C4 drops; valid until the next call
  };
  RuleVerdict judge(std::string_view text);

 private:
  double threshold(std::string_view name) const;
  std::string_view first_broken(unsigned set);
  RuleVerdict apply_c4(std::string_view text);

  unsigned sets_ = 0;
  std::vector<double> thresholds_;
  std::size_t short_line_ = 0;
  double fewest_sentences_ = 0;
  TextMeasures measures_;
  C4LineFilter line_filter_{{}};
};

}  // namespace rankfold::detail

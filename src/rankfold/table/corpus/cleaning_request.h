#pragma once

// What Table::dedup() or Table::clean() has been asked, checked, and with its files opened.

#include <memory>

#include "rankfold/dataset/public/dataset.h"
#include "rankfold/expression/parser.h"
#include "rankfold/table/public/cleaning.h"
#include "rankfold/text/quality/rules.h"

namespace rankfold {
class Job;
}

namespace rankfold::detail {

// A set of lines or n-grams, each known by 8 or 12 bytes of a hash.
using HashSet = Dataset<std::string, Nothing>;

// A list beside the main result. A table may be computed many times, and writes it once.
struct SideOutput {
  Output* output = nullptr;
  bool is_written = false;

  template <class Ids>
  void write(const Dataset<Ids>& rows, std::vector<std::string> names) {
    if (!std::exchange(is_written, true)) rows.write(*output, Columns{std::move(names)});
  }
};

struct CleaningRequest {
  // Both are collective.
  CleaningRequest(Job& job, const Deduplication& deduplication, DocumentFields of_documents);
  CleaningRequest(Job& job, const Cleaning& cleaning, DocumentFields of_documents);

  Engine& engine;
  Field text;
  std::optional<Field> id;
  std::optional<Deduplication> dedup;
  SideOutput clusters;

  bool only_dedups = true;  // so none of the rest applies
  std::optional<ParsedExpression> where;
  std::string rule_sets = "none";
  QualityRules::Thresholds thresholds;
  double least_share_kept = 0;  // by the rules
  std::optional<std::uint64_t> repeated_lines;
  std::optional<HashSet> test_ngrams;
  std::size_t words_in_test_ngram = 0;
  std::optional<std::uint64_t> shuffle_seed;
  SideOutput removed;

  QualityRules rules() const { return QualityRules(rule_sets, thresholds); }
  bool may_rewrite() const { return repeated_lines || rules().may_rewrite(); }
  bool needs_ids() const { return clusters.output != nullptr || removed.output != nullptr; }
  // Whether each row can be written as soon as it has been read.
  bool streams() const {
    return !dedup && !repeated_lines && !test_ngrams && !shuffle_seed && engine.journal == nullptr;
  }

 private:
  CleaningRequest(Job& job, std::optional<Deduplication> chosen, DocumentFields of_documents);
};

}  // namespace rankfold::detail

#pragma once

#include <numeric>
#include <set>

#include "jobs.h"

namespace jobs {

// Keeps the few names that are most like a wanted one, to suggest them.
class NearNames {
 public:
  NearNames(Job& job, std::string_view wanted)
      : wanted_(fold_case(wanted)), nearest_(job.engine(), {}, [](Ranked a, Ranked b) {
          a.merge(b);
          keep_few(a);
          return a;
        }) {}

  void offer(std::string_view name) {
    const std::string folded = fold_case(name.substr(0, 200));
    const std::size_t distance = distance_to(folded);
    const bool contains_it = folded.find(wanted_) != std::string::npos;
    nearest_->emplace(contains_it ? std::min<std::size_t>(distance, 1) : distance, name);
    keep_few(*nearest_);
  }

  // Collective. The nearest of all ranks.
  std::string list() const {
    std::string names;
    for (const auto& entry : nearest_.total())
      names += (names.empty() ? "" : ", ") + excerpt(entry.second);
    return names.empty() ? "none" : names;
  }

 private:
  using Ranked = std::set<std::pair<std::size_t, std::string>>;

  static void keep_few(Ranked& names) {
    while (names.size() > 5) names.erase(std::prev(names.end()));
  }

  // Levenshtein's, a row at a time.
  std::size_t distance_to(std::string_view name) const {
    std::vector<std::size_t> row(name.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : wanted_) {
      std::size_t diagonal = row[0]++;
      for (std::size_t j = 1; j < row.size(); ++j) {
        const std::size_t replacing = diagonal + (c == name[j - 1] ? 0 : 1);
        diagonal = row[j];
        row[j] = std::min({row[j] + 1, row[j - 1] + 1, replacing});
      }
    }
    return row.back();
  }

  std::string wanted_;
  Accumulator<Ranked> nearest_;
};

}  // namespace jobs

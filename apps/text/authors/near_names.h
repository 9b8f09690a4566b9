#pragma once

#include <numeric>
#include <set>

#include "jobs.h"

namespace jobs {

// Keeps the few names that are most like a wanted one, to suggest them.
class NearNames {
 public:
  explicit NearNames(std::string_view wanted) : wanted_(fold_case(wanted)) {}

  void offer(std::string_view name) {
    constexpr std::size_t kept = 5;
    const std::string folded = fold_case(name.substr(0, 200));
    const std::size_t distance = distance_to(folded);
    const bool contains_it = folded.find(wanted_) != std::string::npos;
    nearest_.emplace(contains_it ? std::min<std::size_t>(distance, 1) : distance, name);
    if (nearest_.size() > kept) nearest_.erase(std::prev(nearest_.end()));
  }

  // Collective. The nearest of all ranks.
  std::string list(Comm& comm) {
    for (const auto& of_rank : comm.all_gather(nearest_)) {
      for (const auto& entry : of_rank) offer(entry.second);
    }
    std::string names;
    for (const auto& entry : nearest_) names += (names.empty() ? "" : ", ") + excerpt(entry.second);
    return names.empty() ? "none" : names;
  }

 private:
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
  std::set<std::pair<std::size_t, std::string>> nearest_;
};

}  // namespace jobs

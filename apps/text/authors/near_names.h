#pragma once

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
    const std::size_t distance = edit_distance(wanted_, folded);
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

  std::string wanted_;
  Accumulator<Ranked> nearest_;
};

}  // namespace jobs

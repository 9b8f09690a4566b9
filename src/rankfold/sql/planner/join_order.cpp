// Sizes follow the textbook: an equality keeps one pair of rows in as many as its key has values.

#include "rankfold/sql/planner/join_order.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rankfold::detail {
namespace {

constexpr double share_of_join_condition = 0.3;

bool has_input(InputSet set, std::size_t input) { return (set >> input & 1U) != 0; }

}  // namespace

void JoinGraph::add_equality(const KeyColumnOfInput& a, const KeyColumnOfInput& b) {
  EqualColumns both;
  for (const KeyColumnOfInput& one : {a, b}) {
    const auto has_it = [&](const EqualColumns& columns) {
      return std::ranges::count(columns, one.column, &KeyColumnOfInput::column) > 0;
    };
    if (const auto known = std::ranges::find_if(classes_, has_it); known != classes_.end()) {
      both.insert(both.end(), known->begin(), known->end());
      classes_.erase(known);
    }
    if (!has_it(both)) both.push_back(one);
  }
  classes_.push_back(std::move(both));
}

InputSet JoinGraph::inputs_of(const EqualColumns& columns) {
  InputSet all = 0;
  for (const KeyColumnOfInput& one : columns) all |= InputSet{1} << one.input;
  return all;
}

// Mostly one table has each value once, so there are no more than the smallest has rows.
double JoinGraph::distinct_values_of(const EqualColumns& columns) const {
  double most = 1;
  for (const KeyColumnOfInput& one : columns) most = std::max(most, one.distinct_values);
  for (const KeyColumnOfInput& one : columns) most = std::min(most, inputs[one.input].rows_read);
  return most;
}

// The same holds for a key of several columns, which are seldom independent. As a logarithm.
double JoinGraph::correction_for(std::size_t a, std::size_t b) const {
  double values = 0;
  for (const EqualColumns& columns : classes_) {
    const InputSet set = inputs_of(columns);
    if (has_input(set, a) && has_input(set, b)) values += std::log(distinct_values_of(columns));
  }
  return std::max(0.0, values - std::log(std::min(inputs[a].rows_read, inputs[b].rows_read)));
}

double JoinGraph::rows_of(InputSet joined) const {
  double rows = 0;  // as a logarithm
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (!has_input(joined, input)) continue;
    double correction = 0;
    for (std::size_t earlier = 0; earlier < input; ++earlier)
      correction =
          std::max(correction, has_input(joined, earlier) ? correction_for(earlier, input) : 0);
    rows += std::log(inputs[input].rows) + correction;
  }
  for (const EqualColumns& columns : classes_)
    rows -= std::max(std::popcount(inputs_of(columns) & joined) - 1, 0) *
            std::log(distinct_values_of(columns));
  for (const InputSet set : conditions_)
    rows += (set & ~joined) == 0 ? std::log(share_of_join_condition) : 0;
  return std::clamp(std::round(std::exp(rows)), 1.0, 1e30);
}

std::array<std::size_t, 2> JoinGraph::next_join(const std::vector<InputSet>& sets) const {
  enum Connection { by_key, by_condition, none };
  std::array<std::size_t, 2> best{0, 1};
  std::pair least(none, HUGE_VAL);
  for (std::size_t a = 0; a < sets.size(); ++a) {
    for (std::size_t b = a + 1; b < sets.size(); ++b) {
      const auto links = [&](InputSet set) { return (set & sets[a]) != 0 && (set & sets[b]) != 0; };
      const Connection link = std::ranges::any_of(classes_, links, inputs_of) ? by_key
                              : std::ranges::any_of(conditions_, links)       ? by_condition
                                                                              : none;
      if (link > least.first) continue;
      if (const std::pair cost(link, rows_of(sets[a] | sets[b])); cost < least) {
        least = cost;
        best = {a, b};
      }
    }
  }
  return best;
}

std::vector<std::array<ColumnId, 2>> JoinGraph::keys_between(InputSet left, InputSet right) const {
  std::vector<std::array<ColumnId, 2>> keys;
  for (const EqualColumns& columns : classes_) {
    const auto columns_of = [&](InputSet side) {
      ColumnIds own;
      for (const KeyColumnOfInput& one : columns) {
        if (has_input(side, one.input)) own.push_back(one.column);
      }
      // An earlier join has then made them all equal.
      if (std::popcount(inputs_of(columns) & side) > 1) own.resize(1);
      return own;
    };
    const ColumnIds of_left = columns_of(left);
    const ColumnIds of_right = columns_of(right);
    if (of_left.empty() || of_right.empty()) continue;
    for (const ColumnId column : of_left) keys.push_back({column, of_right[0]});
    for (const ColumnId column : std::span(of_right).subspan(1))
      keys.push_back({of_left[0], column});
  }
  return keys;
}

}  // namespace rankfold::detail

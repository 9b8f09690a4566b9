#pragma once

// Chooses the order of inner joins by greedy operator ordering: again and again, the two sets of
// inputs are joined whose result is estimated to be smallest. So trees may be bushy.

#include <array>
#include <cstdint>
#include <vector>

#include "rankfold/columns/batch.h"

namespace rankfold::detail {

using InputSet = std::uint64_t;  // a bit for each

class JoinGraph {
 public:
  struct KeyColumnOfInput {
    std::size_t input;
    ColumnId column;
    double distinct_values;
  };
  struct InputSize {
    double rows;
    double rows_read;  // before any filter
  };

  std::vector<InputSize> inputs;

  void add_equality(const KeyColumnOfInput& a, const KeyColumnOfInput& b);
  void add_condition(InputSet of_inputs) { conditions_.push_back(of_inputs); }

  double rows_of(InputSet joined) const;
  // The two of these to join next, by their places.
  std::array<std::size_t, 2> next_join(const std::vector<InputSet>& sets) const;
  // What a join of the two must compare, also by the equalities that follow from others.
  std::vector<std::array<ColumnId, 2>> keys_between(InputSet left, InputSet right) const;

 private:
  using EqualColumns = std::vector<KeyColumnOfInput>;

  static InputSet inputs_of(const EqualColumns& columns);
  double distinct_values_of(const EqualColumns& columns) const;
  double correction_for(std::size_t a, std::size_t b) const;

  std::vector<EqualColumns> classes_;
  std::vector<InputSet> conditions_;  // other than those equalities
};

}  // namespace rankfold::detail

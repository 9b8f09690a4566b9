#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "rankfold/engine/engine.h"

namespace rankfold::detail {

// The side effects of some work, summed over all ranks: counters, notes and checkpointed variables.
// Checkpoints hold it, so its fields are part of their format.
struct Effects : Findings {
  std::set<std::uint64_t> inputs_read;
  std::vector<std::string> variables;

  template <class Archive>
  void serialize(Archive& archive, unsigned version) {
    Findings::serialize(archive, version);
    archive& inputs_read& variables;
  }
};

// Notes the effects of the work from its construction on.
class EffectsRecorder {
 public:
  // Skips the first `first_variable` of the engine's checkpointed variables.
  EffectsRecorder(Engine& engine, std::size_t first_variable);

  Effects gather() const;  // collective; the result is rank 0's
  // As if the work had been done here. All ranks must call it, with the same effects.
  void repeat(const Effects& effects) const;

 private:
  Engine& engine_;
  std::size_t first_variable_;
  Findings before_;
};

}  // namespace rankfold::detail

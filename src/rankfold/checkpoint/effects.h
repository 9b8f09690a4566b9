#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "rankfold/engine/engine.h"

namespace rankfold::detail {

// What a stretch of work did beside its result, on all ranks together. Checkpoints hold it, so its
// fields are part of their format.
struct Effects {
  std::map<std::string, std::uint64_t> counters;
  std::map<std::string, std::uint64_t> job_counters;
  std::set<std::string> formats;
  std::set<std::string> notes;
  std::set<std::pair<std::uint64_t, std::string>> skipped;
  std::set<std::uint64_t> inputs_read;
  std::vector<std::string> kept;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& counters& job_counters& formats& notes& skipped& inputs_read& kept;
  }
};

// Notes the effects of the work from its construction on.
class EffectsWatch {
 public:
  // It leaves out the first so many of the engine's kept variables.
  EffectsWatch(Engine& engine, std::size_t first_kept);

  Effects gather() const;  // collective; the result is rank 0's
  // As if the work had been done here. All ranks must call it, with the same effects.
  void repeat(const Effects& effects) const;

 private:
  Engine& engine_;
  std::size_t first_kept_;
  Figures before_;
};

}  // namespace rankfold::detail

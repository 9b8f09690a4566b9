#pragma once

#include "rankfold/checkpoint/journal.h"
#include "rankfold/streaming/tasks/task.h"

namespace rankfold::detail::streaming {

// Gives a run what its result depends on. Values that may be secrets are there as hashes.
void describe_for_checkpoints(const Arguments& arguments,
                              std::map<std::string, std::string>& parameters);
void depend_on_programs(Journal& journal, const Arguments& arguments);

// The result of a stage of tasks has the map tasks' pairs under an empty key, and under others the
// files that tasks have left in the output. What one rank saved must stay together.
inline StageKind stage_of_tasks(const char* name) {
  return {.name = name, .loading = Loading::whole_segments};
}

// Both are collective.
void move_files_to(LocalPairs& saved, RankContext& context);
void put_files_back(Pairs& saved, RankContext& context);

}  // namespace rankfold::detail::streaming

#pragma once

// What makes two runs of a vertex program the same, for their checkpoints.

#include <typeinfo>

#include "rankfold/checkpoint/run_identity.h"
#include "rankfold/graph/graph_reader.h"

namespace rankfold::detail {

class JobState;

// An argument of a vertex program. Its address tells which option set it, if one did.
struct ProgramArgument {
  const void* address;
  std::string encoded;
};

// Without namespaces, so that moving a program does not orphan its checkpoints.
std::string name_of(const std::type_info& program);

RunIdentity identify(const JobState& job, const GraphFormat& format, const GraphInputs& inputs,
                     const std::vector<ProgramArgument>& arguments);

}  // namespace rankfold::detail

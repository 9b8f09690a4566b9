#pragma once

#include "rankfold/checkpoint/public/checkpointing.h"
#include "rankfold/checkpoint/run_identity.h"
#include "rankfold/cli/public/options.h"
#include "rankfold/job/public/settings.h"

namespace rankfold::detail {

void declare_checkpointing(Options& options, Checkpointing& checkpointing,
                           const std::string& units);

// With a local path. Throws a UsageError for options that make no sense.
Checkpointing checked(Checkpointing checkpointing);

// Of a job's stages, but for its inputs.
RunIdentity identity_of(const Settings& settings);

}  // namespace rankfold::detail

#pragma once

#include "rankfold/job/job_state.h"
#include "rankfold/streaming/config/spec.h"

namespace rankfold::detail::streaming {

// Collective. Lists -input, wherever it lies.
Input& open_job_input(JobState& job, const Spec& spec);

// A path on this machine, as a task's properties name it.
std::string uri_in_job(const Spec& spec, const std::filesystem::path& local);

}  // namespace rankfold::detail::streaming

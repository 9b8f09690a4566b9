#pragma once

#include <string>
#include <vector>

#include "rankfold/job/public/run.h"
#include "rankfold/job/public/settings.h"

namespace rankfold::detail {

// A job to run, or else the text that answers --help or --version.
struct JobRequest {
  const Command* command = nullptr;
  Settings settings;
  std::string reply;
  std::vector<Option> own_options = {};             // the job's
  std::optional<std::size_t> ranks = std::nullopt;  // to start on this machine
};

// Sets the chosen job's own options too. Throws a UsageError.
JobRequest read_command_line(const std::string& program, std::vector<std::string> arguments,
                             const std::vector<Command>& commands);

// Those of the options of all jobs that identify a run, by name. One that is not given is empty.
std::map<std::string, std::string> values_of_shared_options(const Settings& settings);

}  // namespace rankfold::detail

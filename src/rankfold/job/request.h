#pragma once

#include <string>
#include <vector>

#include "rankfold/job/public/run.h"
#include "rankfold/job/public/settings.h"

namespace rankfold::detail {

// A job to run, or else the text that answers --help or --version.
struct Request {
  const Command* command = nullptr;
  Settings settings;
  std::string reply;
  std::vector<Option> own_options = {};             // the job's
  std::optional<std::size_t> ranks = std::nullopt;  // to start on this machine
};

// Sets the chosen job's own options too. Throws a UsageError.
Request read_command_line(const std::string& program, std::vector<std::string> arguments,
                          const std::vector<Command>& commands);

}  // namespace rankfold::detail

#pragma once

#include <map>
#include <string>
#include <vector>

#include "rankfold/cli/public/options.h"

namespace rankfold::detail {

struct CommandLine {
  std::string call;  // the program and the job
  std::string summary;
  std::string examples;
  std::string version;
  const Options& own;
  std::vector<Option> shared;  // by all jobs
};

struct ParsedArguments {
  std::vector<std::string> inputs;
  std::optional<std::string> reply;               // to --help or --version
  std::map<std::string, std::string> given = {};  // the job's own options that identify a run
};

// Sets the options' targets. Throws a UsageError.
ParsedArguments parse(const CommandLine& line, std::vector<std::string> arguments);

}  // namespace rankfold::detail

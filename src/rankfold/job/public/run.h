#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "rankfold/cli/public/options.h"

namespace rankfold {

class Job;

struct About {
  std::string_view name;
  std::string_view summary;
  std::string_view examples = {};  // the arguments of one on each line
  // Of the rows that it writes, as in "word,count". A name for -o that promises another format is
  // then refused before the work.
  std::string_view columns = {};
};

struct Command {
  About about;
  std::function<void(Options&)> declare;
  std::function<void(Job&)> run;
  std::string_view kind = {};  // the heading under which --help lists it
};

// A job is a struct with `static constexpr About about`, `void run(Job&)` and, if it has options
// of its own, `void declare(Options&)`.
template <class T>
concept JobDefinition = requires(T definition, Job& job) {
  { T::about } -> std::convertible_to<About>;
  definition.run(job);
};

template <JobDefinition Definition>
Command command() {
  auto definition = std::make_shared<Definition>();
  const auto declare = [definition]([[maybe_unused]] Options& options) {
    if constexpr (requires { &Definition::declare; }) definition->declare(options);
  };
  return {Definition::about, declare, [definition](Job& job) { definition->run(job); }};
}

// All of main(): starts MPI, reads the command line, runs the job and returns the exit status.
// With several commands, the first argument chooses one.
int run(int argc, char** argv, const std::vector<Command>& commands);

template <JobDefinition Definition>
int run(int argc, char** argv) {
  return run(argc, argv, {command<Definition>()});
}

}  // namespace rankfold

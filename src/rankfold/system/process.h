#pragma once

#include <sched.h>
#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/system/file.h"

namespace rankfold::detail {

using Variables = std::map<std::string, std::string>;

// A value of HWLOC_COMPONENTS that is meant for MPI alone.
inline constexpr const char* topology_without_devices = "-linux:pci,-linux:io,linux,stop";

Variables whole_environment();
// This process's environment, less what was put there for MPI.
Variables child_environment();

// The program's path, or "" if no directory in the PATH of `variables` has it.
std::string find_on_path(const std::string& name, const Variables& variables);

struct Pipe {
  Pipe();
  File reader;
  File writer;
};

struct SpawnOptions {
  Variables variables;
  std::string directory = "/";
  const File* input = nullptr;  // a null stream is /dev/null
  const File* output = nullptr;
  const File* errors = nullptr;
  std::optional<cpu_set_t> cores = std::nullopt;  // else this process's
};

// Starts `argv[0]`, a path, in a session of its own, with default signals and no other open files.
pid_t spawn(const std::vector<std::string>& argv, const SpawnOptions& options);

// Returns the status as waitpid() gives it.
int wait_for_exit(pid_t process);

}  // namespace rankfold::detail

#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "rankfold/io/file.h"

namespace rankfold {

using Variables = std::map<std::string, std::string>;

// 0 if the variable is unset, or not a whole number.
std::uint64_t number_in_environment(const char* name);

// This process's environment, less what an MPI launcher put there.
Variables child_environment();

// The program's path, or "" if no directory in the PATH of `variables` has it.
std::string find_on_path(const std::string& name, const Variables& variables);

struct Pipe {
  Pipe();
  File reader;
  File writer;
};

// Starts `argv[0]`, a path, in a process group of its own, with default signals, no binding to this
// rank's core, and no open files but `streams`. A null stream is /dev/null.
pid_t spawn(const std::vector<std::string>& argv, const Variables& variables,
            const std::string& directory, const std::array<const File*, 3>& streams);

// Returns the status as waitpid() gives it.
int wait_for_exit(pid_t process);

}  // namespace rankfold

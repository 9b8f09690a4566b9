#pragma once

// What the environment tells of the program that started this process.

#include <cstdint>
#include <string>

#include "rankfold/base/public/function_ref.h"

namespace rankfold::detail {

// Set for the ranks that `-n` starts: where they find the process that started them.
inline constexpr const char* starter_variable = "RANKFOLD_STARTER";

// 0 if the variable is unset, or not a whole number.
std::uint64_t number_in_environment(const char* name);

bool started_by_launcher();  // such as mpirun or srun
bool is_slurm_task();        // or the command of one
// Whether an mpirun forwards this rank's standard streams and signals.
bool behind_mpirun();

// `srun -n 4 --pty bash` gives the terminal to one task. What is typed there has that task's
// variables, but no other task runs it. Calls `starts_own_ranks` if that alone can tell.
void leave_step_if_typed_into_its_shell(FunctionRef<bool()> starts_own_ranks);

// An mpirun that is stopping, or has died, first cuts off standard input and lets the ranks go on.
// They must neither take the input for whole nor publish a result.
void throw_if_launcher_is_stopping();

// srun copies its standard input to all tasks, and stalls unless each reads it to the end. On the
// ranks that have no use for it, this does so in the background.
void discard_copy_of_standard_input();

// The value of `srun --mpi` through which this program's MPI finds its other ranks.
std::string slurm_plugin();

// Both throw if each of several processes would run the whole job on its own. MPI may not survive
// its own start then, hence the first.
void check_launcher_before_mpi();
void check_launcher_joined(int ranks);

}  // namespace rankfold::detail

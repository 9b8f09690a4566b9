#pragma once

// Our defaults for Open MPI. A variable wins over the user's and the site's files of parameters, so
// one is set only where neither has spoken. Other MPIs heed only hwloc's.

#include "rankfold/system/process.h"

namespace rankfold::detail {

// The variables to add for a rank that is about to start MPI.
Variables open_mpi_defaults_for_rank(const Variables& environment, bool is_launched,
                                     bool is_one_machine);
// The same for an mpiexec that starts ranks on this machine.
Variables open_mpi_defaults_for_mpiexec(const Variables& environment);

}  // namespace rankfold::detail

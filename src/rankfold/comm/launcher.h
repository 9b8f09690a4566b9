#pragma once

// What the environment tells of the program that started this process.

namespace rankfold {

// Whether Open MPI's mpirun forwards this rank's standard streams and signals.
bool streams_pass_through_open_mpi();

}  // namespace rankfold

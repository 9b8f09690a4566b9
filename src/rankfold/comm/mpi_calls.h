#pragma once

#include <mpi.h>

#include "rankfold/base/public/function_ref.h"

namespace rankfold::detail {

// Throws unless an MPI call succeeded.
void check_mpi(int code);

bool has_completed(MPI_Request& request);  // a null one has

// Starts a non-blocking MPI call and waits for it. MPICH's blocking calls never give up the core,
// and crawl where ranks share one.
void complete(FunctionRef<int(MPI_Request*)> start);

}  // namespace rankfold::detail

#include "rankfold/comm/launcher.h"

#include <cstdlib>

namespace rankfold {

bool streams_pass_through_open_mpi() { return std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr; }

}  // namespace rankfold

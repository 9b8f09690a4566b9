#include "rankfold/comm/mpi_calls.h"

#include <sched.h>

#include <algorithm>
#include <array>

#include "rankfold/base/public/error.h"

namespace rankfold::detail {

void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Error(std::string("MPI failed: ") + text.data());
}

bool has_completed(MPI_Request& request) {
  int done = 1;
  if (request != MPI_REQUEST_NULL) check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
  return done != 0;
}

void complete(FunctionRef<int(MPI_Request*)> start) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(start(&request));
  constexpr int spins = 64;
  for (int tries = 0; !has_completed(request); tries = std::min(tries + 1, spins)) {
    if (tries == spins) sched_yield();
  }
}

}  // namespace rankfold::detail

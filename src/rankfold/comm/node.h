#pragma once

#include <sched.h>

#include "rankfold/comm/public/comm.h"

namespace rankfold::detail {

struct Node {
  std::size_t ranks;  // those of other communicators too, since they share its memory
  int first_rank;     // of this communicator's
  cpu_set_t cores;    // that any of this communicator's ranks may use
};

// Collective. The node that this rank is on.
Node node_of(Comm& comm);

}  // namespace rankfold::detail

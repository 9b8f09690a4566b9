#pragma once

// `-n N`. The process that the user ran becomes the starter: it runs this program again under the
// MPI's own mpiexec, and each rank calls it back on a socket. The rank gets the caller's arguments
// and open standard streams, and later gives its exit status. Signals go straight to the ranks. So
// mpiexec only wires MPI up, and nothing that it would lose or garble passes through it.

#include <optional>
#include <string>
#include <vector>

#include "rankfold/base/public/error.h"
#include "rankfold/system/file.h"

namespace rankfold::detail {

// Returns when the ranks have ended. `command_line` starts with the program's name.
Status start_ranks(std::size_t ranks, const std::vector<std::string>& command_line);

// A rank's link to its starter. If the starter dies, the rank gets SIGTERM.
class StarterLink {
 public:
  // Nothing if no starter made this process. Signals stay blocked until catch_signals().
  static std::optional<StarterLink> connect();

  const std::vector<std::string>& command_line() const { return command_line_; }
  void report(Status status) const;
  void abort(Status status) const;  // the starter kills all ranks

 private:
  File socket_;
  std::vector<std::string> command_line_;
  std::vector<File> kept_open_;  // MPICH takes the closing of its streams for the rank's end
};

}  // namespace rankfold::detail

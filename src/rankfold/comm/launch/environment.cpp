#include "rankfold/comm/launch/environment.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <boost/mpi/environment.hpp>
#include <cstdlib>

#include "rankfold/comm/launch/launcher.h"
#include "rankfold/comm/launch/open_mpi_settings.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail {
namespace {

// PMIx ends with several small messages to its server, and leaves Nagle's algorithm on, so that
// MPI_Finalize would wait 40 ms for a delayed acknowledgement. Its socket is among the first files.
void send_without_delay() {
  const int on = 1;
  for (int file = 3; file < 64; ++file) setsockopt(file, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

}  // namespace

Environment::Environment() {
  const std::uint64_t ranks = number_in_environment("OMPI_COMM_WORLD_SIZE");
  const bool is_one_machine = ranks > 0
                                  ? ranks == number_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE")
                                  : !started_by_launcher();
  for (const auto& [name, value] :
       open_mpi_defaults_for_rank(whole_environment(), started_by_launcher(), is_one_machine))
    setenv(name.c_str(), value.c_str(), 0);
  catch_signals([this] { mpi_ = std::make_unique<boost::mpi::environment>(); });
  send_without_delay();
}

Environment::~Environment() = default;

}  // namespace rankfold::detail

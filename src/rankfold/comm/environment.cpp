#include "rankfold/comm/environment.h"

#include <unistd.h>

#include <boost/mpi/environment.hpp>
#include <cstdlib>

#include "rankfold/comm/launcher.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail {

namespace {

// Open MPI spends a fifth of a second on looking for networks, which ranks on one machine do not
// need. What the user has chosen stands.
void spare_search_for_networks() {
  const std::uint64_t ranks = number_in_environment("OMPI_COMM_WORLD_SIZE");
  const bool is_one_machine = ranks > 0
                                  ? ranks == number_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE")
                                  : !started_by_launcher();
  const char* const home = std::getenv("HOME");
  const bool has_chosen =
      std::getenv("OMPI_MCA_mtl") != nullptr ||
      (home != nullptr &&
       access((std::string(home) + "/.openmpi/mca-params.conf").c_str(), F_OK) == 0);
  if (is_one_machine && !has_chosen) setenv("OMPI_MCA_pml", "ob1", 0);
  // Without a launcher it would also start a daemon, in case the process spawns others.
  if (!started_by_launcher()) setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
}

}  // namespace

Environment::Environment() {
  spare_search_for_networks();
  catch_signals([this] { mpi_ = std::make_unique<boost::mpi::environment>(); });
}

Environment::~Environment() = default;

}  // namespace rankfold::detail

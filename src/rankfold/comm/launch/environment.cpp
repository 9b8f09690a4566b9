#include "rankfold/comm/launch/environment.h"

#include <boost/mpi/environment.hpp>
#include <cstdlib>

#include "rankfold/comm/launch/launcher.h"
#include "rankfold/comm/launch/open_mpi_settings.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail {

Environment::Environment() {
  const std::uint64_t ranks = number_in_environment("OMPI_COMM_WORLD_SIZE");
  const bool is_one_machine = ranks > 0
                                  ? ranks == number_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE")
                                  : !started_by_launcher();
  for (const auto& [name, value] :
       open_mpi_defaults_for_rank(whole_environment(), started_by_launcher(), is_one_machine))
    setenv(name.c_str(), value.c_str(), 0);
  catch_signals([this] { mpi_ = std::make_unique<boost::mpi::environment>(); });
}

Environment::~Environment() = default;

}  // namespace rankfold::detail

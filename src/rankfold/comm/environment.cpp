#include "rankfold/comm/environment.h"

#include <boost/mpi/environment.hpp>

#include "rankfold/system/signals.h"

namespace rankfold::detail {

Environment::Environment() {
  catch_signals([this] { mpi_ = std::make_unique<boost::mpi::environment>(); });
}

Environment::~Environment() = default;

}  // namespace rankfold::detail

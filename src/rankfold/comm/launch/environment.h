#pragma once

#include <memory>

#include "rankfold/base/public/function_ref.h"

namespace boost::mpi {
class environment;
}

namespace rankfold::detail {

// Starts MPI and catches signals. One for each process; constructing and destroying are collective.
class Environment : Immovable {
 public:
  Environment();
  ~Environment();

 private:
  std::unique_ptr<boost::mpi::environment> mpi_;
};

}  // namespace rankfold::detail

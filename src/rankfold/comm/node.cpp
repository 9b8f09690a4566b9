#include "rankfold/comm/node.h"

#include <boost/mpi/communicator.hpp>
#include <thread>

#include "rankfold/comm/agreement.h"
#include "rankfold/comm/launch/launcher.h"
#include "rankfold/comm/mpi_calls.h"

namespace rankfold::detail {
namespace {

// Ranks outside the communicator take no part in its collectives, so only the launcher can tell.
std::size_t all_ranks_beside(std::size_t own, const Comm& comm) {
  const auto outside = static_cast<std::size_t>(boost::mpi::communicator().size()) - comm.ranks();
  if (outside == 0) return own;
  const std::size_t sent = std::max({number_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE"),
                                     number_in_environment("MPI_LOCALNRANKS"),
                                     number_in_environment("PALS_LOCAL_SIZE")});
  return std::clamp<std::size_t>(sent > 0 ? sent : std::thread::hardware_concurrency(), own,
                                 own + outside);
}

}  // namespace

Node node_of(Comm& comm) {
  comm.agreement().allreduce_status("finding the node");
  MPI_Comm split = MPI_COMM_NULL;
  check_mpi(
      MPI_Comm_split_type(comm.native(), MPI_COMM_TYPE_SHARED, comm.rank(), MPI_INFO_NULL, &split));
  const boost::mpi::communicator neighbours(split, boost::mpi::comm_take_ownership);
  Node node{all_ranks_beside(static_cast<std::size_t>(neighbours.size()), comm), comm.rank(), {}};
  complete([&](MPI_Request* request) {
    return MPI_Ibcast(&node.first_rank, 1, MPI_INT, 0, split, request);
  });
  sched_getaffinity(0, sizeof node.cores, &node.cores);
  complete([&](MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, &node.cores, sizeof node.cores, MPI_BYTE, MPI_BOR, split,
                          request);
  });
  return node;
}

}  // namespace rankfold::detail

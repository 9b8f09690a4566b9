#include "rankfold/comm/exchange/grid.h"

#include <algorithm>
#include <numeric>

#include "rankfold/comm/agreement.h"
#include "rankfold/comm/mpi_calls.h"
#include "rankfold/comm/node.h"
#include "rankfold/comm/via_root.h"

namespace rankfold::detail {

std::shared_ptr<const Grid> Grid::choose(Comm& comm, std::size_t width) {
  // Below these, the second copy costs more than the messages that it saves.
  constexpr std::size_t least_ranks = 128;
  constexpr std::size_t least_side = 4;
  if (width == 0 && comm.ranks() < least_ranks) return nullptr;
  auto [ranks, widest] =
      fold_at_root(comm, node_of(comm).first_rank, [](const std::vector<int>& nodes) {
        std::vector<std::uint32_t> in_order(nodes.size());
        std::iota(in_order.begin(), in_order.end(), 0);
        std::ranges::stable_sort(in_order, {}, [&](std::uint32_t rank) { return nodes[rank]; });
        std::vector<std::size_t> sizes(nodes.size());
        for (const int node : nodes) ++sizes[static_cast<std::size_t>(node)];
        return std::pair(in_order, std::ranges::max(sizes));
      });
  if (width == 0 && (widest < least_side || comm.ranks() / widest < least_side)) return nullptr;
  return std::make_shared<Grid>(comm, std::move(ranks),
                                std::min(width > 0 ? width : widest, comm.ranks()));
}

Grid::Grid(Comm& comm, std::vector<std::uint32_t> ranks_in_order, std::size_t width)
    : ranks_(std::move(ranks_in_order)),
      width_(width),
      place_(static_cast<std::size_t>(std::ranges::find(ranks_, comm.rank()) - ranks_.begin())) {
  comm.agreement().allreduce_status("arranging the ranks");
  const auto split = [&](std::size_t group, MPI_Comm& into) {
    check_mpi(
        MPI_Comm_split(comm.native(), static_cast<int>(group), static_cast<int>(place_), &into));
  };
  split(std::min(place_ / width_, full_rows() - 1), row_);
  split(place_ % width_, column_);
}

Grid::~Grid() {
  MPI_Comm_free(&row_);
  MPI_Comm_free(&column_);
}

std::size_t Grid::senders_in(std::size_t row) const {
  if (row >= full_rows()) return 0;
  return width_ + (row + 1 == full_rows() ? ranks_.size() % width_ : 0);
}

}  // namespace rankfold::detail

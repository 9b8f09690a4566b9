// A persistent all-to-all, as for a halo exchange: counts and offsets are worked out once, and
// after that only values travel. Through a grid it also keeps the permutations between the two
// phases.

#include "rankfold/comm/exchange/exchange_pattern.h"

#include <cstring>
#include <numeric>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/require.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/comm/mpi_calls.h"

namespace rankfold::detail {
namespace {

std::vector<std::uint64_t> starts_of(const std::vector<std::uint64_t>& counts) {
  std::vector<std::uint64_t> starts(counts.size() + 1);
  std::inclusive_scan(counts.begin(), counts.end(), starts.begin() + 1);
  return starts;
}

}  // namespace

void ExchangePattern::Reordering::add(std::uint64_t offset, std::uint64_t count) {
  if (count > 0) chunks.emplace_back(narrow<std::uint32_t>(offset), narrow<std::uint32_t>(count));
}

void ExchangePattern::Reordering::collect(const void* from, void* to,
                                          std::size_t element_bytes) const {
  for (auto* next = static_cast<char*>(to); const auto& [offset, count] : chunks)
    next = std::copy_n(static_cast<const char*>(from) + offset * element_bytes,
                       count * element_bytes, next);
}

void ExchangePattern::Reordering::spread(const void* from, void* to,
                                         std::size_t element_bytes) const {
  for (const auto* next = static_cast<const char*>(from); const auto& [offset, count] : chunks) {
    std::copy_n(next, count * element_bytes, static_cast<char*>(to) + offset * element_bytes);
    next += count * element_bytes;
  }
}

ExchangePattern::ExchangePattern(Comm& comm, std::shared_ptr<const Grid> grid, const Counts& counts)
    : comm_(&comm), grid_(std::move(grid)) {
  require(counts.size() == comm.ranks(), "there is a count for each rank");
  Counts in(comm.ranks());
  if (grid_) {
    // The counts travel by a pattern in which each rank has one element for every other.
    const Counts ones(comm.ranks(), 1);
    Counts relayed(grid_->relays() ? grid_->row_peers() * grid_->column_peers() : 0, 1);
    plan_steps(ones, relayed, ones);
    Counts ordered(largest_step_);
    Counts arrived(largest_step_);
    comm.agreement().allreduce_status("swapping counts");
    by_column_.collect(counts.data(), ordered.data(), 8);
    transfer(grid_->row(), ordered.data(), first_.out, relayed.data(), first_.in, 8);
    by_row_.collect(relayed.data(), ordered.data(), 8);
    transfer(grid_->column(), ordered.data(), second_.out, arrived.data(), second_.in, 8);
    by_sender_.spread(arrived.data(), in.data(), 8);
    plan_steps(counts, relayed, in);
  } else {
    comm.agreement().allreduce_status("swapping counts");
    complete([&](MPI_Request* request) {
      return MPI_Ialltoall(counts.data(), 1, MPI_UINT64_T, in.data(), 1, MPI_UINT64_T,
                           comm.native(), request);
    });
    first_ = {Spans(counts), Spans(in)};
  }
  departing_ = std::reduce(counts.begin(), counts.end());
  arriving_ = std::reduce(in.begin(), in.end());
  staying_ = counts[static_cast<std::size_t>(comm.rank())];
  departing_before_own_ = std::reduce(counts.begin(), counts.begin() + comm.rank());
  arriving_before_own_ = std::reduce(in.begin(), in.begin() + comm.rank());
}

void ExchangePattern::plan_steps(const Counts& out, const Counts& relayed, const Counts& in) {
  const Grid& grid = *grid_;
  first_ = second_ = {};
  by_column_ = by_row_ = by_sender_ = {};
  const auto add_peer = [](Spans& spans, Reordering& order, const Counts& starts, std::size_t count,
                           auto index_of) {
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t index = index_of(i);
      order.add(starts[index], starts[index + 1] - starts[index]);
      total += starts[index + 1] - starts[index];
    }
    spans.add(spans.total, total);
  };
  const Counts out_starts = starts_of(out);
  const Counts relayed_starts = starts_of(relayed);
  const Counts in_starts = starts_of(in);
  const std::size_t height = grid.column_peers();
  for (std::size_t peer = 0; peer < grid.row_peers(); ++peer) {
    add_peer(first_.out, by_column_, out_starts, peer < grid.width() ? grid.height(peer) : 0,
             [&](std::size_t row) { return grid.rank_at(row, peer); });
    first_.in.add(first_.in.total,
                  grid.relays() ? relayed_starts[(peer + 1) * height] - first_.in.total : 0);
  }
  for (std::size_t row = 0; row < height; ++row) {
    add_peer(second_.out, by_row_, relayed_starts, grid.relays() ? grid.row_peers() : 0,
             [&](std::size_t sender) { return sender * height + row; });
    add_peer(second_.in, by_sender_, in_starts, grid.senders_in(row),
             [&](std::size_t sender) { return grid.rank_at(row, sender); });
  }
  largest_step_ = std::max({first_.out.total, first_.in.total, second_.in.total});
}

void ExchangePattern::carry(Direction direction, Arrays arrays) const {
  const auto [from, to, scratch, bytes] = arrays;
  comm_->agreement().allreduce_status("a transfer");
  const auto take = [direction, bytes = bytes](MPI_Comm peers, const PhaseSpans& step,
                                               const void* sent, void* received) {
    transfer(peers, sent, direction == Direction::out ? step.out : step.in, received,
             direction == Direction::out ? step.in : step.out, bytes);
  };
  if (!grid_) return take(comm_->native(), first_, from, to);
  void* const ordered = scratch;
  void* const arrived = static_cast<char*>(scratch) + largest_step_ * bytes;
  if (direction == Direction::out) {
    by_column_.collect(from, ordered, bytes);
    take(grid_->row(), first_, ordered, arrived);
    by_row_.collect(arrived, ordered, bytes);
    take(grid_->column(), second_, ordered, arrived);
    by_sender_.spread(arrived, to, bytes);
  } else {
    by_sender_.collect(from, ordered, bytes);
    take(grid_->column(), second_, ordered, arrived);
    by_row_.spread(arrived, ordered, bytes);
    take(grid_->row(), first_, ordered, arrived);
    by_column_.spread(arrived, to, bytes);
  }
}

}  // namespace rankfold::detail

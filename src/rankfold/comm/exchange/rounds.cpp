#include "rankfold/comm/exchange/rounds.h"

#include <algorithm>

namespace rankfold::detail {

Rounds::Rounds(Comm& comm, std::shared_ptr<const Grid> grid, std::size_t window)
    : agreement_(comm.agreement()), grid_(std::move(grid)) {
  if (grid_) {
    hops_.emplace_back(grid_->row(), grid_->row_peers(), window);
    hops_.emplace_back(grid_->column(), grid_->column_peers(), window);
  } else {
    hops_.emplace_back(comm.native(), comm.ranks(), window);
  }
}

void Rounds::begin(Agreement::Ballot ballot) {
  const auto within_the_job = agreement_.allow_collectives();
  agreement_.open_vote("a round", ballot);
  agreement_.owed = [self = shared_from_this()](Agreement::Ballot result) {
    return self->move(result);
  };
  has_begun_ = true;
}

bool Rounds::move(Agreement::Ballot result) {
  if (result[0] == 0) return true;
  if (!is_moving_) std::ranges::for_each(hops_, &Hop::start);
  is_moving_ = true;
  return std::ranges::count_if(hops_, &Hop::advance) == std::ssize(hops_);
}

std::optional<Agreement::Ballot> Rounds::advance() {
  const auto result = agreement_.poll_vote();
  if (!result || !move(*result)) return std::nullopt;
  has_begun_ = is_moving_ = false;
  agreement_.owed = nullptr;
  return result;
}

}  // namespace rankfold::detail

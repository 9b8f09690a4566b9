#include "rankfold/comm/exchange/rounds.h"

#include <algorithm>

namespace rankfold::detail {

Rounds::Rounds(Comm& comm, std::shared_ptr<const Grid> grid, std::size_t window)
    : agreement_(comm.agreement()), grid_(std::move(grid)) {
  if (grid_) {
    phases_.emplace_back(grid_->row(), grid_->row_peers(), window);
    phases_.emplace_back(grid_->column(), grid_->column_peers(), window);
  } else {
    phases_.emplace_back(comm.native(), comm.ranks(), window);
  }
}

void Rounds::begin(Agreement::Payload payload) {
  const auto within_the_job = agreement_.allow_collectives();
  agreement_.start_allreduce("a round", payload);
  agreement_.pending_collective = [self = shared_from_this()](Agreement::Payload result) {
    return self->move(result);
  };
  has_begun_ = true;
}

bool Rounds::move(Agreement::Payload result) {
  if (result[0] == 0) return true;
  if (!is_moving_) std::ranges::for_each(phases_, &ExchangePhase::start);
  is_moving_ = true;
  return std::ranges::count_if(phases_, &ExchangePhase::advance) == std::ssize(phases_);
}

std::optional<Agreement::Payload> Rounds::advance() {
  const auto result = agreement_.test_allreduce();
  if (!result || !move(*result)) return std::nullopt;
  has_begun_ = is_moving_ = false;
  agreement_.pending_collective = nullptr;
  return result;
}

}  // namespace rankfold::detail

#pragma once

#include <deque>
#include <memory>

#include "rankfold/comm/agreement.h"
#include "rankfold/comm/exchange/exchange_phase.h"
#include "rankfold/comm/exchange/grid.h"

namespace rankfold::detail {

// A round is a status allreduce and then the two collectives of each phase: three in all, or five
// through a grid. None blocks. A rank that fails must finish a round that has begun, so the
// Agreement shares this object.
class Rounds : Immovable, public std::enable_shared_from_this<Rounds> {
 public:
  Rounds(Comm& comm, std::shared_ptr<const Grid> grid, std::size_t window);

  std::deque<ExchangePhase>& phases() {
    return phases_;
  }  // to all ranks, or along the row and the column
  bool has_begun() const { return has_begun_; }
  // Bytes move if any rank's first number is above 0.
  void begin(Agreement::Payload payload);
  std::optional<Agreement::Payload>
  advance();  // the status allreduce's result, once the round is over

 private:
  bool move(Agreement::Payload result);

  Agreement& agreement_;
  std::shared_ptr<const Grid> grid_;
  std::deque<ExchangePhase> phases_;
  bool has_begun_ = false;
  bool is_moving_ = false;
};

}  // namespace rankfold::detail

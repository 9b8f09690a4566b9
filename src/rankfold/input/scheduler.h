#pragma once

#include <deque>
#include <functional>

#include "rankfold/comm/agreement.h"
#include "rankfold/comm/public/comm.h"
#include "rankfold/input/input_plan.h"
#include "rankfold/input/observer.h"

namespace rankfold::detail {

struct Claim {
  Lot lot;
  std::vector<int> team;  // its ranks; the first leads
  std::string details;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& lot& team& details;
  }
};

using Teams = std::vector<std::vector<int>>;  // by lot

// Ranks take lots in ascending order as they become free, so a slow rank takes fewer. Each gets its
// first with the others. After that it writes to rank 0, which answers whenever it polls.
class Claims : Immovable {
 public:
  using Describe = std::function<std::string(const Lot&)>;

  // Collective. The arguments count on rank 0. `teams` records who took each lot. If it is not
  // empty, the same ranks take them again. With `breaks`, the claims end when one is due.
  Claims(Comm& comm, std::vector<Lot> lots, Describe describe, Teams& teams, Breaks* breaks);
  ~Claims();

  // Rank 0 gets nothing only after all others have been told that nothing is left.
  std::optional<Claim> next(Listener& listener);
  // After that, on all ranks: the first shard that was held back for a break.
  std::optional<std::uint32_t> held_back() const { return held_back_; }

 private:
  class Desk;

  struct Answer {
    std::vector<Claim> claims;
    bool is_last = false;  // for this rank
    bool is_slow = false;  // then it must not hold two lots
    std::optional<std::uint32_t> held_back = std::nullopt;

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& claims& is_last& is_slow& held_back;
    }
  };

  void ask();
  void accept(Answer answer);

  Comm& comm_;
  std::shared_ptr<Desk> desk_;
  std::deque<Claim> ready_;
  bool asks_ahead_ = true;
  bool has_asked_ = false;
  bool has_all_ = false;
  std::optional<std::uint32_t> held_back_;
};

struct Work {
  std::vector<Lot> lots;  // on rank 0
  Claims::Describe describe;
  std::uint64_t cuts;  // a hash of the shards and of where the lots start
};

// Collective. `take_claims` must take all that it can get. If the listener has breaks, it is called
// again after each, and never gets the lots that earlier runs did.
void claim_all(Comm& comm, Work work, Teams& teams, Listener& listener,
               FunctionRef<void(Claims&)> take_claims);

// Keeps a shuffle's rounds going meanwhile.
void wait_for_letter(Comm& comm, Listener& listener, FunctionRef<bool()> has_come);

}  // namespace rankfold::detail

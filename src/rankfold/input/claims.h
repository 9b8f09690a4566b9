#pragma once

#include <deque>
#include <functional>

#include "rankfold/comm/agreement.h"
#include "rankfold/comm/public/comm.h"
#include "rankfold/input/listener.h"
#include "rankfold/input/plan.h"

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
  // empty, the same ranks take them again.
  Claims(Comm& comm, std::vector<Lot> lots, Describe describe, Teams& teams);
  ~Claims();

  // Rank 0 gets nothing only after all others have been told that nothing is left.
  std::optional<Claim> next(Listener& listener);

 private:
  class Desk;

  struct Answer {
    std::vector<Claim> claims;
    bool is_last = false;  // for this rank
    bool is_slow = false;  // then it must not hold two lots

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& claims& is_last& is_slow;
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
};

// Keeps a shuffle's rounds going meanwhile.
void wait_for_letter(Comm& comm, Listener& listener, FunctionRef<bool()> has_come);

}  // namespace rankfold::detail

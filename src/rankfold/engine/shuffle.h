#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "rankfold/base/require.h"
#include "rankfold/comm/chunk_exchange.h"
#include "rankfold/engine/engine.h"
#include "rankfold/input/listener.h"
#include "rankfold/memory/spool.h"

namespace rankfold::detail {

// Carries items to ranks in bounded rounds while the ranks go on producing them. What one rank
// sends to another arrives in order. From construction through finish(), it is one collective.
//
// A full buffer becomes a parcel, and its rank calls a vote. Other ranks vote when they have a
// parcel or have consumed a round's worth of input. Until all have, parcels queue, and may spill.
class Shuffle : public Listener {
 public:
  using Deliver = std::function<void(std::string_view whole_items)>;

  Shuffle(Engine& engine, Deliver deliver);

  // `write` appends one item to the Bytes that it is given.
  template <class Write>
  void add(std::size_t rank, Write&& write) {
    require(rank < staged_.size(), "the rank exists and the shuffle has not finished");
    Bytes& out = staged_[rank];
    const std::size_t before = out.size();
    write(out);
    ++items_;
    staged_bytes_ += out.size() - before;
    if (staged_bytes_ >= engine_.round_bytes) [[unlikely]] {
      engine_.check_pair_size(out.size() - before);
      pack();
      advance();
    }
  }
  void consumed(std::size_t bytes) override;
  void finish();

 private:
  void pack();
  void advance();
  void run_rounds(std::uint64_t count);

  Engine& engine_;
  Deliver deliver_;
  Lease buffers_;
  ChunkExchange exchange_;
  std::vector<Bytes> staged_;  // for each rank; bounded in total, not one by one
  std::size_t staged_bytes_ = 0;
  std::uint64_t items_ = 0;
  std::deque<Spool> parcels_;  // the chunks' sizes, then the chunks
  Bytes outgoing_;
  std::size_t consumed_ = 0;
  bool voting_ = false;
};

}  // namespace rankfold::detail

#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "rankfold/base/require.h"
#include "rankfold/comm/exchange/rounds.h"
#include "rankfold/engine/engine.h"
#include "rankfold/input/observer.h"
#include "rankfold/memory/spool.h"

namespace rankfold::detail {

// Carries items to ranks in bounded rounds while the ranks go on producing them. What one rank
// sends to another arrives in order. From construction through finish(), it is one collective.
//
// A full buffer becomes a send buffer, and its rank begins a round. Other ranks join when they have
// a send buffer or have consumed a round's worth of input. Until all have, send buffers queue, and
// may spill.
class Shuffle : public Observer {
 public:
  using Deliver = std::function<void(std::string_view whole_items)>;

  enum class Accounting { on, off };  // in the report, as the job's data

  Shuffle(Engine& engine, Deliver deliver, Accounting accounting = Accounting::on);

  // `write` appends one item to the Bytes that it is given.
  template <class Write>
  [[gnu::always_inline]] void add(std::size_t rank, Write&& write) {
    require(rank < staged_.size(), "the rank exists and the shuffle has not finished");
    Bytes& out = staged_[rank];
    const std::size_t before = out.size();
    write(out);
    ++items_;
    staged_bytes_ += out.size() - before;
    if (staged_bytes_ >= next_look_) [[unlikely]]
      look(out.size() - before);
  }
  // Items of a fixed size, each with its rank, which must exist.
  template <class Item>
  void add_each(std::span<const Item> items, const std::uint32_t* ranks) {
    require(!staged_.empty(), "the shuffle has not finished");
    Bytes* const staged = staged_.data();
    for (const Item& item : items) staged[*ranks++].append_fixed(item);
    items_ += items.size();
    staged_bytes_ += items.size_bytes();
    if (staged_bytes_ >= next_look_) look(sizeof(Item));
  }
  void consumed(std::size_t bytes) override;
  void drain();  // collective: delivers all so far, after which other collectives may come between
  void finish();

 private:
  // A send buffer holds the size of each peer's chunk, and then the chunks.
  using SendBuffers = std::deque<Spool>;
  enum Backlog : std::uint64_t { nothing, one_send_buffer, more };

  void look(std::size_t last_item_bytes);
  void pack();
  void pack_by_column(Spool& send_buffer) const;
  void relay(ExchangePhase& row);
  Backlog load_phases();
  void advance();
  void take_arrived();

  Engine& engine_;
  Deliver deliver_;
  Accounting accounting_;
  Lease buffers_;
  std::size_t send_buffer_bytes_;
  std::shared_ptr<Rounds> rounds_;
  std::vector<Bytes> staged_;  // for each rank; bounded in total, not one by one
  std::size_t staged_bytes_ = 0;
  std::size_t next_look_ = 0;
  std::uint64_t items_ = 0;
  std::array<SendBuffers, 2> send_buffers_;  // for each phase
  std::size_t consumed_ = 0;
  bool is_urgent_ = false;  // some rank's send buffers queue
};

}  // namespace rankfold::detail

#pragma once

#include <memory>
#include <span>

#include "rankfold/comm/exchange/grid.h"
#include "rankfold/comm/exchange/transport.h"

namespace rankfold::detail {

// A fixed pattern of exchange between arrays, worked out once and used many times. Making it,
// send() and reply() are collective.
class ExchangePattern {
 public:
  ExchangePattern() = default;
  // `counts[r]` elements go to rank r, from an array in rank order. They arrive in rank order too.
  ExchangePattern(Comm& comm, std::shared_ptr<const Grid> grid,
                  const std::vector<std::uint64_t>& counts);

  std::size_t departing() const { return departing_; }
  std::size_t arriving() const { return arriving_; }
  // What a rank sends to itself, and where that lies in both arrays.
  std::size_t staying() const { return staying_; }
  std::size_t departing_before_own() const { return departing_before_own_; }
  std::size_t arriving_before_own() const { return arriving_before_own_; }
  std::size_t scratch_elements() const { return 2 * largest_step_; }  // 0 without a grid

  // Both return the bytes that left this rank.
  template <class T>
  std::uint64_t send(const T* departing, T* arriving, T* scratch) const {
    carry(Direction::out, {departing, arriving, scratch, sizeof(T)});
    return (departing_ - staying_) * sizeof(T);
  }
  template <class T>
  std::uint64_t reply(const T* answers, T* answered, T* scratch) const {
    carry(Direction::back, {answers, answered, scratch, sizeof(T)});
    return (arriving_ - staying_) * sizeof(T);
  }

 private:
  using Counts = std::vector<std::uint64_t>;
  enum class Direction { out, back };
  struct Arrays {
    const void* from;
    void* to;
    void* scratch;
    std::size_t element_bytes;
  };
  // chunks of one array, which lie end to end in another.
  struct Reordering {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> chunks;  // offset and count

    void add(std::uint64_t offset, std::uint64_t count);
    void collect(const void* from, void* to, std::size_t element_bytes) const;
    void spread(const void* from, void* to, std::size_t element_bytes) const;
  };
  struct PhaseSpans {
    Spans out;
    Spans in;
  };

  // `relayed` has, for each sender in the row, its counts for each rank of this column.
  void plan_steps(const Counts& out, const Counts& relayed, const Counts& in);
  void carry(Direction direction, Arrays arrays) const;

  Comm* comm_ = nullptr;
  std::shared_ptr<const Grid> grid_;
  std::size_t departing_ = 0;
  std::size_t arriving_ = 0;
  std::size_t staying_ = 0;
  std::size_t departing_before_own_ = 0;
  std::size_t arriving_before_own_ = 0;
  std::size_t largest_step_ = 0;
  PhaseSpans first_;  // to all ranks, or along the row
  PhaseSpans second_;
  Reordering by_column_;
  Reordering by_row_;
  Reordering by_sender_;
};

}  // namespace rankfold::detail

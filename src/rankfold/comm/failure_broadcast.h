#pragma once

#include <chrono>
#include <compare>
#include <optional>

#include "rankfold/comm/message_queue.h"

namespace rankfold::detail {

// A rank that has failed. Of several, the one with the earliest bad record is named, and then the
// lowest.
struct FailedRank {
  std::uint64_t place;  // in the input, from 1, of a bad record; else 0
  int rank;

  bool operator==(const FailedRank&) const = default;
  bool operator<(const FailedRank& other) const { return encoded() > other.encoded(); }
  // For MPI_MAX: never 0, and largest for the rank to name.
  std::uint64_t encoded() const { return ~(place << rank_bits | static_cast<std::uint64_t>(rank)); }
  static FailedRank decode(std::uint64_t payload) {
    return {~payload >> rank_bits, static_cast<int>(~payload & ((1U << rank_bits) - 1))};
  }

  static constexpr unsigned rank_bits = 24;
};

// A rank that fails sends a message to log P others, which pass it on. So ranks that are not in a
// collective stop too, even if some on the way are stuck, and no rank gets more than a few
// messages.
class FailureBroadcast {
 public:
  using Clock = std::chrono::steady_clock;

  FailureBroadcast(MessageQueue& messages, int rank, int ranks)
      : messages_(messages), rank_(rank), ranks_(ranks) {}

  void listen();  // takes the messages that have come, and forwards them
  void raise(FailedRank own);
  void learn(FailedRank failed_rank) {
    least_ = least_ ? std::min(*least_, failed_rank) : failed_rank;
  }
  const std::optional<FailedRank>& failed_rank() const { return least_; }
  void reset();

  // A rank that still reads records before the failed rank's says so, and the failed rank waits for
  // it.
  void say_still_reading();
  Clock::time_point last_heard_of_reading() const { return heard_of_reading_; }

 private:
  MessageQueue& messages_;
  int rank_;
  int ranks_;
  std::optional<FailedRank> least_;
  std::optional<FailedRank> to_send_;
  std::optional<FailedRank> sent_;
  Clock::time_point sent_at_;
  Clock::time_point said_at_;
  Clock::time_point heard_of_reading_;
};

}  // namespace rankfold::detail

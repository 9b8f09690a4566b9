#pragma once

#include <chrono>
#include <compare>
#include <optional>

#include "rankfold/comm/message_queue.h"

namespace rankfold::detail {

// A rank that has failed. Of several, the least is the one to name.
struct FailedRank {
  std::uint64_t place;  // in the input, from 1, of a bad record; else 0
  int rank;

  bool operator==(const FailedRank&) const = default;
  bool operator<(const FailedRank& other) const { return encoded() > other.encoded(); }
  // Never 0, and largest for the least, as a status allreduce counts.
  std::uint64_t encoded() const { return ~(place << rank_bits | static_cast<std::uint64_t>(rank)); }
  static FailedRank decode(std::uint64_t payload) {
    return {~payload >> rank_bits, static_cast<int>(~payload & ((1U << rank_bits) - 1))};
  }

  static constexpr unsigned rank_bits = 24;
};

// Spreads the news of a failure to ranks that are busy on their own. Each rank tells log P others,
// so the news gets round ranks that are stuck, and no rank gets more than a few messages.
class FailureBroadcast {
 public:
  using Clock = std::chrono::steady_clock;

  FailureBroadcast(MessageQueue& messages, int rank, int ranks)
      : messages_(messages), rank_(rank), ranks_(ranks) {}

  void listen();  // to the messages that have come, and passes the news on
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

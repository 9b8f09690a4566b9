#pragma once

#include <chrono>
#include <compare>
#include <optional>

#include "rankfold/comm/message_queue.h"

namespace rankfold::detail {

// A rank that has failed. Of several, the least is the one to name.
struct Culprit {
  std::uint64_t place;  // in the input, from 1, of a bad record; else 0
  int rank;

  bool operator==(const Culprit&) const = default;
  bool operator<(const Culprit& other) const { return as_ballot() > other.as_ballot(); }
  // Never 0, and largest for the least, as a vote counts.
  std::uint64_t as_ballot() const {
    return ~(place << rank_bits | static_cast<std::uint64_t>(rank));
  }
  static Culprit of_ballot(std::uint64_t ballot) {
    return {~ballot >> rank_bits, static_cast<int>(~ballot & ((1U << rank_bits) - 1))};
  }

  static constexpr unsigned rank_bits = 24;
};

// Spreads the news of a failure to ranks that are busy on their own. Each rank tells log P others,
// so the news gets round ranks that are stuck, and no rank gets more than a few letters.
class Alarm {
 public:
  using Clock = std::chrono::steady_clock;

  Alarm(Mailbox& mailbox, int rank, int ranks) : mailbox_(mailbox), rank_(rank), ranks_(ranks) {}

  void listen();  // to the letters that have come, and passes the news on
  void raise(Culprit own);
  void learn(Culprit culprit) { least_ = least_ ? std::min(*least_, culprit) : culprit; }
  const std::optional<Culprit>& culprit() const { return least_; }
  void reset();

  // A rank that still reads records before the culprit's says so, and the culprit waits for it.
  void say_still_reading();
  Clock::time_point last_heard_of_reading() const { return heard_of_reading_; }

 private:
  Mailbox& mailbox_;
  int rank_;
  int ranks_;
  std::optional<Culprit> least_;
  std::optional<Culprit> to_tell_;
  std::optional<Culprit> told_;
  Clock::time_point told_at_;
  Clock::time_point said_at_;
  Clock::time_point heard_of_reading_;
};

}  // namespace rankfold::detail

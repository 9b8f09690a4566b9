#pragma once

#include <cstdint>
#include <string>

#include "rankfold/base/public/function_ref.h"

namespace rankfold::detail {

// Lets all ranks pause a long pass together, so that its work can be saved. The work is a sequence
// of units, such as shards, and at a barrier the finished ones are a prefix of it.
class CheckpointBarriers : Immovable {
 public:
  virtual ~CheckpointBarriers() = default;

  // Collective. Returns the units that earlier runs did. `split_hash` is a hash of what the units
  // are.
  virtual std::uint64_t start(std::uint64_t split_hash) = 0;
  // Given the shards or tasks since the last barrier, and their share of all.
  virtual bool is_due(std::uint64_t count, double share) = 0;
  // Collective. Rank 0's `within` says how far the next unit has come, if it has begun.
  virtual void take(std::uint64_t done, std::string within) = 0;
  virtual std::string resumed_within(std::uint64_t unit) const = 0;  // as an earlier run gave it
  virtual void end(std::uint64_t done) = 0;  // collective, once all are done
};

// Follows a pass over data. A segment is a run of consecutive records on one rank. In order of
// their numbers, the segments of all ranks are the data in order.
class Observer : Immovable {
 public:
  virtual ~Observer() = default;
  virtual void start_segment(std::uint32_t /*number*/) {}
  // Optional. It lets a writer finish the segment while this rank waits for its next task.
  virtual void end_segment() {}
  virtual void consumed(std::size_t /*bytes*/) {}

  CheckpointBarriers* barriers = nullptr;
};

template <class Start>
class OnSegment final : public Observer {
 public:
  explicit OnSegment(Start start) : start_(std::move(start)) {}
  void start_segment(std::uint32_t number) override { start_(number); }

 private:
  Start start_;
};

// Passes all on to another observer, and first tells `before` of each segment.
template <class Before>
class ForwardingObserver final : public Observer {
 public:
  ForwardingObserver(Observer& next, Before before) : next_(next), before_(std::move(before)) {
    barriers = next.barriers;
  }
  void start_segment(std::uint32_t number) override {
    before_(number);
    next_.start_segment(number);
  }
  void end_segment() override { next_.end_segment(); }
  void consumed(std::size_t bytes) override { next_.consumed(bytes); }

 private:
  Observer& next_;
  Before before_;
};

}  // namespace rankfold::detail

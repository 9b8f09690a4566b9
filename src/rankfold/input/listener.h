#pragma once

#include <cstdint>

#include "rankfold/base/public/function_ref.h"

namespace rankfold::detail {

// Follows a pass over data. A segment is a stretch that one rank holds; in order of their
// numbers, the segments of all ranks are the data in order.
class Listener : Immovable {
 public:
  virtual ~Listener() = default;
  virtual void start_segment(std::uint32_t /*number*/) {}
  virtual void consumed(std::size_t /*bytes*/) {}
};

template <class Start>
class OnSegment final : public Listener {
 public:
  explicit OnSegment(Start start) : start_(std::move(start)) {}
  void start_segment(std::uint32_t number) override { start_(number); }

 private:
  Start start_;
};

}  // namespace rankfold::detail

#pragma once

#include "rankfold/input/listener.h"

namespace rankfold::detail {

// Passes all on to another listener, and keeps the place of a pass.
class Placed final : public Listener {
 public:
  explicit Placed(Listener& other) : other_(other) { breaks = other.breaks; }

  void start_segment(std::uint32_t number) override {
    segment = number;
    next = 0;
    other_.start_segment(number);
  }
  void consumed(std::size_t bytes) override { other_.consumed(bytes); }

  std::uint32_t segment = 0;
  std::uint64_t next = 0;  // for its user to count within the segment

 private:
  Listener& other_;
};

}  // namespace rankfold::detail

#pragma once

#include <queue>
#include <string>

#include "rankfold/encoding/key_codec.h"
#include "rankfold/engine/engine.h"
#include "rankfold/memory/shares.h"

namespace rankfold {

// Tells which keys of a stream could be among its `count` smallest, so that a top-k sorts few.
// Where remembering that many would exceed its share of memory, it admits all.
class TopFilter {
 public:
  TopFilter(const detail::Engine& engine, std::uint64_t count)
      : count_(count),
        room_(detail::shares::top_filter.of(engine.budget)),
        active_(count <= room_ / overhead) {}

  template <class Key>
  bool admits(const Key& key) {
    encoded_.clear();
    detail::KeyWriter(encoded_).visit(key);
    return admits_encoded(encoded_.view());
  }

  bool admits_encoded(std::string_view key) {
    if (!active_) return true;
    if (smallest_.size() == count_) {
      if (count_ == 0 || key >= smallest_.top()) return false;
      room_ += smallest_.top().size() + overhead;
      smallest_.pop();
    }
    active_ = key.size() + overhead <= room_;
    if (active_) {
      room_ -= key.size() + overhead;
      smallest_.emplace(key);
    }
    return true;
  }

 private:
  static constexpr std::size_t overhead = 96;
  std::uint64_t count_;
  std::size_t room_;
  bool active_;
  Bytes encoded_;
  std::priority_queue<std::string> smallest_;
};

}  // namespace rankfold

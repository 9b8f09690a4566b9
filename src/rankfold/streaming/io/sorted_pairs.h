#pragma once

#include "rankfold/engine/sort/sorter.h"
#include "rankfold/streaming/io/pair_format.h"

namespace rankfold::detail::streaming {

// Hands out sorted pairs a partition at a time.
class SortedPairs {
 public:
  SortedPairs(Sorter& sorter, PairFormat format)
      : sorter_(sorter), format_(std::move(format)), more_(sorter.next(record_)) {}

  std::optional<std::uint32_t> partition() const {
    return more_ ? std::optional(format_.partition_of(record_)) : std::nullopt;
  }

  template <class Visit>
  void take_records(std::uint32_t wanted, Visit&& visit) {
    for (; more_ && format_.partition_of(record_) == wanted; more_ = sorter_.next(record_))
      visit(record_);
  }
  PairFormat::Pair pair_of(const EncodedPair& record) { return format_.pair_of(record); }

 private:
  Sorter& sorter_;
  PairFormat format_;
  EncodedPair record_;
  bool more_;
};

}  // namespace rankfold::detail::streaming

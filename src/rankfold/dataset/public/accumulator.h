#pragma once

#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/encoding/storable_check.h"

namespace rankfold {

// A value on each rank that mappers and reducers may change, and that checkpoints save. `combine`
// makes one value of two ranks'. It must be associative and commutative, and `start` must change
// nothing that it is combined with. All ranks must make the same accumulators in the same order.
template <class T>
class Accumulator : Immovable {
 public:
  template <class Combine>
  Accumulator(detail::Engine& engine, T start, Combine combine)
      : engine_(engine), value_(std::move(start)), variable_(engine, value_, std::move(combine)) {
    detail::require_storable<T>();
  }

  // This rank's part, which after a resume may be any share of the total.
  T& operator*() { return value_; }
  T* operator->() { return &value_; }

  T total() const {  // collective
    const auto operation = engine_->comm.agreement().operation("total()");
    return detail::decode_value<T>(variable_.total());
  }

 private:
  detail::EngineRef engine_;
  T value_;
  detail::CheckpointedVariable variable_;
};

}  // namespace rankfold

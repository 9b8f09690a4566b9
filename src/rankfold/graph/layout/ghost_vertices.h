#pragma once

#include <span>

#include "rankfold/comm/exchange/exchange_pattern.h"
#include "rankfold/graph/layout/adjacency.h"
#include "rankfold/memory/public/array.h"

namespace rankfold::detail {

// The vertices whose values a rank needs, wherever they are owned, and the halo exchange that
// fetches those values. The owners learn the ids once, so that afterwards only values travel.
// Everything is collective.
class GhostVertices {
 public:
  GhostVertices() = default;
  // `ids` ascend and do not repeat. `check` sees how many values this rank would send and receive.
  GhostVertices(Engine& engine, const Ownership& vertices, Array<VertexId> ids,
                FunctionRef<void(std::uint64_t)> check);

  std::size_t size() const { return inbox_.size(); }
  std::span<const std::uint32_t> asked() const { return asked_.span(); }
  // The ghost vertices that this rank owns: the first one's place, and which of its vertices they
  // are.
  std::pair<std::size_t, std::span<const std::uint32_t>> own() const {
    return {pattern_.departing_before_own(),
            asked().subspan(pattern_.arriving_before_own(), pattern_.staying())};
  }

  // One value for each ghost vertex, from the owners' `values`. Valid until the next call.
  template <VertexValue T>
  const T* fetch(const T* values) {
    T* const outbox = as<T>(outbox_);
    for (std::size_t i = 0; i < asked_.size(); ++i) outbox[i] = values[asked_[i]];
    *bytes_sent_ += pattern_.reply(outbox, as<T>(inbox_), as<T>(scratch_));
    return as<T>(inbox_);
  }

  // One value for each ghost vertex, for deliver().
  template <VertexValue T>
  T* prepare() {
    return as<T>(inbox_);
  }
  template <VertexValue T>
  T* prepare(T value) {
    std::fill_n(as<T>(inbox_), inbox_.size(), value);
    return as<T>(inbox_);
  }
  // The prepared values of all ranks, one for each of asked().
  template <VertexValue T>
  const T* send() {
    *bytes_sent_ += pattern_.send(as<T>(inbox_), as<T>(outbox_), as<T>(scratch_));
    return as<T>(outbox_);
  }
  template <VertexValue T, class Combine>
  void deliver(T* values, Combine combine) {
    const T* const arrived = send<T>();
    for (std::size_t i = 0; i < asked_.size(); ++i)
      values[asked_[i]] = combine(values[asked_[i]], arrived[i]);
  }

 private:
  template <class T>
  static T* as(const Array<std::uint64_t>& box) {
    return reinterpret_cast<T*>(box.data());
  }

  ExchangePattern pattern_;
  Array<std::uint32_t> asked_;  // this rank's vertices, as the ranks asked for them
  Array<std::uint64_t> outbox_;
  Array<std::uint64_t> inbox_;
  Array<std::uint64_t> scratch_;
  std::uint64_t* bytes_sent_ = nullptr;
};

}  // namespace rankfold::detail

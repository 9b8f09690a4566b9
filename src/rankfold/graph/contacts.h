#pragma once

#include <span>

#include "rankfold/comm/route.h"
#include "rankfold/graph/adjacency.h"
#include "rankfold/memory/public/array.h"

namespace rankfold::detail {

// Some vertices, anywhere in the graph, whose values a rank needs. Their owners learn of them once,
// so that afterwards bare values travel, in order, without ids. Everything is collective.
class Contacts {
 public:
  Contacts() = default;
  // `ids` ascend and do not repeat. `check` sees how many values this rank would send and receive.
  Contacts(Engine& engine, const Ownership& vertices, Array<VertexId> ids,
           FunctionRef<void(std::uint64_t)> check);

  // One value for each contact, from the owners' `values`. Valid until the next call.
  template <VertexValue T>
  const T* fetch(const T* values) {
    T* const outbox = as<T>(outbox_);
    for (std::size_t i = 0; i < asked_.size(); ++i) outbox[i] = values[asked_[i]];
    *bytes_sent_ += route_.reply(outbox, as<T>(inbox_), as<T>(scratch_));
    return as<T>(inbox_);
  }

  // One value for each contact, for deliver().
  template <VertexValue T>
  T* prepare(T value) {
    std::fill_n(as<T>(inbox_), inbox_.size(), value);
    return as<T>(inbox_);
  }
  template <VertexValue T, class Combine>
  void deliver(T* values, Combine combine) {
    T* const arrived = as<T>(outbox_);
    *bytes_sent_ += route_.send(as<T>(inbox_), arrived, as<T>(scratch_));
    for (std::size_t i = 0; i < asked_.size(); ++i)
      values[asked_[i]] = combine(values[asked_[i]], arrived[i]);
  }

 private:
  template <class T>
  static T* as(const Array<std::uint64_t>& box) {
    return reinterpret_cast<T*>(box.data());
  }

  Route route_;
  Array<std::uint32_t> asked_;  // this rank's vertices, as the ranks asked for them
  Array<std::uint64_t> outbox_;
  Array<std::uint64_t> inbox_;
  Array<std::uint64_t> scratch_;
  std::uint64_t* bytes_sent_ = nullptr;
};

}  // namespace rankfold::detail

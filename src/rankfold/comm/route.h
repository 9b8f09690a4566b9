#pragma once

#include "rankfold/comm/transport.h"

namespace rankfold::detail {

// A fixed pattern of exchange between arrays, worked out once and used many times. Making it,
// send() and reply() are collective.
class Route {
 public:
  Route() = default;
  // `counts[r]` elements go to rank r, from an array in rank order.
  Route(Comm& comm, const std::vector<std::uint64_t>& counts)
      : comm_(&comm), out_(counts), in_(swap_counts(comm, counts)) {}

  std::size_t departing() const { return out_.total; }
  std::size_t arriving() const { return in_.total; }

  // Both return the bytes that left this rank.
  template <class T>
  std::uint64_t send(const T* departing, T* arriving) const {
    transfer(*comm_, departing, out_, arriving, in_, sizeof(T));
    return for_others(out_) * sizeof(T);
  }
  template <class T>
  std::uint64_t reply(const T* answers, T* answered) const {
    transfer(*comm_, answers, in_, answered, out_, sizeof(T));
    return for_others(in_) * sizeof(T);
  }

 private:
  std::uint64_t for_others(const Spans& sent) const {
    return sent.total -
           static_cast<std::size_t>(sent.counts[static_cast<std::size_t>(comm_->rank())]);
  }

  Comm* comm_ = nullptr;
  Spans out_;
  Spans in_;
};

}  // namespace rankfold::detail

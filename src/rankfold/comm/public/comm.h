#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/function_ref.h"
#include "rankfold/encoding/value_codec.h"

namespace boost::mpi {
class communicator;
}

namespace rankfold {
namespace detail {
class Agreement;
}

// A private copy of a communicator, whose collectives notice a rank that has failed.
class Comm : Immovable {
 public:
  explicit Comm(MPI_Comm parent);  // collective
  ~Comm();

  int rank() const { return rank_; }
  int size() const { return size_; }
  std::size_t ranks() const { return static_cast<std::size_t>(size_); }
  bool is_root() const { return rank_ == 0; }
  MPI_Comm native() const;
  detail::Agreement& agreement() const { return *agreement_; }

  // Local and cheap. Long loops call it, so that they stop for a signal or a peer's failure.
  void poll();
  // A rank that has failed waits for the others. After this call it waits only so long, and then
  // prints its message and calls MPI_Abort.
  void abort_after(double seconds);

  // Everything below is collective.

  void barrier();
  bool any(bool mine);
  std::uint64_t max(std::uint64_t mine);
  std::uint64_t min(std::uint64_t mine);
  std::uint64_t sum(std::uint64_t mine);
  void sum(std::span<std::uint64_t> values);
  void max(std::span<std::uint64_t> values);
  void bitwise_or(std::span<std::uint64_t> values);
  std::uint64_t sum_before(std::uint64_t mine);  // over the lower ranks
  // They would cut the fraction off. Datasets and sources have an exact sum().
  void max(std::floating_point auto) = delete;
  void min(std::floating_point auto) = delete;
  void sum(std::floating_point auto) = delete;

  // For small control data. Rank 0 is the root.
  template <class T>
  T broadcast(const T& value) {
    return detail::decode_value<T>(broadcast_bytes(is_root() ? detail::encode_value(value) : ""));
  }
  template <class T>
  T scatter(const std::vector<T>& one_for_each) {
    std::vector<std::string> parts;
    parts.reserve(one_for_each.size());
    for (const T& value : one_for_each) parts.push_back(detail::encode_value(value));
    return detail::decode_value<T>(scatter_bytes(parts));
  }
  template <class T>
  std::vector<T> gather(const T& mine) {
    return decode_each<T>(gather_bytes(detail::encode_value(mine), false));
  }
  template <class T>
  std::vector<T> all_gather(const T& mine) {
    return decode_each<T>(gather_bytes(detail::encode_value(mine), true));
  }

 private:
  struct Gathered {
    std::string bytes;
    std::vector<int> starts;
  };
  template <class T>
  static std::vector<T> decode_each(const Gathered& all) {
    std::vector<T> values;
    values.reserve(all.starts.size());
    for (const int start : all.starts)
      values.push_back(detail::decode_value<T>(
          std::string_view(all.bytes).substr(static_cast<std::size_t>(start))));
    return values;
  }
  std::string broadcast_bytes(std::string bytes);
  std::string scatter_bytes(const std::vector<std::string>& parts);
  Gathered gather_bytes(std::string_view mine, bool to_all);

  std::unique_ptr<boost::mpi::communicator> ranks_;
  int rank_;
  int size_;
  std::unique_ptr<detail::Agreement> agreement_;
};

}  // namespace rankfold

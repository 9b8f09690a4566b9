#pragma once

// Bulk data between ranks, through MPI_Alltoallv. Everything here is collective.

#include <cstdint>
#include <string_view>
#include <vector>

#include "rankfold/base/public/bytes.h"
#include "rankfold/comm/public/comm.h"

namespace rankfold {

// Sends one chunk of bytes to each rank, in as many rounds as it takes for no rank to receive more
// than `round_bytes` at once.
class ChunkExchange {
 public:
  ChunkExchange(Comm& comm, std::size_t round_bytes) : comm_(comm), round_bytes_(round_bytes) {}

  // `chunks` holds the chunks in rank order. `deliver` gets each incoming one whole, in rank order.
  void run(std::string_view chunks, const std::vector<std::uint64_t>& sizes,
           FunctionRef<void(std::string_view)> deliver);

 private:
  Comm& comm_;
  std::size_t round_bytes_;
  Bytes received_;
};

// A fixed pattern of exchange between arrays, worked out once and used many times.
class Route {
 public:
  Route() = default;
  // `counts[r]` elements go to rank r, from an array in rank order.
  Route(Comm& comm, const std::vector<std::uint64_t>& counts);

  std::size_t departing() const { return static_cast<std::size_t>(out_.offsets.back()); }
  std::size_t arriving() const { return static_cast<std::size_t>(in_.offsets.back()); }

  // Both return the bytes that left this rank.
  template <class T>
  std::uint64_t send(const T* departing, T* arriving) const {
    return move(departing, out_, arriving, in_, sizeof(T));
  }
  template <class T>
  std::uint64_t reply(const T* answers, T* answered) const {
    return move(answers, in_, answered, out_, sizeof(T));
  }

 private:
  struct Side {
    Side() = default;
    explicit Side(const std::vector<std::uint64_t>& sizes);
    std::vector<int> counts;
    std::vector<int> offsets{0};
  };
  std::uint64_t move(const void* from, const Side& sent, void* to, const Side& received,
                     std::size_t element_bytes) const;

  Comm* comm_ = nullptr;
  Side out_;
  Side in_;
};

}  // namespace rankfold

#pragma once

#include <string_view>

#include "rankfold/base/public/bytes.h"
#include "rankfold/comm/transport.h"

namespace rankfold::detail {

// Sends one chunk of bytes to each rank, in as many rounds as it takes for no rank to receive more
// than `round_bytes` at once.
class ChunkExchange {
 public:
  ChunkExchange(Comm& comm, std::size_t round_bytes) : comm_(comm), round_bytes_(round_bytes) {}

  // Collective. `chunks` holds the chunks in rank order. `deliver` gets each incoming one whole, in
  // rank order.
  void run(std::string_view chunks, const std::vector<std::uint64_t>& sizes,
           FunctionRef<void(std::string_view)> deliver);

 private:
  Comm& comm_;
  std::size_t round_bytes_;
  Bytes received_;
};

}  // namespace rankfold::detail

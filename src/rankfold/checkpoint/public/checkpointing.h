#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace rankfold {

struct Checkpointing {
  std::string directory = {};  // empty for none
  // Iterations between saves, or shards where there are none. Else saves go by time.
  std::optional<std::uint64_t> every = std::nullopt;
};

}  // namespace rankfold

#pragma once

#include "jobs.h"

namespace jobs {

using Drawn = std::pair<std::uint64_t, std::string>;  // a context after its hash

// A window's typographic shape, and its text.
inline std::pair<std::string, Drawn> draw(const Window& at, std::size_t reach) {
  std::string shape;
  std::string context;
  for (std::size_t i = 0; i <= 2 * reach; ++i) {
    if (i > 0) context += ' ';
    context += at[i].empty() ? "---" : at[i];
    if (i == reach) {
      shape += '_';
    } else {
      shape += at[i].empty() ? '-' : shape_of(at[i]);
    }
  }
  return {shape, {hash_bytes(context), context}};
}

// A reducer. A shape's contexts arrive sorted by hash, so its first few different ones are a fair
// sample.
inline auto sample_of(std::uint64_t most) {
  return [most](const std::string& shape, auto& contexts, auto& emit) {
    std::string last;
    std::uint64_t kept = 0;
    for (const auto& [hash, context] : contexts) {
      if (kept == most) break;
      if (context == last) continue;
      emit(std::pair(shape, context));
      last = context;
      ++kept;
    }
  };
}

}  // namespace jobs

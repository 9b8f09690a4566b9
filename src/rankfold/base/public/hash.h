#pragma once

#include <cstdint>
#include <string_view>

namespace rankfold {

// The same on every rank, machine and run.
std::uint64_t hash_bytes(std::string_view bytes);

}  // namespace rankfold

#pragma once

#include <string>
#include <utility>

#include "rankfold/base/public/error.h"

namespace rankfold {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

// Throws an Error if the value does not fit.
template <class To, class From>
To narrow(From value) {
  if (!std::in_range<To>(value)) {
    throw Error("a count of " + std::to_string(value) +
                " is too much for one rank; use more ranks");
  }
  return static_cast<To>(value);
}

}  // namespace rankfold

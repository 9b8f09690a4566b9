#pragma once

#include <string>

#include "rankfold/engine/pairs.h"

namespace rankfold::detail {

// Collective. All ranks' pairs, in order. Throws if they would not fit, with so many more bytes for
// each.
std::string pairs_to_broadcast(Pairs& pairs, std::size_t bytes_each);

}  // namespace rankfold::detail

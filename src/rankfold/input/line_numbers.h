#pragma once

#include <string>
#include <vector>

#include "rankfold/comm/public/comm.h"

namespace rankfold::detail {

// Collective, with the same messages on all ranks. Where one starts with name:byte N, puts the line
// in its place. All ranks share the counting, so none reads more than its part of a file.
std::vector<std::string> with_line_numbers(Comm& comm, std::vector<std::string> messages);

}  // namespace rankfold::detail

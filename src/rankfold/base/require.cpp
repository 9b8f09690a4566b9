#include "rankfold/base/require.h"

#include <fmt/format.h>

#include "rankfold/base/public/error.h"

namespace rankfold::detail {

void throw_broken_precondition(const char* what, const char* function) {
  throw Error(fmt::format("{}() requires that {}", function, what));
}

}  // namespace rankfold::detail

#include "rankfold/encoding/conversion.h"

#include <fmt/format.h>

namespace rankfold::detail {

void refuse_number(bool negative, Uint128 magnitude, const char* kind, std::size_t bytes) {
  throw Error(fmt::format("the job emits {}{}, which does not fit its type, {} of {} bits",
                          negative ? "-" : "", magnitude, kind, 8 * bytes));
}

}  // namespace rankfold::detail

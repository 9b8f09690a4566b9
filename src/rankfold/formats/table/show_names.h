#pragma once

#include <functional>
#include <string>

#include "rankfold/base/public/error.h"

namespace rankfold::detail {

// A table's fields, as a message lists them.
template <class Name = std::identity>
std::string show_names(const auto& fields, Name name = {}) {
  constexpr std::size_t most = 200;
  std::string shown;
  for (std::size_t count = 0; const auto& field : fields) {
    if (++count > most) return shown + ", ...";
    shown.append(count > 1 ? ", " : "").append(excerpt(std::invoke(name, field)));
  }
  return shown;
}

}  // namespace rankfold::detail

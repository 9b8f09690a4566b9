#pragma once

namespace rankfold::detail {

[[noreturn]] void throw_broken_precondition(const char* what, const char* function);

// A precondition, checked in every build. Breaking one stops the job like any other error.
[[gnu::always_inline]] inline void require(bool holds, const char* what,
                                           const char* function = __builtin_FUNCTION()) {
  if (!holds) [[unlikely]]
    throw_broken_precondition(what, function);
}

}  // namespace rankfold::detail

#pragma once

#include <utility>

#include "rankfold/base/public/function_ref.h"

namespace rankfold::detail {

// Gives a variable a value until the end of a scope.
template <class T>
class [[nodiscard]] ScopedValue : Immovable {
 public:
  ScopedValue(T& variable, T value) : variable_(variable), before_(std::move(variable)) {
    variable = std::move(value);
  }
  ~ScopedValue() { variable_ = std::move(before_); }

 private:
  T& variable_;
  T before_;
};

}  // namespace rankfold::detail

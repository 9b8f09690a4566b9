#pragma once

namespace rankfold {

// The key or the value of a pair that needs only the other.
struct Nothing {
  template <class Archive>
  void serialize(Archive& /*archive*/, unsigned /*version*/) {}
};

// Reverses a sort key, or one part of it.
template <class T>
struct Descending {
  T value;
};
template <class T>
Descending(T) -> Descending<T>;

}  // namespace rankfold

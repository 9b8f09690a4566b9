#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace rankfold {

template <class Signature>
class FunctionRef;

// A callback parameter that neither owns nor allocates. It must not outlive its callable.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F>
  requires(!std::is_same_v<F, FunctionRef> && std::is_invocable_r_v<Result, const F&, Args...>)
      FunctionRef(const F& function)
      : function_(reinterpret_cast<const void*>(std::addressof(function))),
        call_([](const void* target, Args... args) -> Result {
          return (*reinterpret_cast<const F*>(const_cast<void*>(target)))(
              std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(function_, std::forward<Args>(args)...); }

 private:
  const void* function_;
  Result (*call_)(const void*, Args...);
};

// Base of classes that others point to, or that own a handle.
class Immovable {
 public:
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
};

}  // namespace rankfold

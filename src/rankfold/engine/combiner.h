#pragma once

#include <functional>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/encoding/key_codec.h"

namespace rankfold::detail {

// Throws an Error if copies of two encoded values give different results in different orders.
void try_orders(const std::string& a, const std::string& b,
                FunctionRef<std::string(const std::string&, const std::string&)> combine,
                FunctionRef<std::string(const std::string&)> canonical);

template <class Function, class First, class Second>
concept HasParameters = requires {
  static_cast<void (Function::*)(First, Second) const>(&Function::operator());
}
|| requires { static_cast<void (Function::*)(First, Second)>(&Function::operator()); };

template <class Function, class First, class V>
concept HasFirstParameter = HasParameters<Function, First, V> ||
    HasParameters<Function, First, V&&> || HasParameters<Function, First, const V&>;

// A job's way of combining values: either `V(V, V)`, or `void(V& total, V more)` to work in place.
// Unless it is known to be associative and commutative, it is tried on some of its values.
template <class V, class Function>
class Combiner : Immovable {
 public:
  explicit Combiner(Function function) : function_(std::move(function)) {}

  [[gnu::always_inline]] void operator()(V& total, V& more) {
    if constexpr (!is_known_exact) {
      if (--until_trial_ == 0) [[unlikely]]
        try_on(total, more);
    }
    apply(total, more);
  }

 private:
  static constexpr bool takes_values = std::is_invocable_v<Function&, V, V>;
  static constexpr bool is_known_exact =
      std::is_empty_v<V> ||
      ((std::is_integral_v<V> || std::same_as<V, ExactSum>)&&is_instance<Function, std::plus>);

  template <class Result>
  static constexpr bool holds_every_value() {
    if constexpr (std::is_arithmetic_v<V> && std::is_arithmetic_v<Result>) {
      return std::is_integral_v<V> == std::is_integral_v<Result> && sizeof(Result) >= sizeof(V);
    } else {
      return std::is_convertible_v<Result, V>;
    }
  }

  [[gnu::always_inline]] void apply(V& total, V& more) {
    static_assert(
        !std::is_floating_point_v<V> ||
            !(is_instance<Function, std::plus> || is_instance<Function, std::multiplies>),
        "floating-point arithmetic depends on the order; use rankfold::ExactSum as the value");
    if constexpr (std::same_as<V, ExactSum> && is_instance<Function, std::plus>) {
      total += more;
    } else if constexpr (takes_values) {
      using Result = std::remove_cvref_t<std::invoke_result_t<Function&, V, V>>;
      if constexpr (std::is_void_v<Result>) {
        // A plain `auto` matches both.
        static_assert(HasFirstParameter<Function, V&, V> && !HasFirstParameter<Function, V, V>,
                      "this combiner changes only a copy; return the result, or take the first "
                      "value by reference");
        function_(total, std::move(more));
      } else {
        static_assert(
            holds_every_value<Result>(),
            "this combiner returns another type than the values have, and would lose digits");
        total = static_cast<V>(function_(std::move(total), std::move(more)));
      }
    } else if constexpr (std::is_invocable_v<Function&, V&, V>) {
      work_in_place(total, std::move(more));
    } else {
      static_assert(std::is_invocable_v<Function&, V&, V&>, "a combiner takes two values");
      if constexpr (std::is_invocable_v<Function&, V&, V&>) work_in_place(total, more);
    }
  }

  template <class More>
  [[gnu::always_inline]] void work_in_place(V& total, More&& more) {
    using Result = std::invoke_result_t<Function&, V&, More>;
    static_assert(
        std::is_void_v<Result> || std::same_as<Result, V&>,
        "a combiner that takes its first value by reference must change it, and return nothing");
    function_(total, std::forward<More>(more));
  }

  // The first few times, and then ever more seldom.
  [[gnu::noinline]] void try_on(const V& total, const V& more) {
    constexpr std::size_t most_bytes = 256 * kib;
    const std::string a = encode_value(total);
    const std::string b = encode_value(more);
    bytes_tried_ += a.size() + b.size();
    ++trials_;
    until_trial_ =
        bytes_tried_ > most_bytes ? UINT64_MAX : std::uint64_t{1} << std::min(trials_ / 8, 40);
    if (a.size() + b.size() > most_bytes) return;
    const auto combine = [this](const std::string& first, const std::string& second) {
      auto values = std::pair(decode_value<V>(first), decode_value<V>(second));
      apply(values.first, values.second);
      return encode_value(values.first);
    };
    try_orders(a, b, combine, [](const std::string& value) {
      Bytes key;
      append_key<V>(key, decode_value<V>(value));
      return std::string(key.view());
    });
  }

  Function function_;
  std::uint64_t until_trial_ = 1;
  int trials_ = 0;
  std::size_t bytes_tried_ = 0;
};

}  // namespace rankfold::detail

#pragma once

#include <concepts>
#include <cstdint>

#include "rankfold/encoding/field_visitor.h"
#include "rankfold/report/report.h"

namespace rankfold {

// Whether a `Given` can be emitted as a T. A fraction is never cut to an integer in silence.
template <class Given, class T>
concept EmittableAs = std::constructible_from<T, Given> &&
    !(std::is_floating_point_v<std::remove_cvref_t<Given>> && std::is_integral_v<T>);

// What a mapper or a reducer calls with each pair. Strings are copied before the call returns.
template <class K, class V, class Sink>
class Emit : Immovable {
 public:
  Emit(Report& report, Sink sink)
      : sink_(std::move(sink)), total_(report.counter("pairs_emitted")) {}
  ~Emit() { total_ += count_; }

  template <EmittableAs<K> Key, EmittableAs<V> Value>
  [[gnu::always_inline]] void operator()(Key&& key, Value&& value) {
    ++count_;
    sink_(key, std::forward<Value>(value));
  }
  template <EmittableAs<K> Key>
  void operator()(Key&& key) requires std::same_as<V, Nothing> {
    (*this)(std::forward<Key>(key), Nothing{});
  }

 private:
  Sink sink_;
  std::uint64_t count_ = 0;
  std::uint64_t& total_;
};

template <class K, class V, class Sink>
Emit<K, V, Sink> make_emit(Report& report, Sink sink) {
  return {report, std::move(sink)};
}

struct IgnorePairs {
  void operator()(const auto& /*key*/, const auto& /*value*/) const {}
};

// A function of `Inputs...` and then `auto& emit`.
template <class F, class K, class V, class... Inputs>
concept Emits = std::invocable < F&,
        Inputs..., Emit<K, V, IgnorePairs>
& > ;

}  // namespace rankfold

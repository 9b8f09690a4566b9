#pragma once

#include <utility>

#include "rankfold/encoding/conversion.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/encoding/public/storable.h"
#include "rankfold/encoding/storable_check.h"
#include "rankfold/engine/local_pairs.h"

namespace rankfold::detail {

// What a mapper or a reducer calls with each pair. Strings are copied before the call returns.
template <class K, class V, class Take>
class Emit : Immovable {
 public:
  Emit(Report& report, Take take)
      : take_(std::move(take)), total_(report.counter("pairs_emitted")) {}
  ~Emit() { report_count(); }

  void report_count() { total_ += std::exchange(count_, 0); }

  template <class Key = K, class Value = V>
  [[gnu::always_inline]] void operator()(Key&& key, Value&& value) {
    constexpr bool key_converts = converts<K, std::remove_cvref_t<Key>>();
    constexpr bool value_converts = converts<V, std::remove_cvref_t<Value>>();
    static_assert(key_converts, "emit() cannot turn this into the key's type without changing it");
    static_assert(value_converts,
                  "emit() cannot turn this into the value's type without changing it");
    ++count_;
    if constexpr (key_converts && value_converts) take_(key, std::forward<Value>(value));
  }
  template <class Key = K>
  void operator()(Key&& key) {
    static_assert(std::same_as<V, Nothing>, "emit() needs a value as well as a key");
    (*this)(std::forward<Key>(key), V{});
  }

 private:
  Take take_;
  std::uint64_t count_ = 0;
  std::uint64_t& total_;
};

template <class K, class V, class Take>
Emit<K, V, Take> make_emit(Report& report, Take take) {
  require_storable<K, V>();
  return {report, std::move(take)};
}

// An emit that appends to `out`.
template <class K, class V>
auto make_emit(LocalPairs& out, Bytes& key_buffer) {
  return make_emit<K, V>(out.engine().report,
                         [&out, &key_buffer](const auto& key, const auto& value) {
                           out.add<V>(encode_key<K>(key_buffer, key), value);
                         });
}

// Calls a mapper or a reducer.
template <class Function, class... Arguments>
[[gnu::always_inline]] inline void call_with_emit(Function& function, Arguments&... arguments) {
  constexpr bool fits = std::is_invocable_v<Function&, Arguments&...>;
  static_assert(fits,
                "a mapper takes an item, or a key and a value, and then `auto& emit`; a reducer "
                "takes a key, `auto& values` and `auto& emit`");
  if constexpr (fits) function(arguments...);
}

}  // namespace rankfold::detail

#pragma once

// What counts as a key or a value, and the part of Boost.Serialization's archive interface that
// a `serialize` function uses. These archives hold no state, so each record stands alone.

#include <boost/mpl/bool.hpp>
#include <boost/serialization/nvp.hpp>
#include <boost/serialization/serialization.hpp>
#include <boost/serialization/version.hpp>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "rankfold/base/public/bytes.h"
#include "rankfold/encoding/public/storable.h"

namespace rankfold::detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <class... Args, template <class...> class Template>
inline constexpr bool is_instance<Template<Args...>, Template> = true;

template <class T>
concept Text = std::same_as<T, std::string> || std::same_as<T, std::string_view>;

template <class T>
concept TupleLike = requires {
  std::tuple_size<T>::value;
};

template <class T>
inline constexpr bool is_span = false;
template <class T, std::size_t Size>
inline constexpr bool is_span<std::span<T, Size>> = true;

// Whether T has a member of that name, private or not: it makes the name ambiguous in the probe.
struct NamesSerialize {
  int serialize;
};
template <class T>
struct SerializeProbe : T, NamesSerialize {};
template <class T>
concept HasSerialize = !std::is_final_v<T> && !requires {
  &SerializeProbe<T>::serialize;
};

// Whether T has more members than the container that it gets clear() from.
template <class T, class Base>
constexpr bool adds_to_base(void (Base::* /*clear*/)()) {
  return sizeof(T) > sizeof(Base);
}

// A type that derives from a container and adds to it must say in a `serialize` what it holds.
template <class T>
concept Container = !Text<T> && !TupleLike<T> && requires(T all, typename T::value_type one) {
  all.insert(all.end(), one);
  all.clear();
}
&&!HasSerialize<T> && !adds_to_base<T>(&T::clear);

// What a container's element is read into: a map's key must not be const.
template <class T>
struct ElementOf {
  using Type = typename T::value_type;
};
template <class T>
requires requires { typename T::mapped_type; }
struct ElementOf<T> {
  using Type = std::pair<typename T::key_type, typename T::mapped_type>;
};

// `Self::visit` handles the kinds of value that it knows, and leaves the rest to visit_members.
// One that loads also has text().
template <class Self, bool Saving>
class FieldVisitor {
 public:
  using is_saving = boost::mpl::bool_<Saving>;
  using is_loading = boost::mpl::bool_<!Saving>;

  template <class T>
  Self& operator&(T&& value) {
    if constexpr (is_instance<std::remove_cvref_t<T>, boost::serialization::nvp>) {
      *this& value.value();
    } else if constexpr (std::is_array_v<std::remove_cvref_t<T>>) {
      for (auto& element : value) *this& element;
    } else {
      self().visit(value);
    }
    return self();
  }
  template <class T>
  Self& operator<<(const T& value) {
    return *this & value;
  }
  template <class T>
  Self& operator>>(T&& value) {
    return *this & value;
  }

 protected:
  template <class T>
  void visit_members(T& value) {
    using Plain = std::remove_const_t<T>;
    if constexpr (TupleLike<Plain>) {
      std::apply([this](auto&... members) { (self().visit(members), ...); }, value);
    } else if constexpr (is_instance<Plain, Descending>) {
      self().visit(value.value);
    } else if constexpr (std::same_as<Plain, Bytes> && Saving) {
      self().visit(value.view());
    } else if constexpr (std::same_as<Plain, Bytes>) {
      value.clear();
      value.append(self().text());
    } else {
      boost::serialization::serialize_adl(self(), const_cast<Plain&>(value),
                                          boost::serialization::version<Plain>::value);
    }
  }

  template <class T>
  void read_optional(std::optional<T>& value, bool present) {
    if (!present) return value.reset();
    self().visit(value ? *value : value.emplace());
  }

  template <Container T, class More>
  void read_elements(T& all, More more) {
    for (all.clear(); more();) {
      typename ElementOf<T>::Type element{};
      self().visit(element);
      all.insert(all.end(), std::move(element));
    }
  }

 private:
  Self& self() { return static_cast<Self&>(*this); }
};

}  // namespace rankfold::detail

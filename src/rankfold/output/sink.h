#pragma once

#include <cstdint>
#include <string_view>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/encoding/field_visitor.h"
#include "rankfold/encoding/public/exact_sum.h"

namespace rankfold::detail {

// A format for results: it takes rows, a cell at a time.
class Sink : Immovable {
 public:
  virtual ~Sink() = default;
  virtual void text(std::string_view cell) = 0;
  virtual void number(std::int64_t cell) = 0;
  virtual void number(std::uint64_t cell) = 0;
  virtual void number(double cell) = 0;
  virtual void number(float cell) = 0;
  virtual void missing() = 0;
  virtual void end_row() = 0;
};

// Gives a sink every number and string in a value. Where the sink's class is known, its calls
// inline.
template <std::derived_from<Sink> AnySink>
class CellWriter : public FieldVisitor<CellWriter<AnySink>, true> {
 public:
  explicit CellWriter(AnySink& sink) : sink_(sink) {}

  template <class T>
  void visit(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      visit(+static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::same_as<T, char>) {
      sink_.text({&value, 1});
    } else if constexpr (std::is_integral_v<T>) {
      sink_.number(std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>{value});
    } else if constexpr (std::is_floating_point_v<T>) {
      sink_.number(value);
    } else if constexpr (std::same_as<T, ExactSum>) {
      sink_.number(value.value());
    } else if constexpr (Text<T> || std::is_convertible_v<const T&, const char*>) {
      sink_.text(value);
    } else if constexpr (is_instance<T, std::optional>) {
      value ? visit(*value) : sink_.missing();
    } else if constexpr (Container<T> || is_span<T>) {
      for (const typename T::value_type& element : value) visit(element);
    } else {
      this->visit_members(value);
    }
  }

 private:
  AnySink& sink_;
};

template <class AnySink, class... Fields>
void write_row(AnySink& sink, const Fields&... fields) {
  CellWriter<AnySink> cells(sink);
  (cells.visit(fields), ...);
  sink.end_row();
}

}  // namespace rankfold::detail

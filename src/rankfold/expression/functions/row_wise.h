#pragma once

// Makes a kernel of a lambda for one row. Its parameters are std::string_view, std::int64_t (a
// time's whole seconds), double or Decimal. It returns one of those or a bool, perhaps optional, or
// else appends text to a first parameter of Bytes&. It is not called for nulls, and may throw a
// BadRecord before it appends anything.

#include <optional>
#include <tuple>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/function_ref.h"
#include "rankfold/columns/convert.h"
#include "rankfold/expression/functions/functions.h"

namespace rankfold::detail {

template <class T>
class ArgumentReader {
 public:
  explicit ArgumentReader(const ColumnPtr& given)
      : column_(std::same_as<T, double>         ? to_floats(given)
                : std::same_as<T, std::int64_t> ? floor_to_integers(given)
                                                : given),
        values_(column_->values<T>().data()),
        step_(given->size() == 1 ? 0 : 1) {}

  T operator[](std::size_t row) const {
    if constexpr (std::same_as<T, Decimal>) return column_->decimal_at(row * step_);
    return values_[row * step_];
  }

 private:
  ColumnPtr column_;
  const T* values_;
  std::size_t step_;
};

// Gives the column a null wherever an argument has one.
void add_nulls_of(KernelArguments arguments, Column& results);
// Calls `add_from(row)` until it has moved `row` past the last. A BadRecord gives a fault and a
// null.
void guard_rows(std::size_t rows, FunctionRef<void(std::size_t& row)> add_from,
                FunctionRef<void()> add_null, RowFaults& faults);
// Throws a BatchTooLarge, or for one row an Error, once so many bytes are too many.
[[noreturn]] void refuse_text_bytes(std::size_t rows);
inline void check_text_bytes(std::size_t bytes, std::size_t rows) {
  if (bytes > (rows > 1 ? 2U << 20U : 1U << 28U)) [[unlikely]]
    refuse_text_bytes(rows);
}

template <class T>
class ResultBuilder {
 public:
  using Stored = std::conditional_t<std::same_as<T, double>, double, std::int64_t>;
  explicit ResultBuilder(std::size_t rows)
      : column_(std::make_shared<Column>(
            std::same_as<T, double> ? Physical::float64 : Physical::int64, rows)),
        values_(column_->values<Stored>().data()) {}
  void add(T value) { values_[rows_++] = static_cast<Stored>(value); }
  void add_null() {
    column_->set_null(rows_);
    add({});
  }
  ColumnPtr finish(KernelArguments /*arguments*/) { return std::move(column_); }

 private:
  std::shared_ptr<Column> column_;
  Stored* values_;
  std::size_t rows_ = 0;
};

template <>
struct ResultBuilder<Decimal> : NumberBuilder {
  using NumberBuilder::NumberBuilder;
  ColumnPtr finish(KernelArguments /*arguments*/) { return NumberBuilder::finish(); }
};

template <>
struct ResultBuilder<std::string_view> : TextBuilder {
  using TextBuilder::TextBuilder;
  void add(std::string_view text) { add_view(text); }
  ColumnPtr finish(KernelArguments arguments) {
    return TextBuilder::finish(
        std::make_shared<std::vector<ColumnPtr>>(arguments.begin(), arguments.end()));
  }
};

template <class T>
struct ResultBuilder<std::optional<T>> : ResultBuilder<T> {
  using ResultBuilder<T>::ResultBuilder;
  void add(const std::optional<T>& value) {
    value ? ResultBuilder<T>::add(*value) : this->add_null();
  }
};

// `add(results, values...)` adds one row.
template <class Result, class... Parameters, std::size_t... I>
ColumnPtr for_each_row(KernelArguments arguments, RowFaults& faults,
                       std::index_sequence<I...> /*places*/, auto add) {
  const std::size_t rows = rows_of(arguments);
  const std::tuple<ArgumentReader<std::decay_t<Parameters>>...> readers(arguments[I]...);
  Column present(Physical::int64, rows);
  add_nulls_of(arguments.first(sizeof...(I)), present);
  ResultBuilder<Result> results(rows);
  guard_rows(
      rows,
      [&](std::size_t& row) {
        for (; row < rows; ++row)
          present.is_null(row) ? results.add_null() : add(results, std::get<I>(readers)[row]...);
      },
      [&] { results.add_null(); }, faults);
  return results.finish(arguments);
}

template <class Lambda, class Result, class... Parameters>
ColumnPtr apply_to_rows(Lambda& lambda, std::function<Result(Parameters...)>* /*signature*/,
                        KernelArguments arguments, RowFaults& faults) {
  return for_each_row<Result, Parameters...>(
      arguments, faults, std::index_sequence_for<Parameters...>{},
      [&](auto& results, const auto&... values) { results.add(lambda(values...)); });
}

template <class Lambda, class... Parameters>
ColumnPtr apply_to_rows(Lambda& lambda, std::function<void(Bytes&, Parameters...)>* /*signature*/,
                        KernelArguments arguments, RowFaults& faults) {
  return for_each_row<std::string_view, Parameters...>(
      arguments, faults, std::index_sequence_for<Parameters...>{},
      [&, rows = rows_of(arguments)](TextBuilder& results, const auto&... values) {
        results.add_written([&](Bytes& out) { lambda(out, values...); });
        check_text_bytes(results.bytes_written(), rows);
      });
}

template <class Lambda>
Kernel row_wise(Lambda lambda) {
  return [lambda = std::move(lambda)](KernelArguments arguments, RowFaults& faults) mutable {
    return apply_to_rows(lambda, static_cast<decltype(std::function(lambda))*>(nullptr), arguments,
                         faults);
  };
}

// For the table of functions, where a lambda without state is all that there is to say.
template <class Lambda>
constexpr auto each(Lambda /*lambda*/) {
  return +[](const Expr& /*call*/) { return row_wise(Lambda{}); };
}

}  // namespace rankfold::detail

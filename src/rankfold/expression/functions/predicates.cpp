// Comparisons, `in`, `is null`, `least` and `greatest`, each as a loop over a column.

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "rankfold/columns/integer_loops.h"
#include "rankfold/columns/sort_key.h"
#include "rankfold/columns/text/json_text.h"
#include "rankfold/expression/functions/kernels.h"

namespace rankfold::detail {
namespace {

// Null where `of` is. The test is also made on what lies under a null.
template <class Test>
std::shared_ptr<Column> test_all(const Column& of, Test test) {
  auto truths = std::make_shared<Column>(Physical::int64, of.size());
  test(truths->values<std::int64_t>().data());
  truths->add_nulls_of(of);
  truths->clear_under_nulls();
  return truths;
}

template <class Test>
std::shared_ptr<Column> test_each(const Column& of, Test test) {
  return test_all(of, [&test, rows = of.size()](std::int64_t* truths) {
    for (std::size_t row = 0; row < rows; ++row) truths[row] = test(row) ? 1 : 0;
  });
}

// Against a constant, each comparison of integers is a test for a range.
ColumnPtr compare_integers(const Column& left, const Decimal& right, Outcomes wanted) {
  const Int128 floor = right.floor_at_scale(left.scale);
  const Int128 ceiling = floor + (right.at_scale(left.scale) ? 0 : 1);
  const Int128 least = wanted.less ? INT64_MIN : (wanted.equal ? ceiling : floor + 1);
  const Int128 most = wanted.greater ? INT64_MAX : (wanted.equal ? floor : ceiling - 1);
  if (least > most || least > INT64_MAX || most < INT64_MIN)
    return test_each(left, [](std::size_t) { return false; });
  return test_all(left, [&](std::int64_t* truths) {
    test_range(left.integers(), static_cast<std::int64_t>(std::max<Int128>(least, INT64_MIN)),
               static_cast<std::int64_t>(std::min<Int128>(most, INT64_MAX)), truths);
  });
}

ColumnPtr equal_texts(const Column& left, std::string_view right) {
  const std::string_view* const texts = left.texts().data();
  if (right.size() > 16)
    return test_each(left, [=](std::size_t row) { return texts[row] == right; });
  return test_each(
      left, [=, wanted = std::bit_cast<SixteenBytes>(load_short(right))](std::size_t row) {
        const auto start = std::bit_cast<SixteenBytes>(load_short(texts[row].substr(0, 16)));
        const bool starts_alike = first_set_in(start != wanted) >= right.size();
        return (texts[row].size() == right.size()) & starts_alike;
      });
}

ColumnPtr compare_with_constant(const Column& left, const Column& right, Outcomes wanted) {
  if (left.physical == Physical::int64 && right.physical == Physical::int64)
    return compare_integers(left, right.decimal_at(0), wanted);
  if (left.physical == Physical::bytes && !wanted.less && !wanted.greater)
    return equal_texts(left, right.texts()[0]);
  if (left.physical == Physical::float64 && !left.is_single &&
      !std::isnan(right.decimal_at(0).to_double())) {
    return test_each(left, [&, real = right.decimal_at(0).to_double()](std::size_t row) {
      const double own = left.values<double>()[row];
      return (wanted.less & (own < real)) | (wanted.equal & (own == real)) |
             (wanted.greater & !(own <= real));
    });
  }
  return test_each(left,
                   [&](std::size_t row) { return wanted.include(compare(left, row, right, 0)); });
}

// The items of `in`, as keys that are equal where values are.
class ItemSet {
 public:
  explicit ItemSet(std::span<const Expr> items) {
    for (const Expr& item : items) {
      if (item.spec.holds_bytes()) {
        texts_.insert(item.text());
        continue;
      }
      exact_.emplace(key_of({.values = item.value}, 0));
      const double real = item.value->decimal_at(0).to_double();
      has_nan_ |= std::isnan(real);
      doubles_.insert(real);
      singles_.insert(static_cast<float>(real));
    }
  }

  ColumnPtr test(const ColumnPtr& column) {
    if (column->physical == Physical::bytes)
      return test_each(*column,
                       [&](std::size_t row) { return texts_.contains(column->texts()[row]); });
    if (column->physical == Physical::float64) {
      const auto& reals = column->is_single ? singles_ : doubles_;
      return test_each(*column, [&](std::size_t row) {
        const double real = column->values<double>()[row];
        return std::isnan(real) ? has_nan_ : reals.contains(real);
      });
    }
    const KeyColumn values{.values = column};
    return test_each(*column, [&](std::size_t row) {
      return exact_.contains(std::string(key_of(values, row)));
    });
  }

 private:
  std::string_view key_of(const KeyColumn& column, std::size_t row) {
    key_.clear();
    append_sort_key(key_, column, row);
    return key_.view();
  }

  std::unordered_set<std::string_view> texts_;
  std::unordered_set<std::string> exact_;
  std::unordered_set<double> doubles_;
  std::unordered_set<double> singles_;
  bool has_nan_ = false;
  Bytes key_;
};

}  // namespace

Kernel comparison_kernel(const Expr& call) {
  const Outcomes wanted{call.function.starts_with('<'), call.function.ends_with('='),
                        call.function.starts_with('>')};
  if (call.arguments[1].is_constant())
    return [wanted](KernelArguments sides, RowFaults&) {
      return compare_with_constant(*sides[0], *sides[1], wanted);
    };
  return [wanted](KernelArguments sides, RowFaults&) {
    const Column& left = *sides[0];
    const Column& right = *sides[1];
    const bool are_short = left.physical == Physical::int64 && right.physical == Physical::int64 &&
                           left.scale == right.scale;
    const auto test_integers = [&](std::int64_t* truths) {
      test_order(left.integers(), right.integers().data(), wanted, truths);
    };
    auto truths = are_short ? test_all(left, test_integers) : test_each(left, [&](std::size_t row) {
      return !left.is_null(row) && !right.is_null(row) &&
             wanted.include(compare(left, row, right, row));
    });
    truths->add_nulls_of(right);
    truths->clear_under_nulls();
    return truths;
  };
}

Kernel in_kernel(const Expr& call) {
  return [items = std::make_shared<ItemSet>(std::span(call.arguments).subspan(1))](
             KernelArguments arguments, RowFaults&) { return items->test(arguments[0]); };
}

Kernel is_null_kernel(const Expr& /*call*/) {
  return [](KernelArguments arguments, RowFaults&) {
    const Column& column = *arguments[0];
    auto truths = std::make_shared<Column>(Physical::int64, column.size());
    for (std::size_t row = 0; row < column.size(); ++row)
      truths->values<std::int64_t>()[row] = column.is_null(row) ? 1 : 0;
    return truths;
  };
}

Kernel extreme_kernel(const Expr& call) {
  return [sign = call.function == "least" ? -1 : 1, physical = call.spec.physical()](
             KernelArguments arguments, RowFaults&) {
    const std::size_t rows = rows_of(arguments);
    const auto at = [&](std::size_t i, std::size_t row) {
      return arguments[i]->size() == 1 ? 0 : row;
    };
    std::vector<std::vector<std::uint32_t>> chosen(arguments.size());
    for (std::uint32_t row = 0; row < rows; ++row) {
      std::size_t best = 0;
      for (std::size_t i = 1; i < arguments.size(); ++i) {
        if (arguments[i]->is_null(at(i, row))) continue;
        if (arguments[best]->is_null(at(best, row)) ||
            sign * compare(*arguments[i], at(i, row), *arguments[best], at(best, row)) > 0)
          best = i;
      }
      chosen[best].push_back(row);
    }
    std::vector<ColumnPart> parts;
    for (std::size_t i = 0; i < arguments.size(); ++i)
      parts.push_back(
          {arguments[i]->size() == 1 ? arguments[i] : take(arguments[i], chosen[i]), chosen[i]});
    return merged(std::move(parts), physical, rows);
  };
}

}  // namespace rankfold::detail

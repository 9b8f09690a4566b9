// Functions that turn some words into null.

#include <algorithm>

#include "rankfold/columns/text/cell_parser.h"
#include "rankfold/expression/functions/kernels.h"

namespace rankfold::detail {
namespace {

template <class Test>
ColumnPtr null_where(const ColumnPtr& texts, Test test) {
  if (std::ranges::none_of(texts->texts(), test)) return texts;
  std::vector<std::uint32_t> rows(texts->size());
  for (std::uint32_t row = 0; row < rows.size(); ++row)
    rows[row] = test(texts->texts()[row]) ? no_row : row;
  return take_or_null(texts, rows);
}

}  // namespace

Kernel null_if_kernel(const Expr& call) {
  return [word = call.arguments[1].text()](KernelArguments arguments, RowFaults&) {
    return null_where(arguments[0], [word](std::string_view text) {
      return text == word && text.data() != nullptr;
    });
  };
}

Kernel null_if_missing_kernel(const Expr& /*call*/) {
  return [](KernelArguments arguments, RowFaults&) {
    return null_where(arguments[0], [](std::string_view text) {
      return !text.empty() && !is_digit(text.back()) && marks_missing(text);
    });
  };
}

}  // namespace rankfold::detail

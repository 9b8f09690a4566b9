// coalesce, nullif and null_if_missing.

#include <algorithm>

#include "rankfold/columns/row_codec.h"
#include "rankfold/columns/text/cell_parser.h"
#include "rankfold/expression/functions/functions.h"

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

Kernel coalesce_kernel(const Expr& call) {
  const bool is_constant = call.arguments[1].is_constant();
  const RowCodec codec({call.spec.holds_bytes() ? RowCodec::Kind::bytes : RowCodec::Kind::number});
  // As bytes, the values of any two columns can be mixed.
  return [is_constant, codec](KernelArguments arguments, RowFaults&) -> ColumnPtr {
    const Column& first = *arguments[0];
    if (!first.has_nulls()) return arguments[0];
    const ColumnPtr own = codec.encode(arguments.first(1), first.size());
    const ColumnPtr others = codec.encode(arguments.subspan(1), arguments[1]->size());
    TextBuilder builder(first.size());
    for (std::size_t row = 0; row < first.size(); ++row)
      builder.add_copy(first.is_null(row) ? others->texts()[is_constant ? 0 : row]
                                          : own->texts()[row]);
    const ColumnPtr encoded = builder.finish();
    const auto mixed = std::const_pointer_cast<Column>(codec.decode(encoded->texts())[0]);
    mixed->borrowed_from = encoded;
    return mixed;
  };
}

Kernel nullif_kernel(const Expr& call) {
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

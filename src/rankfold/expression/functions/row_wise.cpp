#include "rankfold/expression/functions/row_wise.h"

namespace rankfold::detail {

void add_nulls_of(KernelArguments arguments, Column& results) {
  for (const ColumnPtr& argument : arguments) {
    if (argument->size() == results.size()) {
      results.add_nulls_of(*argument);
    } else if (argument->is_null(0)) {
      for (std::size_t row = 0; row < results.size(); ++row) results.set_null(row);
    }
  }
}

void guard_rows(std::size_t rows, FunctionRef<void(std::size_t& row)> add_from,
                FunctionRef<void()> add_null, RowFaults& faults) {
  for (std::size_t row = 0; row < rows; ++row) {
    try {
      return add_from(row);
    } catch (const BadRecord& bad) {
      faults.push_back({static_cast<std::uint32_t>(row), bad.what()});
      add_null();
    }
  }
}

void refuse_text_bytes(std::size_t rows) {
  if (rows > 1) throw BatchTooLarge{};
  throw Error("a function's result may have 256 MiB");
}

}  // namespace rankfold::detail

#pragma once

#include "rankfold/expression/functions/row_wise.h"

namespace rankfold::detail {

// Remembers what a costly function gave for short texts, since the texts of a log repeat. All calls
// share one direct-mapped cache, so its memory does not grow with the query.
class RecentResults {
 public:
  // It remembers nothing unless all arguments but the first are constants.
  explicit RecentResults(const Expr& call);

  void prefetch(const Column& texts) const;
  // `append_anew` appends the result to `out`.
  void append(Bytes& out, std::string_view text, FunctionRef<void()> append_anew) const;

 private:
  std::uint64_t call_ = 0;  // a number that no other call has
};

// As row_wise(), for a lambda that takes a text and then `Others`, and appends a text.
template <class... Others>
Kernel memoized(const Expr& call, auto lambda) {
  const RecentResults recent(call);
  const Kernel kernel = row_wise([recent, lambda = std::move(lambda)](
                                     Bytes& out, std::string_view text, Others... others) mutable {
    recent.append(out, text, [&] { lambda(out, text, others...); });
  });
  return [recent, kernel](KernelArguments arguments, RowFaults& faults) {
    recent.prefetch(*arguments[0]);
    return kernel(arguments, faults);
  };
}

}  // namespace rankfold::detail

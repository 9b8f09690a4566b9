#include "rankfold/engine/combiner.h"

#include <vector>

namespace rankfold::detail {

void try_orders(const std::string& a, const std::string& b,
                FunctionRef<std::string(const std::string&, const std::string&)> combine,
                FunctionRef<std::string(const std::string&)> canonical) {
  const auto differs = [&](std::string_view pattern) {
    std::vector<std::string> values;
    for (const char which : pattern) values.push_back(which == 'a' ? a : b);
    std::string in_line = values[0];
    for (std::size_t i = 1; i < values.size(); ++i) in_line = combine(in_line, values[i]);
    // The same as a tree, with each pair the other way round.
    for (std::size_t step = 1; step < values.size(); step *= 2) {
      for (std::size_t i = 0; i + step < values.size(); i += 2 * step)
        values[i] = combine(values[i + step], values[i]);
    }
    return canonical(in_line) != canonical(values[0]);
  };
  try {
    if (std::ranges::none_of(std::array{"ab", "abbba", "baaabab", "aaaaaabbbbb", "bbbabbbaabbab"},
                             differs))
      return;
  } catch (const std::exception&) {
    return;  // it may refuse a value that comes twice
  }
  throw Error(
      "the combiner's result depends on the order of the values, and so would depend on the ranks; "
      "add fractions as an ExactSum, or use group() to get the values in order");
}

}  // namespace rankfold::detail

#include "rankfold/text/public/edit_distance.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace rankfold {

std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t limit) {
  const std::size_t least = std::max(a.size(), b.size()) - std::min(a.size(), b.size());
  if (least > limit) return least;
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
    if (std::ranges::min(row) > limit) break;
  }
  return row.back();
}

}  // namespace rankfold

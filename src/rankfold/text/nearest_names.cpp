#include "rankfold/text/nearest_names.h"

#include <set>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/public/edit_distance.h"

namespace rankfold::detail {

std::string nearest_names(std::string_view name, std::span<const std::string> known) {
  const std::string lower = ascii_lower(name.substr(0, 200));
  const std::size_t limit = std::clamp<std::size_t>(lower.size() / 2, 1, 3);
  std::set<std::pair<std::size_t, std::string>> near;
  for (const std::string& one : known) {
    const std::size_t distance = edit_distance(lower, ascii_lower(one), limit);
    if (distance <= limit) near.emplace(distance, one);
  }
  while (near.size() > 3 || (!near.empty() && near.rbegin()->first > near.begin()->first))
    near.erase(std::prev(near.end()));
  std::string text;
  for (const auto& [distance, one] : near)
    text += (!text.empty()     ? ", "
             : near.size() > 1 ? "the nearest are "
                               : "the nearest is ") +
            excerpt(one);
  return text;
}

}  // namespace rankfold::detail

#include "rankfold/formats/documents/dblp.h"

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {

bool looks_like_dblp(std::string_view line) {
  const std::string_view id = trim(take_until(line, ":::"));
  return !id.empty() && std::ranges::none_of(id, is_space) && line.find(":::") != npos;
}

void DblpEntry::parse(std::string_view line) {
  constexpr std::size_t most_authors = 100'000;
  if (const std::size_t first = line.find(":::");
      first == npos || line.find(":::", first + 3) == npos)
    throw BadRecord("not id:::authors:::title, as --format dblp needs: " + excerpt(line));
  id = trim(take_until(line, ":::"));
  authors.clear();
  for (std::string_view names = take_until(line, ":::"); !names.empty();) {
    const std::string_view name = trim(take_until(names, "::"));
    if (!name.empty()) authors.push_back(decode_entities(name));
    if (authors.size() > most_authors)
      throw BadRecord("more authors than the limit of " + show_count(most_authors));
  }
  std::ranges::sort(authors);
  authors.erase(std::unique(authors.begin(), authors.end()), authors.end());
  title = decode_entities(line);
}

}  // namespace rankfold::detail

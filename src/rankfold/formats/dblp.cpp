#include "rankfold/formats/dblp.h"

#include "rankfold/base/error.h"
#include "rankfold/base/strings.h"
#include "rankfold/text/unicode.h"

namespace rankfold {

bool looks_like_dblp(std::string_view line) {
  const std::string_view id = trim(take_until(line, ":::"));
  return !id.empty() && std::ranges::none_of(id, is_space) && line.find(":::") != npos;
}

void DblpEntry::parse(std::string_view line) {
  if (const std::size_t first = line.find(":::");
      first == npos || line.find(":::", first + 3) == npos)
    throw BadRecord("not id:::authors:::title, as --format dblp needs: " + excerpt(line));
  id = trim(take_until(line, ":::"));
  authors.clear();
  for (const std::string_view name : split(take_until(line, ":::"), "::")) {
    if (!trim(name).empty()) authors.push_back(decode_entities(trim(name)));
  }
  std::ranges::sort(authors);
  authors.erase(std::unique(authors.begin(), authors.end()), authors.end());
  title = decode_entities(line);
}

}  // namespace rankfold

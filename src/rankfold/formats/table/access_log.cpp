#include "rankfold/formats/table/access_log.h"

#include <utility>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

std::optional<std::string_view> take_quoted(std::string_view& rest) {
  if (!rest.starts_with('"')) return std::nullopt;
  for (std::size_t at = rest.find('"', 1); at != npos; at = rest.find('"', at + 1)) {
    const std::size_t backslashes = at - 1 - rest.find_last_not_of('\\', at - 1);
    if (backslashes % 2 != 0 || (at + 1 < rest.size() && rest[at + 1] != ' ')) continue;
    const std::string_view inside = rest.substr(1, at - 1);
    rest.remove_prefix(std::min(at + 2, rest.size()));
    return inside;
  }
  return std::nullopt;
}

}  // namespace

bool parse_access_log(std::string_view line, AccessLogEntry& entry) {
  auto& [host, ident, user, time, request, status, bytes, referer, agent, method, path] = entry;
  const std::size_t close = line.find("] \"");
  const std::size_t open = line.rfind('[', close);
  if (close == npos || open == npos || open == 0 || line[open - 1] != ' ' ||
      !is_digit(line[open + 1]))
    return false;
  user = trim(line.substr(0, open));
  host = take_until(user, " ");
  ident = take_until(user, " ");
  if (ident != "-" && user.starts_with("- ")) {  // a virtual host's name came first
    host = ident;
    ident = take_until(user, " ");
  }
  time = line.substr(open + 1, close - open - 1);
  line.remove_prefix(close + 2);
  const auto quoted = take_quoted(line);
  if (!quoted) return false;
  path = request = *quoted;
  method = take_until(path, " ");
  path = path.substr(0, path.find(' '));
  status = take_until(line, " ");
  bytes = take_until(line, " ");
  if (bytes == "-") bytes = "0";
  referer = take_quoted(line).value_or("");
  agent = take_quoted(line).value_or("");
  return all_digits(status) || status == "-";
}

}  // namespace rankfold::detail

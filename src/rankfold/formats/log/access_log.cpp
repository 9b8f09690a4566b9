// Parses one line of the Common or Combined Log Format, with the usual additions of proxies.

#include "rankfold/formats/log/access_log.h"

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

std::string_view take_last_word(std::string_view& text) {
  const std::size_t start = text.rfind(' ') + 1;
  const std::string_view word = text.substr(start);
  text = trim(text.substr(0, start));
  return word;
}

// The client is the first of a list of forwarded addresses. Before it may stand a virtual host, or
// what syslog or a container puts before each line.
std::string_view take_client(std::string_view& before) {
  std::string_view host = take_last_word(before);
  while (before.ends_with(',')) host = take_last_word(before);
  if (host.starts_with('"')) host.remove_prefix(1);
  return host.substr(0, host.find_first_of(",\""));
}

bool is_host(std::string_view host) {
  const auto belongs = [](char c) {
    return is_letter(c) || is_digit(c) || c == '.' || std::string_view(":-_%[]*").find(c) != npos;
  };
  return !host.empty() && std::ranges::all_of(host, belongs);
}

// Its bracket. The request mostly follows it at once.
std::size_t start_of_time(std::string_view line) {
  const std::size_t usual = line.find("] \"");
  const std::size_t open = usual == npos ? npos : line.rfind('[', usual);
  const auto is_start = [&](std::size_t at) {
    return at + 1 < line.size() && is_digit(line[at + 1]) && (at == 0 || line[at - 1] == ' ');
  };
  if (open != npos && is_start(open)) return open;
  std::size_t at = line.find('[');
  while (at != npos && !(is_start(at) && line.substr(at, 13).find('/') != npos))
    at = line.find('[', at + 1);
  return at;
}

// Such as a host, with quotes or without.
std::string_view take_words_before_request(std::string_view& rest) {
  std::size_t start = std::min(rest.find('"'), rest.size());
  if (const std::string_view word = rest.substr(start, rest.find(' ', start) - start);
      word.size() > 1 && word.ends_with('"') && rest.substr(start + word.size()).starts_with(" \""))
    start += word.size() + 1;
  const std::string_view words = rest.substr(0, start);
  rest.remove_prefix(start);
  return words;
}

bool read_client(std::string_view who, std::string_view& host, std::string_view& ident,
                 std::string_view& user) {
  std::string_view before = who;
  user = take_last_word(before);
  ident = take_last_word(before);
  if (const std::size_t dash = ident == "-" ? npos : who.rfind(" - ");
      dash != npos) {  // a user's name has spaces
    ident = who.substr(dash + 1, 1);
    user = who.substr(dash + 3);
    before = who.substr(0, dash);
  }
  host = take_client(before);
  return is_host(host) && before.find_first_of("\t\"") == npos;
}

}  // namespace

bool parse_access_log(std::string_view line, AccessLogEntry& entry) {
  auto& [host, ident, user, time, request, status, bytes, referer, agent, method, path] = entry;
  const std::size_t open = start_of_time(line);
  const std::size_t close = line.find("] ", open);
  if (close == npos) return false;
  const std::string_view before = trim(line.substr(0, open));
  time = line.substr(open + 1, close - open - 1);
  line.remove_prefix(close + 2);
  std::string_view after = take_words_before_request(line);
  if (before.empty()) {
    host = take_until(after, " ");
    ident = "-";
    user = after.starts_with("- ") ? trim(after.substr(2)) : "-";
    if (!is_host(host)) return false;
  } else if (!read_client(before, host, ident, user)) {
    return false;
  }
  const auto quoted = take_quoted(line);
  if (!quoted) return false;
  path = request = *quoted;
  method = take_until(path, " ");
  if (const std::size_t last = path.rfind(' ');
      last != npos && path.substr(last).starts_with(" HTTP/"))
    path = path.substr(0, last);
  status = take_until(line, " ");
  bytes = take_until(line, " ");
  if (bytes.empty() && (after.starts_with("TLS") || after.starts_with("SSL")))
    bytes = std::exchange(status, "-");  // Apache's ssl_request_log has no status
  if (bytes == "-") bytes = "0";
  for (std::string_view* field : {&referer, &agent}) {
    // Durations and the like may stand between.
    while (!line.empty() && line[0] != '"') {
      if (take_until(line, " ").find('"') != npos) line = {};
    }
    const auto text = line.empty() ? std::string_view() : take_quoted(line);
    if (!text) return false;
    *field = *text;
  }
  return ((status.size() == 3 && all_digits(status)) || status == "-") && all_digits(bytes);
}

}  // namespace rankfold::detail

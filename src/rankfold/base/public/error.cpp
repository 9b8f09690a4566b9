#include "rankfold/base/public/error.h"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace rankfold {

void throw_errno(std::string_view action, std::string_view name) {
  const std::string reason = std::generic_category().message(errno);
  throw Error(fmt::format("cannot {} {}: {}", action, name, reason));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "..." : "");
}

}  // namespace rankfold

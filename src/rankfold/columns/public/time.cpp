#include "rankfold/columns/public/time.h"

#include <absl/time/time.h>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/columns/text/parse_time.h"
#include "rankfold/columns/text/value_text.h"

namespace rankfold {

using namespace detail;

std::string show_time(std::int64_t seconds) {
  Bytes text;
  append_timestamp(text, {seconds, 0}, false);
  return std::string(text.view());
}

Zone::Zone(const std::string& name) {
  std::string_view rest =
      std::string_view(name).substr(ascii_lower(name).starts_with("utc") ? 3 : 0);
  const std::optional<int> fixed = rest.empty() ? 0 : take_offset(rest);
  if (fixed && rest.empty()) {
    offset_at_ = [offset = *fixed](std::int64_t) { return offset; };
    return;
  }
  absl::TimeZone zone;
  if (!absl::LoadTimeZone(name, &zone))
    throw UsageError("--zone: " + excerpt(name) +
                     " is not known; try UTC, +02:00 or Europe/Berlin");
  offset_at_ = [zone](std::int64_t seconds) {
    return zone.At(absl::FromUnixSeconds(seconds)).offset;
  };
}

}  // namespace rankfold

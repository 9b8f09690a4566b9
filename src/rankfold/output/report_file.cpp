#include "rankfold/output/report_file.h"

#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "rankfold/compress/unpack.h"
#include "rankfold/system/file_status.h"

namespace rankfold {

bool is_earlier_report(const std::string& path) {
  constexpr std::size_t longest = 16 * mib;
  File file = File::open(path, O_RDONLY);
  const std::uint64_t size = fresh_status(file).bytes;
  if (size == 0) return true;
  FileSource source(std::move(file), size);
  BufferedReader raw(source);
  bool is_report = false;
  try {
    unpack(raw, path, {}, [&](const std::string&, BufferedReader& in) {
      using Json = nlohmann::json;
      int keys = 0;
      const auto count_keys = [&](int depth, Json::parse_event_t event, const Json& value) {
        if (event != Json::parse_event_t::key) return depth == 0;  // nothing else is kept
        keys +=
            depth == 1 && (value == "job" || value == "counters" || value == "per_rank") ? 1 : 0;
        return true;
      };
      is_report = Json::parse(in.peek(longest), count_keys, false).is_object() && keys == 3;
    });
  } catch (const Error&) {
    return false;
  }
  return is_report;
}

}  // namespace rankfold

#include "rankfold/output/report_file.h"

#include <nlohmann/json.hpp>

#include "rankfold/base/public/sizes.h"
#include "rankfold/compress/layers.h"

namespace rankfold::detail {

bool is_earlier_report(const std::string& path) {
  constexpr std::size_t longest = 16 * mib;
  FileSource source(path);
  if (source.size() == 0) return true;
  BufferedReader raw(source);
  bool is_report = false;
  try {
    decompress_layers(raw, path, {}, [&](const std::string&, BufferedReader& in) {
      using Json = nlohmann::json;
      int keys = 0;
      const auto count_keys = [&](int depth, Json::parse_event_t event, const Json& value) {
        if (event != Json::parse_event_t::key) return depth == 0;  // nothing else is kept
        keys +=
            depth == 1 && (value == "job" || value == "counters" || value == "per_rank") ? 1 : 0;
        return true;
      };
      is_report = Json::parse(in.peek(longest), count_keys, false).is_object() && keys == 3;
      return true;
    });
  } catch (const Error&) {
    return false;
  }
  return is_report;
}

}  // namespace rankfold::detail

#include "rankfold/input/line_numbers.h"

#include <fmt/format.h>

#include <map>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/comm/own_part.h"
#include "rankfold/store/byte_source.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail {
namespace {

constexpr std::string_view byte_mark = ":byte ";

std::uint64_t line_ends_between(Comm& comm, const FileSource& file, std::uint64_t begin,
                                std::uint64_t end) {
  std::uint64_t count = 0;
  std::string bytes;
  for (; begin < end; begin += 256 * kib) {
    const std::size_t before = begin > 0 ? 1 : 0;  // it may be the CR of a CRLF
    bytes.resize(before + std::min<std::uint64_t>(256 * kib, end - begin));
    file.file().read_at(begin - before, bytes.data(), bytes.size());
    count += count_line_ends(bytes) - (before > 0 && is_line_end(bytes[0]) ? 1 : 0);
    comm.poll();
  }
  return count;
}

}  // namespace

std::vector<std::string> with_line_numbers(Comm& comm, std::vector<std::string> messages) {
  std::map<std::string, std::multimap<std::uint64_t, std::string*>> by_file;
  for (std::string& message : messages) {
    const std::size_t mark = message.find(byte_mark);
    if (mark == npos) continue;
    const std::size_t digits = mark + byte_mark.size();
    const auto offset = parse_exactly<std::uint64_t>(
        message.substr(digits, message.find_first_of(": ", digits) - digits));
    if (offset) by_file[message.substr(0, mark)].emplace(*offset, &message);
  }
  for (const auto& [name, places] : by_file) {
    std::optional<FileSource> file;
    try {
      file.emplace(name);
    } catch (const Error&) {  // the words were a job's own, or the file has gone
      file.reset();
    }
    if (comm.any(!file || file->size() < places.rbegin()->first) || !file) continue;
    std::uint64_t counted = 0;
    std::uint64_t line = 1;
    for (const auto& [offset, message] : places) {
      const auto [begin, end] = own_part(comm, offset - counted);
      line += comm.sum(line_ends_between(comm, *file, counted + begin, counted + end));
      counted = offset;
      message->replace(name.size(), byte_mark.size() + std::to_string(offset).size(),
                       fmt::format(":{}", line));
    }
  }
  return messages;
}

}  // namespace rankfold::detail

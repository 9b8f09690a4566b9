// Records of a fixed size, and those that a job's own function measures.

#include "rankfold/formats/binary/records.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

// The length of the record at `at` in the view. Nothing at the end of the stream.
std::optional<std::size_t> measure(ShardReader& shard, const RecordFormat& format, std::size_t at) {
  if (shard.peek(at + 1).size() <= at) return std::nullopt;
  for (bool is_all = false;; is_all = !shard.fill()) {
    const std::string_view bytes = shard.view().substr(at);
    const auto length = format.length(bytes, is_all);
    if (length == 0) throw BadRecord("the job's format gives a record a length of 0");
    if (length && *length <= bytes.size()) return length;
    if (is_all) throw BadRecord("the file ends within a record");
  }
}

// Bytes that are no record's start may make a format ask for anything, or throw anything.
template <class Attempt>
auto unless_it_fails(Attempt attempt) -> decltype(attempt()) {
  try {
    return attempt();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

void read_fixed(ShardReader& shard, std::size_t record_bytes, VisitBytes visit) {
  shard.skip_to((shard.begin() + record_bytes - 1) / record_bytes * record_bytes);
  while (shard.offset() < shard.end() && !shard.peek(record_bytes).empty()) {
    const std::string_view view = shard.view();
    if (view.size() < record_bytes) {
      shard.reject(view.data(), fmt::format("the file ends within a record of {}",
                                            show_count(record_bytes, "byte")));
      return;
    }
    const std::uint64_t owned = shard.end() - shard.offset();
    std::size_t done = 0;
    for (; done < owned && done + record_bytes <= view.size(); done += record_bytes)
      shard.give(view.substr(done, record_bytes), visit);
    shard.consume(done);
  }
}

std::uint64_t read_measured(ShardReader& shard, const RecordFormat& format, std::uint64_t start,
                            VisitBytes visit) {
  if (start >= shard.end()) return start;
  for (shard.skip_to(start); shard.offset() < shard.end();) {
    std::optional<std::size_t> length;
    try {
      length = measure(shard, format, 0);
    } catch (const BadRecord& bad) {  // it cannot be skipped, since nothing says where it ends
      throw Error(shard.place_of(shard.view().data()) + ": " + bad.what());
    }
    if (!length) break;
    shard.give(shard.view().substr(0, *length), visit);
    shard.consume(*length);
  }
  return shard.offset();
}

std::optional<std::uint64_t> guess_start(ShardReader& shard, const RecordFormat& format) {
  constexpr std::size_t most_tried = 64 * kib;
  constexpr int records_in_a_row = 4;
  shard.skip_to(shard.begin());
  for (std::size_t tried = 0; tried < most_tried && shard.begin() + tried < shard.end(); ++tried) {
    const auto start = unless_it_fails([&]() -> std::optional<std::uint64_t> {
      std::size_t at = tried;
      for (int count = 0; count < records_in_a_row; ++count)
        at += measure(shard, format, at).value_or(0);
      return shard.begin() + tried;
    });
    if (start) return start;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> try_measuring(ShardReader& shard, const RecordFormat& format,
                                           std::uint64_t start) {
  return unless_it_fails([&]() -> std::optional<std::uint64_t> {
    if (start >= shard.end()) return start;
    for (shard.skip_to(start); shard.offset() < shard.end();) {
      const auto length = measure(shard, format, 0);
      if (!length) break;
      shard.consume(*length);
    }
    return shard.offset();
  });
}

}  // namespace rankfold::detail

#include "rankfold/formats/binary/signature.h"

#include <fmt/format.h>

#include <array>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {

void refuse_unmarked_utf16(const ShardReader& shard) {
  const std::string_view start = shard.head().substr(0, kib);
  std::array<std::size_t, 2> zeros{};
  for (std::size_t at = 0; at < start.size(); ++at) zeros[at % 2] += start[at] == '\0' ? 1U : 0U;
  const auto [fewer, more] = std::minmax(zeros[0], zeros[1]);
  if (more < 2 || 32 * more < start.size() || 8 * fewer > more) return;
  throw Error(fmt::format(
      "{}:1: binary data, or UTF-16 without a byte-order mark; for that, give --encoding utf-16{}",
      shard.name(), zeros[1] > zeros[0] ? "le" : "be"));
}

void refuse_binary(ShardReader& shard, std::string_view wanted) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> signatures{
      {{"\x89PNG\r\n", "PNG"},
       {"\xff\xd8\xff", "JPEG"},
       {"GIF89a", "GIF"},
       {"%PDF-", "PDF"},
       {"PAR1\x15", "Parquet"},
       {"Obj\1", "Avro"},
       {"\x89HDF", "HDF5"},
       {"\x93NUMPY", "NumPy"},
       {"\xd0\xcf\x11\xe0", "an office document"}}};
  const std::string_view start = shard.head().substr(0, kib);
  const auto* known = std::ranges::find_if(
      signatures, [&](const auto& one) { return start.starts_with(one.first); });
  const std::size_t zero = start.find('\0');
  if (known != signatures.end())
    throw Error(fmt::format("{} is binary data ({}), not {}", shard.name(), known->second, wanted));
  if (zero == npos) return;
  const auto line = 1 + std::ranges::count(start.substr(0, zero), '\n');
  // A damaged block decodes to noise, and only its checksum at the end gives the true cause.
  if (shard.is_decompressed()) shard.peek(mib);
  throw Error(fmt::format(
      "{}:{}: binary data, not {}. If it is in another encoding, name that with --encoding",
      shard.name(), line, wanted));
}

}  // namespace rankfold::detail

// A stage's result as an HDF5 file. Any number of ranks can read it back in equal shares, since it
// has a sparse index and a checksum that is a sum over its elements.
//
// | Array  | Holds                                      |
// |--------|--------------------------------------------|
// | pairs  | The encoded pairs of all ranks, in order   |
// | starts | Some of the offsets at which a pair starts |

#include "rankfold/checkpoint/pairs_file.h"

#include <fmt/format.h>

#include <boost/iterator/counting_iterator.hpp>

#include "rankfold/base/public/strings.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/comm/own_part.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/system/file_status.h"

namespace rankfold::detail {
namespace {

constexpr const char* pairs_format = "rankfold pairs";
constexpr std::uint64_t pairs_format_version = 1;
constexpr std::size_t bytes_at_once = mib;

using BySegment = std::vector<std::pair<std::uint32_t, std::uint64_t>>;

struct Outline {
  BySegment bytes;
  BySegment start_counts;
  std::vector<std::uint64_t> starts;  // within their segments
};

Outline outline_of(LocalPairs& own, Loading loading) {
  const std::uint64_t interval = loading == Loading::whole_segments
                                     ? INT64_MAX
                                     : std::min<std::uint64_t>(own.bytes() / 256, 256 * kib);
  Outline outline;
  std::uint64_t next = 0;
  OnSegment observer([&](std::uint32_t number) {
    outline.bytes.emplace_back(number, 0);
    outline.start_counts.emplace_back(number, 0);
    next = 0;
  });
  own.scan(Spool::Reader::keep, observer, [&](const EncodedPair& pair) {
    std::uint64_t& offset = outline.bytes.back().second;
    if (offset >= next) {
      outline.starts.push_back(offset);
      ++outline.start_counts.back().second;
      next = offset + interval;
    }
    offset += pair.whole.size();
  });
  return outline;
}

// The first offset from `least` on that is known to start a pair.
std::uint64_t start_from(const Hdf5Reader& file, std::uint64_t least) {
  const std::uint64_t count = file.size_of("starts");
  const auto start_at = [&](std::uint64_t index) {
    std::uint64_t offset = 0;
    file.read("starts", index, std::span(&offset, 1));
    return offset;
  };
  using Index = boost::counting_iterator<std::uint64_t>;
  const std::uint64_t found = *std::partition_point(
      Index(0), Index(count), [&](std::uint64_t index) { return start_at(index) < least; });
  return found == count ? file.size_of("pairs") : start_at(found);
}

void read_pairs(const Hdf5Reader& file, std::uint64_t from, std::uint64_t end,
                FunctionRef<void(const EncodedPair&)> visit) {
  for (Bytes buffer; from < end;) {
    const std::size_t count = std::min<std::uint64_t>(bytes_at_once + buffer.size(), end - from);
    char* const to = buffer.room(count);
    file.read("pairs", Element::u8, from, to, count);
    buffer.end_at(to + count);
    from += count;
    std::string_view rest = buffer.view();
    while (rest.size() >= (from == end ? 1 : 2 * longest_varint)) {
      const EncodedPair pair = pair_at(rest.data());
      if (pair.whole.size() > rest.size()) break;
      visit(pair);
      rest.remove_prefix(pair.whole.size());
    }
    if (from == end && !rest.empty()) file.damaged("a pair is cut off");
    std::memmove(buffer.data(), rest.data(), rest.size());
    buffer.truncate(rest.size());
  }
}

// The ranks' parts cancel if the array is whole.
template <class T>
std::uint64_t missing_from_checksum(Comm& comm, const Hdf5Reader& file, const char* array) {
  std::uint64_t missing = comm.is_root() ? file.stored_checksum(array) : 0;
  std::vector<T> chunk(bytes_at_once / sizeof(T));
  for (auto [at, end] = own_part(comm, file.size_of(array)); at < end; at += chunk.size()) {
    missing -= file.read(array, at, std::span(chunk).first(std::min(chunk.size(), end - at)));
    comm.poll();
  }
  return missing;
}

}  // namespace

std::string PairsFile::path_in(const std::string& directory) const {
  return fmt::format("{}/pairs-{:06}.h5", directory, number);
}

bool PairsFile::is_name(std::string_view name) {
  return name.starts_with("pairs-") && name.ends_with(".h5") &&
         all_digits(name.substr(6, name.size() - 9));
}

PairsFile write_pairs_file(LocalPairs& own, Loading loading, const std::string& directory,
                           std::uint64_t number, const RunIdentity& run) {
  Comm& comm = own.engine().comm;
  const Outline outline = outline_of(own, loading);
  const SegmentPlaces bytes = place_segments(comm, outline.bytes);
  const SegmentPlaces starts = place_segments(comm, outline.start_counts);
  PairsFile saved{number, comm.sum(own.count()), bytes.total};
  Output output(own.engine(), {.path = saved.path_in(directory), .overwrite = true});
  Hdf5Writer file(comm, output, pairs_format, pairs_format_version);
  file.set("run", run.key);

  file.begin_array("starts", Element::u64, starts.total);
  Hdf5Writer::ArrayCursor<std::uint64_t> cursor(file);
  auto start = outline.starts.begin();
  for (std::size_t segment = 0; segment < outline.bytes.size(); ++segment) {
    cursor.move_to(starts.starts[segment]);
    for (std::uint64_t left = outline.start_counts[segment].second; left > 0; --left)
      cursor.add(bytes.starts[segment] + *start++);
  }
  cursor.flush();
  file.end_array();

  file.begin_array("pairs", Element::u8, bytes.total);
  Spool::Reader reader(own.seal(), Spool::Reader::keep);
  std::vector<char> chunk(bytes_at_once);
  for (std::size_t segment = 0; segment < outline.bytes.size(); ++segment) {
    const std::uint64_t size = outline.bytes[segment].second;
    for (std::uint64_t done = 0; done < size; done += chunk.size()) {
      const std::size_t count = std::min(chunk.size(), size - done);
      reader.copy_to(chunk.data(), count);
      file.put(bytes.starts[segment] + done, chunk.data(), count);
    }
  }
  file.end_array();
  file.finish();
  saved.checksum = Hdf5Reader(output.local_path().value_or("")).stored_checksum("pairs");
  Output::publish({&output});
  return saved;
}

void verify(Comm& comm, const PairsFile& file, const std::string& directory) {
  const std::string path = file.path_in(directory);
  refresh_names(path);
  std::array<std::uint64_t, 2> missing{};
  agree_on_damage(comm, path, [&] {
    if (!fresh_status(path)) throw DamagedData(path, "it is missing");
    const Hdf5Reader reader(path);
    if (reader.size_of("pairs") != file.bytes || reader.stored_checksum("pairs") != file.checksum)
      reader.damaged("it is not the file that was saved");
    missing = {missing_from_checksum<std::uint8_t>(comm, reader, "pairs"),
               missing_from_checksum<std::uint64_t>(comm, reader, "starts")};
  });
  comm.sum(missing);
  if (missing[0] != 0 || missing[1] != 0) throw DamagedData(path, "its checksum is wrong");
}

std::unique_ptr<LocalPairs> load_pairs(Engine& engine, const std::vector<PairsFile>& files,
                                       const std::string& directory, Loading loading) {
  const Phase phase(engine.report, "checkpoint");
  auto own = std::make_unique<LocalPairs>(engine);
  own->start_own_segment();
  Bytes key;
  const auto add = [&](const EncodedPair& pair) {
    if (loading != Loading::renumbered) return own->add_raw(pair.key, pair.value);
    key.clear();
    key.append(pair.key.substr(0, pair.key.size() - sizeof(std::uint32_t)));
    append_big_endian(key, own->segment(), sizeof(std::uint32_t));
    own->add_raw(key.view(), pair.value);
  };
  std::uint64_t total = 0;
  for (const PairsFile& file : files) total += file.bytes;
  const auto [first, end] = own_part(engine.comm, total);
  for (std::uint64_t before = 0; const PairsFile& file : files) {
    if (before < end && first < before + file.bytes) {
      refresh_names(file.path_in(directory));
      const Hdf5Reader reader(file.path_in(directory));
      read_pairs(reader, start_from(reader, std::max(first, before) - before),
                 start_from(reader, end - before), add);
    }
    before += file.bytes;
  }
  own->seal();
  return own;
}

}  // namespace rankfold::detail

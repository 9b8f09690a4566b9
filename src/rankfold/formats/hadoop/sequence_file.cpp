// Hadoop's SequenceFile. Integers are big-endian, and a vint is Hadoop's variable-length one.
//
// | Part   | Bytes                                                                           |
// |--------|---------------------------------------------------------------------------------|
// | header | SEQ, 6, two class names, two flags, the codec if any, metadata, 16 of sync mark |
// | sync   | ff ff ff ff, and the 16 of the mark                                             |
// | record | 4 of length, 4 of the key's length, the key, the value (perhaps compressed)     |
// | block  | sync, a vint of records; compressed: key lengths, keys, value lengths, values   |

#include "rankfold/formats/hadoop/sequence_file.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/formats/hadoop/writable.h"

namespace rankfold::detail {
namespace {

constexpr std::string_view mark_escape = "\xff\xff\xff\xff";

std::string supported_type(std::string_view name, const ShardReader& shard) {
  constexpr std::string_view package = "org.apache.hadoop.io.";
  if (!name.starts_with(package) || !is_known_writable(name.substr(package.size()))) {
    throw Error(shard.name() + " holds the class " + excerpt(name) + ", which is not supported");
  }
  return std::string(name.substr(package.size()));
}

}  // namespace

bool looks_like_sequence_file(const ShardReader& shard) {
  const std::string_view head = shard.head();
  if (head.size() < 4 || !head.starts_with("SEQ")) return false;
  // Hive separates the fields of text with the byte 1, so an old version's number says too little.
  return head[3] == 6 ||
         (head[3] > 0 && head[3] < 6 && head.substr(0, 300).find("org.apache.hadoop.") != npos);
}

SequenceFile::SequenceFile(ShardReader& shard) : shard_(shard) {
  if (!shard.head().starts_with("SEQ\6"))
    throw Error(shard.name() + " is not a SequenceFile of version 6");
  try {
    read_header();
  } catch (const BadRecord& bad) {
    throw DamagedData(shard.name(), std::string("in its header, ") + bad.what());
  }
}

void SequenceFile::read_header() {
  JavaInput in(shard_.head().substr(4));
  key_type_ = supported_type(in.text(), shard_);
  value_type_ = supported_type(in.text(), shard_);
  const bool compressed = in.integer(1) != 0;
  in_blocks_ = in.integer(1) != 0;
  if (in_blocks_ && !compressed) throw BadRecord("blocks have no codec");
  if (compressed) {
    const std::string_view name = in.text();
    codec_ = codec_by_hadoop_class(name);
    if (codec_ == Codec::none)
      throw Error(shard_.name() + " uses the codec " + excerpt(name) + ", which is not supported");
  }
  for (std::int64_t texts = 2 * in.integer(4); texts > 0; --texts) in.text();
  mark_ = std::string(mark_escape) + std::string(in.bytes(16));
  data_start_ = shard_.head().size() - in.rest().size();
}

void SequenceFile::read(Visit visit) {
  shard_.skip_to(std::max(data_start_, shard_.begin()));
  if (!shard_.is_first() && !shard_.skip_to_marker(mark_)) return;
  try {
    while (!shard_.peek(1).empty()) {
      record_start_ = shard_.offset();
      if (in_blocks_ || shard_.peek(4) == mark_escape) {
        if (take(20) != mark_) throw BadRecord("a sync mark is wrong");
        if (record_start_ >= shard_.end()) return;
        if (in_blocks_ && !shard_.peek(1).empty() && shard_.peek(4) != mark_escape)
          read_block(visit);
      } else {
        read_record(visit);
      }
    }
  } catch (const BadRecord& bad) {  // past a wrong length, nothing can be trusted
    throw DamagedData(shard_.name(), fmt::format("at byte {}, {}", record_start_, bad.what()));
  }
}

std::string_view SequenceFile::take(std::int64_t count) {
  if (count < 0 || std::cmp_greater(count, shard_.record_limit())) {
    throw BadRecord(fmt::format("a length of {} is not within the limit of {} that --memory sets",
                                count, show_size(shard_.record_limit())));
  }
  const std::string_view bytes = shard_.peek(static_cast<std::size_t>(count));
  if (std::cmp_less(bytes.size(), count)) throw BadRecord("it ends early");
  shard_.consume(bytes.size());
  return bytes;
}

std::int64_t SequenceFile::take_variable_integer() {
  const std::string_view next = shard_.peek(9);
  JavaInput in(next);
  const std::int64_t value = in.variable_integer();
  shard_.consume(next.size() - in.rest().size());
  return value;
}

std::string_view SequenceFile::inflate(std::string_view compressed, Bytes& into) const {
  std::string completed;
  if (codec_ == Codec::bzip2 && compressed.starts_with('h'))
    compressed = completed = "BZ" + std::string(compressed);
  MemorySource source(compressed);
  BufferedReader in(source, 16 * kib);
  const auto plain =
      decompress(codec_, in, shard_.name(), std::max(2 * shard_.record_limit(), 8 * mib));
  into.clear();
  for (std::size_t count = 1; count > 0;) {
    char* to = into.room(64 * kib);
    count = plain->read({to, 64 * kib});
    into.end_at(to + count);
    if (into.size() > shard_.record_limit())
      throw BadRecord("data decompresses past the limit of " + show_size(shard_.record_limit()) +
                      " that --memory sets");
  }
  return into.view();
}

void SequenceFile::give(Visit visit, std::string_view key, std::string_view value) {
  try {
    visit(key, value);
    ++shard_.records;
  } catch (const BadRecord& bad) {
    shard_.owner().reject(
        [&] { return fmt::format("{} at byte {}: {}", shard_.name(), record_start_, bad.what()); });
  }
}

void SequenceFile::read_record(Visit visit) {
  JavaInput lengths(take(8));
  const std::int64_t length = lengths.integer(4);
  const std::int64_t key_length = lengths.integer(4);
  JavaInput record(take(length));
  const std::string_view key = record.bytes(key_length);
  give(visit, key, codec_ == Codec::none ? record.rest() : inflate(record.rest(), buffers_[0]));
}

void SequenceFile::read_block(Visit visit) {
  const std::int64_t records = take_variable_integer();
  const auto next = [this](Bytes& into) {
    return JavaInput(inflate(take(take_variable_integer()), into));
  };
  JavaInput key_lengths = next(buffers_[0]);
  JavaInput keys = next(buffers_[1]);
  JavaInput value_lengths = next(buffers_[2]);
  JavaInput values = next(buffers_[3]);
  for (std::int64_t i = 0; i < records; ++i) {
    give(visit, keys.bytes(key_lengths.variable_integer()),
         values.bytes(value_lengths.variable_integer()));
  }
  if (!key_lengths.rest().empty() || !keys.rest().empty() || !values.rest().empty())
    throw BadRecord("a block's lengths do not add up");
}

}  // namespace rankfold::detail

#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "rankfold/base/public/sizes.h"
#include "rankfold/store/byte_source.h"

namespace rankfold::detail {

class ShardReader;

using VisitBytes = FunctionRef<void(std::string_view)>;

// Gets a reader's progress and its bad records.
class ReadContext : Immovable {
 public:
  virtual ~ReadContext() = default;
  virtual void advanced(std::size_t bytes) = 0;
  // Throws, or counts the record as skipped. `describe` gives its place and what is wrong.
  virtual void reject(FunctionRef<std::string()> describe) = 0;
  // Shows `look` the same stream from its start. False for a pipe, which cannot be read twice.
  virtual bool reread(const std::string& name, FunctionRef<void(ShardReader&)> look) = 0;
};

// Binary content has no byte-order mark and no lines, and nothing is guessed from its first bytes.
enum class Content { text, binary };

struct Extent {
  std::uint64_t begin = 0;
  std::uint64_t end = UINT64_MAX;
};

// What a rank must know of a stream that another has opened.
struct StreamStart {
  std::string name;
  std::uint64_t origin = 0;
  std::string head;
  bool head_is_all = false;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& name& origin& head& head_is_all;
  }
};

// A buffered reader of one shard: a byte range of a plain file, or one whole decompressed stream.
// As with Hadoop's input splits, it owns the records that start in its range, and reads past the
// end to finish the last.
class ShardReader : Immovable {
 public:
  static constexpr std::size_t head_bytes = 256 * kib;

  ShardReader(std::string name, BufferedReader& in, Extent extent, std::size_t record_limit,
              Content content, ReadContext& owner);
  // Whole records of text, the first of them on `line`. `in` has the extent alone, and one byte
  // before it if the stream has one.
  ShardReader(const StreamStart& start, BufferedReader& in, Extent extent, std::uint64_t line,
              std::size_t record_limit, ReadContext& owner);

  StreamStart start() const { return {name_, origin_, std::string(head()), head_is_all()}; }
  bool is_decompressed() const { return !seekable_; }  // or piped
  bool can_reach_stream_end() const { return seekable_ || extent_.end == UINT64_MAX; }
  bool is_at_stream_end() { return peek(1).empty() && can_reach_stream_end(); }

  const std::string& name() const { return name_; }
  ReadContext& owner() const { return owner_; }
  std::size_t record_limit() const { return record_limit_; }
  // Each cell or other value of a record takes memory beside its text, so they have a limit too.
  std::size_t most_values() const { return std::max<std::size_t>(record_limit_ / 8, 1 << 19); }
  [[noreturn]] void refuse_values(const char* at, std::string_view what);

  // The stream's first bytes after any byte-order mark: the same for every shard of a file.
  std::string_view head() const;
  bool head_is_all() const { return head().size() < head_wanted_; }
  // For a shard that has consumed nothing yet.
  void lengthen_head(std::size_t bytes);
  bool is_empty() const { return first_ && head().empty(); }  // the whole stream
  std::uint64_t origin() const { return origin_; }            // the offset of head()
  std::uint64_t begin() const { return extent_.begin; }
  std::uint64_t end() const { return extent_.end; }
  bool is_first() const { return first_; }

  // For a caller that has seen enough. No further record is given, and no later member of the same
  // archive is opened.
  void stop() {
    is_stopped_ = true;
    extent_.end = std::min(extent_.end, offset());
  }
  bool is_stopped() const { return is_stopped_; }

  std::string_view view() const { return in_.view(); }
  std::uint64_t offset() const { return in_.offset(); }
  std::uint64_t offset_of(const char* at) const {
    return offset() + static_cast<std::uint64_t>(at - view().data());
  }
  // Lengthens the view. False at the stream's end. Refuses a record past the limit.
  bool fill();
  std::string_view peek(std::size_t count);  // or whole lines, if a pipe has stalled
  bool has_stalled() const { return in_.has_stalled(); }
  void consume(std::size_t count);
  void skip_to(std::uint64_t offset);  // forward only
  // Moves to the next `marker`. False if the search passed the shard's end first.
  bool skip_to_marker(std::string_view marker);
  // The place of the first `marker` at or after `from` in the view, which grows until it holds one.
  // npos at the stream's end.
  std::size_t find_marker(std::string_view marker, std::size_t from = 0);

  // For messages: name:line, or for binary content the byte. Where the line is not known, this
  // gives name:byte N, which with_line_numbers() later replaces.
  std::string place_of(const char* at);
  // For a record's id: name:line. Unless know_line() was called, it reads all before the shard.
  std::string line_name(const char* at);
  void know_line(std::uint64_t offset, std::uint64_t line);
  void reject(const char* at, std::string_view reason);

  // Runs `work` for the record at `at`, and gives what it throws a place.
  template <class Work>
  [[gnu::always_inline]] void guard(const char* at, Work&& work) {
    try {
      work();
    } catch (const std::exception&) {
      place_exception(at);
    }
  }

  // Visits a record under guard(), and counts it unless it is rejected.
  void give(std::string_view record, VisitBytes visit) {
    guard(record.data(), [&] {
      visit(record);
      ++records;
    });
  }

  // Null if it is compressed or piped.
  const FileSource* file() const { return in_.file(); }
  // In a format without lines, the row that is being read, from 1. Places and ids then name that.
  std::uint64_t row = 0;

  // For a format that holds rows back: called before bytes leave the view, or a record is rejected.
  std::function<void()> before_release;

  // What the parser found, for the report.
  std::uint64_t records = 0;
  std::string format;

 private:
  void place_exception(const char* at);
  std::uint64_t line_of(const char* at);
  void count_lines(std::string_view next_bytes);

  std::string name_;
  BufferedReader& in_;
  Extent extent_;
  std::size_t record_limit_;
  ReadContext& owner_;
  bool is_text_;
  bool first_;
  bool seekable_;
  mutable std::optional<std::string> head_;  // a later shard reads it only if asked
  const std::string* shared_head_ = nullptr;
  std::size_t head_wanted_ = head_bytes;
  std::uint64_t origin_ = 0;
  std::uint64_t counted_to_ = 0;
  std::uint64_t line_ = 1;  // at counted_to_
  bool after_return_ = false;
  bool is_stopped_ = false;
};

}  // namespace rankfold::detail

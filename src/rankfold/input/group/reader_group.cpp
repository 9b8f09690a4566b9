// Cuts decompressed text into chunks of whole records, and reads a chunk as a shard.

#include "rankfold/input/group/reader_group.h"

#include "rankfold/text/scan.h"

namespace rankfold::detail {
namespace {

class ChunkReader final : ReadContext, ByteSource {
 public:
  ChunkReader(Pass& pass, const StreamStart& start, const Chunk& chunk, bool is_only_a_look = false)
      : pass_(pass),
        start_(start),
        chunk_(chunk),
        is_only_a_look_(is_only_a_look),
        before_(chunk.from.offset > start.origin ? std::string_view(&chunk_.from.before, 1) : ""),
        rest_(chunk.text),
        in_(*this, pass.options.decompression.buffer_bytes, chunk.from.offset - before_.size()),
        shard_reader_(
            start, in_,
            {chunk.from.offset, chunk.is_last ? UINT64_MAX : chunk.from.offset + chunk.text.size()},
            chunk.from.line, pass.options.record_limit, *this) {}

  ShardReader& shard_reader() { return shard_reader_; }

 private:
  std::size_t read(std::span<char> to) override {
    std::string_view& from = before_.empty() ? rest_ : before_;
    const std::size_t count = from.copy(to.data(), to.size());
    from.remove_prefix(count);
    return count;
  }
  void advanced(std::size_t bytes) override {
    if (!is_only_a_look_) pass_.advanced(bytes);
  }
  void reject(FunctionRef<std::string()> describe) override {
    if (!is_only_a_look_) pass_.reject(describe);
  }
  bool reread(const std::string& /*name*/, FunctionRef<void(ShardReader&)> look) override {
    look(ChunkReader(pass_, start_, chunk_, true).shard_reader());
    return true;
  }

  Pass& pass_;
  const StreamStart& start_;
  Chunk chunk_;
  bool is_only_a_look_;
  std::string_view before_;
  std::string_view rest_;
  BufferedReader in_;
  ShardReader shard_reader_;
};

}  // namespace

SniffedStream ReaderGroup::detect(ShardReader& shard_reader) const {
  const Layout* const shared = layout_for(shard_reader);
  Layout layout = shared != nullptr ? *shared : detect_layout(format, shard_reader);
  layout.is_shared = true;
  return {shard_reader.start(), std::move(layout)};
}

Chunk ReaderGroup::cut(const SniffedStream& stream, StreamPosition& cursor, std::string_view text,
                       bool is_last) const {
  Chunk chunk{cursor, text, is_last};
  if (!is_last && !text.empty()) {
    text.remove_suffix(1);  // so that the last chunk is never empty
    ChunkReader looked_at(pass, stream.start, chunk, true);
    chunk.text = text.substr(
        0, format.whole_records(looked_at.shard_reader(), stream.layout, text, cursor.state));
  }
  cursor.offset += chunk.text.size();
  cursor.line += count_line_ends(chunk.text);
  if (!chunk.text.empty()) cursor.before = chunk.text.back();
  return chunk;
}

void ReaderGroup::read(const SniffedStream& stream, const Chunk& chunk) const {
  if (chunk.text.empty()) return;
  pass.read(ChunkReader(pass, stream.start, chunk).shard_reader(),
            {shard, &stream.layout, chunk.from.state}, visit);
}

void ReaderGroup::read_whole(const StreamStart& small) const {
  pass.read(ChunkReader(pass, small, {{small.origin}, small.head, true}).shard_reader(),
            {shard, nullptr, {}}, visit);
}

std::optional<ResumePoint> ReaderGroup::resumed() const {
  const std::string saved =
      assignment.task.has_barriers ? pass.observer.barriers->resumed_within(shard.index) : "";
  return saved.empty() ? std::nullopt : std::optional(decode_value<ResumePoint>(saved));
}

bool ReaderGroup::is_barrier_due(std::uint64_t chunks, double share) const {
  return assignment.task.has_barriers && pass.observer.barriers->is_due(chunks, share);
}

void ReaderGroup::take_barrier(const ResumePoint& mark) const {
  Agreement& agreement = pass.comm.agreement();
  const auto together = agreement.allow_collectives();
  agreement.now_reading(UINT32_MAX);
  pass.count_totals();
  pass.observer.barriers->take(shard.index, encode_value(mark));
}

}  // namespace rankfold::detail

// The distributing decoder, for a stream that can only be read from its start. One rank
// decompresses and sends chunks to the others on request. Mapping is parallel, but that one rank's
// decoder limits the speed.
//
// | Part of a message | Bytes                 |
// |-------------------|-----------------------|
// | the chunk's text  | any                   |
// | a ChunkMessage    | as value_codec.h says |
// | the text's length | 8                     |

#include <algorithm>
#include <deque>

#include "rankfold/compress/codec.h"
#include "rankfold/input/group/reader_group.h"
#include "rankfold/input/open_shard.h"

namespace rankfold::detail {
namespace {

// What travels to a rank: an archive's small members, or else one chunk, whose text follows.
struct ChunkMessage {
  std::uint32_t segment = 0;
  std::vector<StreamStart> members = {};
  std::optional<SniffedStream> stream = std::nullopt;  // unless the rank has had it
  StreamPosition from = {};
  bool is_last = false;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& segment& members& stream& from& is_last;
  }
};

// Sent in place of a chunk. An empty message means that no more will come.
constexpr std::string_view call_for_barrier = "!";

void read_chunk_message(const ReaderGroup& work, const ChunkMessage& chunk_message,
                        const SniffedStream* stream, std::string_view text) {
  for (const StreamStart& member : chunk_message.members) work.read_whole(member);
  if (chunk_message.members.empty())
    work.read(*stream, {chunk_message.from, text, chunk_message.is_last});
}

// Serves the chunks in order. It outlives a failed pass, to tell waiting ranks that no more will
// come.
class ChunkQueue final : public Service {
 public:
  struct Ready {
    ChunkMessage chunk_message;
    std::shared_ptr<const SniffedStream> stream;
    std::string text;
  };

  ChunkQueue(MessageQueue& messages, const Assignment& assignment, std::vector<int>& assignees,
             std::size_t memory)
      : messages_(messages), assignees_(assignees), memory_(memory) {
    for (const int rank : std::span(assignment.group).subspan(1)) readers_[rank];
  }

  bool serve() override {
    const auto is_reader = [&](int rank) { return readers_.contains(rank); };
    while (!ready.empty() || is_closed_) {
      if (!is_closed_ && messages_.bytes_leaving() > memory_) break;
      const auto message = messages_.take(MessageTag::chunk_request, [&](int rank) {
        return is_reader(rank) && (is_closed_ || may_take(rank));
      });
      if (!message) break;
      if (is_closed_) {
        messages_.send(message->from, MessageTag::chunk);
        readers_.erase(message->from);
      } else {
        send(message->from, take(message->from));
      }
    }
    return has_readers();
  }

  bool may_take(int rank) const { return sent_ == assignees_.size() || assignees_[sent_] == rank; }
  Ready take(int rank) {
    if (sent_++ == assignees_.size()) assignees_.push_back(rank);
    Ready front = std::move(ready.front());
    ready.pop_front();
    return front;
  }
  void close() { is_closed_ = true; }
  bool has_readers() const { return !readers_.empty(); }

  std::deque<Ready> ready;

 private:
  void send(int rank, Ready next) {
    if (next.stream && readers_[rank] != next.stream)
      next.chunk_message.stream = *(readers_[rank] = next.stream);
    const std::string head = encode_value(next.chunk_message);
    const std::uint64_t text_bytes = next.text.size();
    messages_.send(rank, MessageTag::chunk,
                   std::move((next.text += head) += bytes_of(&text_bytes)));
  }

  MessageQueue& messages_;
  std::vector<int>& assignees_;
  std::size_t memory_;
  std::map<int, std::shared_ptr<const SniffedStream>>
      readers_;  // with the last stream that each was told of
  std::size_t sent_ = 0;
  bool is_closed_ = false;
};

class DistributingDecoder : Immovable {
 public:
  DistributingDecoder(const ReaderGroup& work, std::vector<int>& assignees)
      : work_(work),
        comm_(work.pass.comm),
        memory_(work.pass.options.decompression.decoder_memory / 8),
        queue_(std::make_shared<ChunkQueue>(comm_.agreement().messages(), work.assignment,
                                            assignees, memory_)),
        next_segment_(work.assignment.task.segment),
        segment_at_barrier_(next_segment_),
        resumed_(work.resumed().value_or(ResumePoint{})) {
    comm_.agreement().add_service(queue_);
  }
  ~DistributingDecoder() { queue_->close(); }

  void run() {
    try {
      read_shard(work_.pass, work_.shard,
                 [&](ShardReader& shard_reader) { take_stream(shard_reader); });
    } catch (const DamagedData&) {
      keep_at_most(0);  // a bad record may come before the damage
      throw;
    }
    if (resumed_.blocks) work_.pass.totals.bytes -= resumed_.blocks->bytes_counted;
    offer_members();
    keep_at_most(0);
    queue_->close();
    wait_for_message(comm_, work_.pass.observer, [&] { return !queue_->has_readers(); });
  }

 private:
  // Small at first, so that a costly mapper is shared even on a small input.
  std::size_t next_size() const {
    const InputOptions& options = work_.pass.options;
    const std::uint64_t asked = options.split_policy(0).bytes_when_compressed();
    const std::uint64_t usual =
        std::clamp<std::uint64_t>(sent_bytes_ / (8 * work_.assignment.group.size()), 8 * kib, mib);
    return std::min<std::uint64_t>(asked > 0 ? asked : usual, options.record_limit / 2);
  }

  void take_stream(ShardReader& shard_reader) {
    const std::uint64_t number = streams_++;
    if (number < resumed_.streams) return;
    if (members_.empty()) take_barrier_if_due({number});
    if (shard_reader.head_is_all() && shard_reader.name() != name_of(work_.shard.file)) {
      member_bytes_ += members_.emplace_back(shard_reader.start()).head.size() + 512;
      if (member_bytes_ >= next_size()) offer_members();
      return;
    }
    offer_members();
    const auto stream = std::make_shared<const SniffedStream>(work_.detect(shard_reader));
    if (shard_reader.is_empty() || !work_.format.can_be_cut(stream->layout)) {
      keep_at_most(0);
      start_own_segment();
      return work_.pass.read(shard_reader, {work_.shard, &stream->layout, {}}, work_.visit);
    }
    StreamPosition cursor{shard_reader.origin()};
    if (number == resumed_.streams && resumed_.cursor)
      pass_over(shard_reader, cursor = *resumed_.cursor);
    for (bool is_last = false; !is_last;) {
      const Chunk chunk = cut_next(shard_reader, *stream, cursor);
      is_last = chunk.is_last;
      std::string text;
      text.reserve(chunk.text.size() + 128);  // with room for the ChunkMessage
      offer({{.from = chunk.from, .is_last = is_last}, stream, std::move(text += chunk.text)},
            chunk.text.size());
      shard_reader.consume(chunk.text.size());
      if (!is_last) take_barrier_if_due({number, cursor});
    }
  }

  static void pass_over(ShardReader& shard_reader, const StreamPosition& cursor) {
    while (shard_reader.offset() < cursor.offset) {
      if (shard_reader.view().empty() && !shard_reader.fill())
        throw Error(shard_reader.name() + " is shorter than when the checkpoint was saved");
      shard_reader.consume(std::min<std::uint64_t>(shard_reader.view().size(),
                                                   cursor.offset - shard_reader.offset()));
    }
  }

  void take_barrier_if_due(const ResumePoint& mark) {
    const std::uint32_t sent = next_segment_ - segment_at_barrier_;
    if (sent == 0 || !has_numbers_left() || !work_.is_barrier_due(sent, 0)) return;
    keep_at_most(0);
    for (const int rank : std::span(work_.assignment.group).subspan(1))
      comm_.agreement().messages().send(rank, MessageTag::chunk, std::string(call_for_barrier));
    work_.take_barrier(mark);
    comm_.agreement().now_reading(segment_at_barrier_ = next_segment_);
  }

  Chunk cut_next(ShardReader& shard_reader, const SniffedStream& stream,
                 StreamPosition& cursor) const {
    std::size_t wanted = next_size() + 1;
    shard_reader.peek(wanted);
    for (bool takes_less = shard_reader.has_stalled();; wanted *= 2, takes_less = false) {
      const bool is_last =
          shard_reader.view().size() < wanted && !takes_less && !shard_reader.fill();
      const Chunk chunk = work_.cut(stream, cursor, shard_reader.view().substr(0, wanted), is_last);
      if (is_last || !chunk.text.empty()) return chunk;
      wanted = std::min(wanted, shard_reader.view().size());
    }
  }

  void offer_members() {
    if (!members_.empty())
      offer({{.members = std::exchange(members_, {})}, nullptr, ""}, member_bytes_);
    member_bytes_ = 0;
  }

  bool has_numbers_left() const {
    return next_segment_ + 1 < work_.assignment.task.segment + work_.assignment.task.segments;
  }

  // Once the segment numbers have run out, this rank reads all the rest as the last segment.
  void start_own_segment() {
    if (in_last_segment_) return;
    in_last_segment_ = !has_numbers_left();
    work_.pass.start_segment(next_segment_);
    if (!in_last_segment_) ++next_segment_;
  }

  void offer(ChunkQueue::Ready next, std::size_t bytes) {
    sent_bytes_ += bytes;
    if (!has_numbers_left()) {
      keep_at_most(0);
      start_own_segment();
      return read_chunk_message(work_, next.chunk_message, next.stream.get(), next.text);
    }
    next.chunk_message.segment = next_segment_++;
    queue_->ready.push_back(std::move(next));
    keep_at_most(std::clamp<std::size_t>(memory_ / next_size(), 1, work_.assignment.group.size()));
  }

  // Reads what nobody else has asked for.
  void keep_at_most(std::size_t count) {
    const auto is_few = [&] { return queue_->ready.size() <= count; };
    while (true) {
      comm_.agreement().messages().collect();
      queue_->serve();
      if (!is_few()) comm_.agreement().now_reading(queue_->ready.front().chunk_message.segment);
      wait_for_message(comm_, work_.pass.observer,
                       [&] { return is_few() || queue_->may_take(comm_.rank()); });
      if (is_few()) break;
      const ChunkQueue::Ready own = queue_->take(comm_.rank());
      work_.pass.start_segment(own.chunk_message.segment);
      read_chunk_message(work_, own.chunk_message, own.stream.get(), own.text);
      work_.pass.observer.end_segment();
    }
    comm_.agreement().now_reading(next_segment_);
  }

  const ReaderGroup& work_;
  Comm& comm_;
  std::size_t memory_;
  std::shared_ptr<ChunkQueue> queue_;
  std::uint32_t next_segment_;
  std::uint32_t segment_at_barrier_;
  ResumePoint resumed_;
  std::uint64_t streams_ = 0;
  bool in_last_segment_ = false;
  std::uint64_t sent_bytes_ = 0;
  std::vector<StreamStart> members_;
  std::size_t member_bytes_ = 0;
};

void receive_chunks(const ReaderGroup& work) {
  Comm& comm = work.pass.comm;
  MessageQueue& messages = comm.agreement().messages();
  const int decoder = work.assignment.group.front();
  std::optional<SniffedStream> stream;
  messages.send(decoder, MessageTag::chunk_request);
  while (true) {
    std::optional<Message> message;
    wait_for_message(comm, work.pass.observer, [&] {
      return (message = messages.take(MessageTag::chunk, [&](int from) { return from == decoder; }))
          .has_value();
    });
    const std::string_view bytes = message->bytes;
    if (bytes.empty()) return;
    if (bytes == call_for_barrier) {
      work.take_barrier({});
      continue;
    }
    messages.send(decoder, MessageTag::chunk_request);
    const auto text_bytes =
        load<std::uint64_t>(bytes.data() + bytes.size() - sizeof(std::uint64_t));
    ChunkMessage chunk_message = decode_value<ChunkMessage>(bytes.substr(text_bytes));
    if (chunk_message.stream) stream = std::move(chunk_message.stream);
    work.pass.start_segment(chunk_message.segment);
    read_chunk_message(work, chunk_message, stream ? &*stream : nullptr,
                       bytes.substr(0, text_bytes));
    work.pass.observer.end_segment();
  }
}

}  // namespace

void read_distributed(const ReaderGroup& work, std::vector<int>& assignees) {
  work.pass.comm.rank() == work.assignment.group.front()
      ? DistributingDecoder(work, assignees).run()
      : receive_chunks(work);
}

}  // namespace rankfold::detail

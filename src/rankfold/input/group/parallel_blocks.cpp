// Parallel block decoding, for bzip2, xz and files of many gzip members or zstd frames. Each rank
// decodes every nth range speculatively, from the first signature in it.
//
// A carry-over then passes from range to range. It holds the record that the last range cut off,
// the checksum so far, and the place where the next block must start, which exposes a false
// signature. Only that small message is serial.

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "rankfold/compress/blocks.h"
#include "rankfold/input/group/reader_group.h"
#include "rankfold/input/open_shard.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail {
namespace {

// A record that is longer makes its rank go on decoding alone, rather than send it round.
constexpr std::size_t longest_carried = 4 * mib;
constexpr std::size_t room_for_carried = 64 * kib;

struct CarryOver {
  std::uint64_t place = 0;  // of the next block
  std::uint32_t crc = 0;
  StreamPosition cursor = {};
  std::uint64_t mark_bytes = 0;  // of a byte-order mark, yet to be passed over
  std::string carried = {};      // from the cursor on
  std::optional<SniffedStream> stream = std::nullopt;  // on its first way round
  bool ends_in_barrier = false;                        // once it has come round

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& place& crc& cursor& mark_bytes& carried& stream& ends_in_barrier;
  }
};

// A range is decoded before its carry-over comes, from a guess at its first block. The carry-over
// then shows whether the guess was right.
struct BlockRange {
  std::uint32_t number;
  std::optional<std::uint64_t> guess = std::nullopt;  // nothing if it led nowhere
  std::uint64_t place_after = 0;
  std::vector<BlockCheck> checks = {};
  Bytes bytes = {};
  std::optional<Chunk> chunk = std::nullopt;  // once the carry-over has passed
  bool is_before_barrier = false;
};

class ParallelBlockDecoder : Immovable {
 public:
  explicit ParallelBlockDecoder(const ReaderGroup& work)
      : work_(work),
        comm_(work.pass.comm),
        task_(work.assignment.task),
        position_(
            static_cast<std::uint32_t>(std::ranges::find(work.assignment.group, comm_.rank()) -
                                       work.assignment.group.begin())),
        resumed_(work.resumed()),
        bytes_counted_(resumed_ && resumed_->blocks ? resumed_->blocks->bytes_counted : 0),
        first_(static_cast<std::uint32_t>(bytes_counted_ / task_.range_bytes)),
        first_since_barrier_(first_),
        file_(work.shard.file),
        memory_(work.pass.options.decompression.decoder_memory / 4) {
    BufferedReader in(file_);
    const std::string& name = work.shard.file.path;
    blocks_ = BlockDecoder::create(recognize_codec(in.peek(signature_bytes), name), file_, name,
                                   2 * memory_);
    if (!blocks_) throw Error(name + " was replaced or rewritten after the job started");
  }

  void run() {
    if (position_ == 0) start_carry_over();
    for (std::uint32_t next = first_ + position_; next < task_.segments || !ranges_.empty();) {
      comm_.agreement().now_reading(task_.segment +
                                    (ranges_.empty() ? next : ranges_.front().number));
      pass_carry_overs();
      if (!ranges_.empty() && (ranges_.front().chunk || carry_over_)) {
        read_first();
      } else if (next < task_.segments && has_room()) {
        ranges_.push_back(decode_ahead(next));
        next += task_.readers;
      } else {
        wait_for_message(comm_, work_.pass.observer,
                         [&] { return ranges_.front().chunk || carry_over_; });
      }
    }
    file_.file().check_unchanged();
  }

  // It runs within any poll, so that the carry-over never waits for a mapper.
  void pass_carry_overs() {
    if (is_decoding_now_) return;
    for (BlockRange& range : ranges_) {
      if (range.chunk) continue;
      if (!has_carry_over_for(range) || !use_guess(range)) return;
      pass_carry_over(range.number);
    }
  }

 private:
  std::uint64_t end_of(std::uint64_t range) const {
    return 8 * std::min((range + 1) * task_.range_bytes, file_.size());
  }
  bool is_at_end() const { return carry_over_->place == 8 * file_.size(); }
  int rank_at(std::uint32_t position) const {
    return work_.assignment.group[position % task_.readers];
  }

  bool has_room() const {
    std::size_t held = 0;
    for (const BlockRange& range : ranges_) held += range.bytes.size();
    return ranges_.size() < 4 && held < memory_;
  }

  void start_carry_over() {
    look_at_shard(comm_, work_.pass.options, work_.shard, Content::text,
                  [&](ShardReader& shard_reader) {
                    stream_ = work_.detect(shard_reader);
                    shard_reader.stop();
                  });
    carry_over_ = CarryOver{.cursor = {stream_->start.origin}, .mark_bytes = stream_->start.origin};
    if (resumed_ && resumed_->blocks && resumed_->cursor) {
      const BlockResumePoint& at = *resumed_->blocks;
      carry_over_ = CarryOver{at.place, at.crc, *resumed_->cursor, at.mark_bytes, at.carried};
    }
    if (work_.format.can_be_cut(stream_->layout)) return;
    work_.pass.start_segment(task_.segment);
    const Pass::PassTotals before = work_.pass.totals;
    read_shard(work_.pass, work_.shard, [&](ShardReader& shard_reader) {
      work_.pass.read(shard_reader, {work_.shard, &stream_->layout, {}}, work_.visit);
    });
    work_.pass.totals.bytes = before.bytes;  // they are counted by ranges
    carry_over_->place = 8 * file_.size();
  }

  void take_carry_over() {
    const auto message = comm_.agreement().messages().take(MessageTag::carry_over, [&](int from) {
      return from == rank_at(position_ + task_.readers - 1);
    });
    if (!message) return;
    carry_over_ = decode_value<CarryOver>(message->bytes);
    if (carry_over_->stream) stream_ = std::exchange(carry_over_->stream, std::nullopt);
  }

  // The first rank announces a barrier in the carry-over, and holds the carry-over when it returns.
  bool has_carry_over_for(BlockRange& range) {
    if (!carry_over_) take_carry_over();
    if (!carry_over_) return false;
    if (position_ == 0 && !range.is_before_barrier) {
      if (carry_over_->ends_in_barrier) return false;
      const std::uint32_t end = range.number + task_.readers;
      const std::uint32_t ranges = end - first_since_barrier_;
      carry_over_->ends_in_barrier =
          end < task_.segments && !is_at_end() &&
          work_.is_barrier_due(ranges, static_cast<double>(ranges) / task_.segments);
    }
    range.is_before_barrier = carry_over_->ends_in_barrier;
    return true;
  }

  void take_barrier(std::uint32_t next) {
    if (position_ != 0) return work_.take_barrier({});
    wait_for_message(comm_, work_.pass.observer, [&] {
      if (!carry_over_) take_carry_over();
      return carry_over_.has_value();
    });
    CarryOver& at = *carry_over_;
    work_.take_barrier(
        {0, at.cursor,
         BlockResumePoint{next * task_.range_bytes, at.place, at.crc, at.mark_bytes, at.carried}});
    at.ends_in_barrier = false;
    first_since_barrier_ = next;
  }

  void pass_carry_over(std::uint32_t number) {
    if (number + 1 - first_ < task_.readers) carry_over_->stream = stream_;
    if (number + 1 < task_.segments)
      comm_.agreement().messages().send(rank_at(position_ + 1), MessageTag::carry_over,
                                        encode_value(*carry_over_));
    carry_over_.reset();
  }

  // False if it stopped at `most` bytes.
  bool decode_into(Bytes& bytes, std::size_t most) {
    constexpr std::size_t step = 128 * kib;
    while (bytes.size() < most) {
      char* const to = bytes.room(step);
      const std::size_t count = blocks_->read({to, step});
      if (count == 0) return true;
      bytes.end_at(to + count);
      work_.pass.advanced(0);
    }
    return false;
  }

  BlockRange decode_ahead(std::uint32_t number) {
    constexpr int most_guesses = 8;
    BlockRange range{number};
    range.bytes = std::move(spare_);
    const std::uint64_t end = end_of(number);
    file_.file().expect({number * task_.range_bytes, end / 8});
    auto guess =
        number == 0 ? std::optional<std::uint64_t>(0) : blocks_->find(end_of(number - 1), end);
    for (int tried = 0; guess && tried < most_guesses;
         ++tried, guess = blocks_->find(*guess + 1, end)) {
      try {
        range.bytes.clear();
        range.bytes.end_at(range.bytes.room(room_for_carried) + room_for_carried);
        blocks_->start(*guess, end);
        if (decode_into(range.bytes, memory_))
          range = {number, guess, blocks_->place(), blocks_->checks, std::move(range.bytes)};
        break;
      } catch (const Error&) {  // whether the file is damaged shows when the carry-over comes
        comm_.poll();
        throw_if_interrupted();
      }
    }
    return range;
  }

  bool use_guess(BlockRange& range) {
    CarryOver& carry_over = *carry_over_;
    if (carry_over.place >= end_of(range.number)) {  // no block starts in it
      range.chunk = Chunk{};
      return true;
    }
    std::uint32_t crc = carry_over.crc;
    if (range.guess != carry_over.place ||
        carry_over.carried.size() > std::min(longest_carried, work_.pass.options.record_limit) ||
        !follow_checks(crc, range.checks))
      return false;
    const std::size_t size = range.bytes.size() - room_for_carried;
    const std::size_t front = std::max(room_for_carried, carry_over.carried.size());
    if (front > room_for_carried) {
      range.bytes.room(front);
      std::memmove(range.bytes.data() + front, range.bytes.data() + room_for_carried, size);
    }
    char* const start = range.bytes.data() + front - carry_over.carried.size();
    std::ranges::copy(carry_over.carried, start);
    carry_over.place = range.place_after;
    carry_over.crc = crc;
    const std::string_view text = without_order_mark({start, carry_over.carried.size() + size});
    range.chunk = work_.cut(*stream_, carry_over.cursor, text, is_at_end());
    carry_over.carried = text.substr(range.chunk->text.size());
    return true;
  }

  std::string_view without_order_mark(std::string_view text) {
    const std::size_t passed = std::min<std::uint64_t>(carry_over_->mark_bytes, text.size());
    carry_over_->mark_bytes -= passed;
    return text.substr(passed);
  }

  // Decodes from the confirmed start of a block, so an error here means a damaged file.
  void decode_now(std::uint32_t number) {
    CarryOver& carry_over = *carry_over_;
    Bytes bytes;
    bytes.append(carry_over.carried);
    for (std::uint64_t end = end_of(number); carry_over.place < end;) {
      blocks_->start(carry_over.place, end);
      for (bool is_over = false; !is_over;) {
        is_over =
            decode_into(bytes, std::min(2 * bytes.size(), work_.pass.options.record_limit) + mib);
        if (is_over) carry_over.place = blocks_->place();
        const std::string_view text = without_order_mark(bytes.view());
        const Chunk chunk = work_.cut(*stream_, carry_over.cursor, text, is_over && is_at_end());
        work_.read(*stream_, chunk);
        const std::string_view rest = text.substr(chunk.text.size());
        if (rest.size() > work_.pass.options.record_limit) refuse_record();
        std::memmove(bytes.data(), rest.data(), rest.size());
        bytes.truncate(rest.size());
      }
      if (!follow_checks(carry_over.crc, blocks_->checks))
        throw DamagedData(stream_->start.name, "invalid bzip2 data or checksum");
      if (bytes.size() > longest_carried)
        end = std::min(carry_over.place + bytes.size(), 8 * file_.size());
    }
    carry_over.carried = bytes.view();
  }

  [[noreturn]] void refuse_record() const {
    throw Error(fmt::format(
        "{}:{}: a record is longer than the limit of {}, a sixteenth of --memory and at most 1 GiB",
        stream_->start.name, carry_over_->cursor.line, show_size(work_.pass.options.record_limit)));
  }

  void read_first() {
    const std::uint32_t number = ranges_.front().number;
    if (work_.format.can_be_cut(stream_->layout)) work_.pass.start_segment(task_.segment + number);
    if (ranges_.front().chunk) {
      work_.read(*stream_, *ranges_.front().chunk);
    } else {
      is_decoding_now_ = true;
      decode_now(number);
      is_decoding_now_ = false;
      pass_carry_over(number);
    }
    spare_ = std::move(ranges_.front().bytes);
    const bool is_before_barrier = ranges_.front().is_before_barrier;
    ranges_.pop_front();
    work_.pass.totals.bytes +=
        end_of(number) / 8 - std::max(number * task_.range_bytes, bytes_counted_);
    work_.pass.reached(end_of(number) / 8);
    if (is_before_barrier) take_barrier(number + task_.readers);
  }

  const ReaderGroup& work_;
  Comm& comm_;
  const Task& task_;
  std::uint32_t position_;
  std::optional<ResumePoint> resumed_;
  std::uint64_t bytes_counted_;  // by earlier runs
  std::uint32_t first_;          // range, which the first rank takes
  std::uint32_t first_since_barrier_;
  FileSource file_;
  std::size_t memory_;
  std::unique_ptr<BlockDecoder> blocks_;
  std::optional<SniffedStream> stream_;
  std::optional<CarryOver> carry_over_;
  std::deque<BlockRange> ranges_;
  Bytes spare_;
  bool is_decoding_now_ = false;
};

class CarryOverService final : public Service {
 public:
  bool serve() override {
    if (decoder != nullptr) decoder->pass_carry_overs();
    return decoder != nullptr;
  }
  ParallelBlockDecoder* decoder = nullptr;
};

}  // namespace

void read_parallel_blocks(const ReaderGroup& work) {
  ParallelBlockDecoder decoder(work);
  const auto service = std::make_shared<CarryOverService>();
  const ScopedValue<ParallelBlockDecoder*> while_it_lives(service->decoder, &decoder);
  work.pass.comm.agreement().add_service(service);
  decoder.run();
}

}  // namespace rankfold::detail

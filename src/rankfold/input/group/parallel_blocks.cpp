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

struct Baton {
  std::uint64_t place = 0;  // of the next block
  std::uint32_t crc = 0;
  Cursor cursor = {};
  std::uint64_t mark_bytes = 0;                 // of a byte-order mark, yet to be passed over
  std::string carried = {};                     // from the cursor on
  std::optional<Stream> stream = std::nullopt;  // on its first way round
  bool ends_in_break = false;                   // once it has come round

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& place& crc& cursor& mark_bytes& carried& stream& ends_in_break;
  }
};

// A range is decoded before its baton comes, from a guess at its first block. The baton then shows
// whether the guess was right.
struct Range {
  std::uint32_t number;
  std::optional<std::uint64_t> guess = std::nullopt;  // nothing if it led nowhere
  std::uint64_t place_after = 0;
  std::vector<BlockCheck> checks = {};
  Bytes bytes = {};
  std::optional<Stretch> stretch = std::nullopt;  // once the baton has passed
  bool is_before_break = false;
};

class Turns : Immovable {
 public:
  explicit Turns(const Teamwork& work)
      : work_(work),
        comm_(work.pass.comm),
        lot_(work.claim.lot),
        seat_(static_cast<std::uint32_t>(std::ranges::find(work.claim.team, comm_.rank()) -
                                         work.claim.team.begin())),
        resumed_(work.resumed()),
        bytes_counted_(resumed_ && resumed_->blocks ? resumed_->blocks->bytes_counted : 0),
        first_(static_cast<std::uint32_t>(bytes_counted_ / lot_.range_bytes)),
        first_since_break_(first_),
        file_(work.shard.file),
        memory_(work.pass.options.unpack.decoder_memory / 4) {
    BufferedReader in(file_);
    const std::string& name = work.shard.file.path;
    blocks_ = BlockDecoder::create(recognize_codec(in.peek(signature_bytes), name), file_, name,
                                   2 * memory_);
    if (!blocks_) throw Error(name + " was replaced or rewritten after the job started");
  }

  void run() {
    if (seat_ == 0) start_baton();
    for (std::uint32_t next = first_ + seat_; next < lot_.segments || !ranges_.empty();) {
      comm_.agreement().now_reading(lot_.segment +
                                    (ranges_.empty() ? next : ranges_.front().number));
      pass_batons();
      if (!ranges_.empty() && (ranges_.front().stretch || baton_)) {
        read_first();
      } else if (next < lot_.segments && has_room()) {
        ranges_.push_back(decode_ahead(next));
        next += lot_.team;
      } else {
        wait_for_letter(comm_, work_.pass.listener,
                        [&] { return ranges_.front().stretch || baton_; });
      }
    }
    file_.file().check_unchanged();
  }

  // It runs within any poll, so that the baton never waits for a mapper.
  void pass_batons() {
    if (is_decoding_now_) return;
    for (Range& range : ranges_) {
      if (range.stretch) continue;
      if (!has_baton_for(range) || !use_guess(range)) return;
      pass_baton(range.number);
    }
  }

 private:
  std::uint64_t end_of(std::uint64_t range) const {
    return 8 * std::min((range + 1) * lot_.range_bytes, file_.size());
  }
  bool is_at_end() const { return baton_->place == 8 * file_.size(); }
  int rank_at(std::uint32_t seat) const { return work_.claim.team[seat % lot_.team]; }

  bool has_room() const {
    std::size_t held = 0;
    for (const Range& range : ranges_) held += range.bytes.size();
    return ranges_.size() < 4 && held < memory_;
  }

  void start_baton() {
    look_at_shard(comm_, work_.pass.options, work_.shard, Content::text, [&](Piece& piece) {
      stream_ = work_.settle(piece);
      piece.stop();
    });
    baton_ = Baton{.cursor = {stream_->start.origin}, .mark_bytes = stream_->start.origin};
    if (resumed_ && resumed_->blocks && resumed_->cursor) {
      const BlockMark& at = *resumed_->blocks;
      baton_ = Baton{at.place, at.crc, *resumed_->cursor, at.mark_bytes, at.carried};
    }
    if (work_.format.can_be_cut(stream_->layout)) return;
    work_.pass.start_segment(lot_.segment);
    const Pass::Totals before = work_.pass.totals;
    read_shard(work_.pass, work_.shard, [&](Piece& piece) {
      work_.pass.read(piece, {work_.shard, &stream_->layout, {}}, work_.visit);
    });
    work_.pass.totals.bytes = before.bytes;  // they are counted by ranges
    baton_->place = 8 * file_.size();
  }

  void take_baton() {
    const auto letter = comm_.agreement().mailbox().take(
        Topic::baton, [&](int from) { return from == rank_at(seat_ + lot_.team - 1); });
    if (!letter) return;
    baton_ = decode_value<Baton>(letter->bytes);
    if (baton_->stream) stream_ = std::exchange(baton_->stream, std::nullopt);
  }

  // The first seat calls a break by the baton, and keeps that when it comes back.
  bool has_baton_for(Range& range) {
    if (!baton_) take_baton();
    if (!baton_) return false;
    if (seat_ == 0 && !range.is_before_break) {
      if (baton_->ends_in_break) return false;
      const std::uint32_t end = range.number + lot_.team;
      const std::uint32_t ranges = end - first_since_break_;
      baton_->ends_in_break =
          end < lot_.segments && !is_at_end() &&
          work_.is_break_due(ranges, static_cast<double>(ranges) / lot_.segments);
    }
    range.is_before_break = baton_->ends_in_break;
    return true;
  }

  void take_break(std::uint32_t next) {
    if (seat_ != 0) return work_.take_break({});
    wait_for_letter(comm_, work_.pass.listener, [&] {
      if (!baton_) take_baton();
      return baton_.has_value();
    });
    Baton& at = *baton_;
    work_.take_break(
        {0, at.cursor,
         BlockMark{next * lot_.range_bytes, at.place, at.crc, at.mark_bytes, at.carried}});
    at.ends_in_break = false;
    first_since_break_ = next;
  }

  void pass_baton(std::uint32_t number) {
    if (number + 1 - first_ < lot_.team) baton_->stream = stream_;
    if (number + 1 < lot_.segments)
      comm_.agreement().mailbox().send(rank_at(seat_ + 1), Topic::baton, encode_value(*baton_));
    baton_.reset();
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

  Range decode_ahead(std::uint32_t number) {
    constexpr int most_guesses = 8;
    Range range{number};
    range.bytes = std::move(spare_);
    const std::uint64_t end = end_of(number);
    file_.file().expect({number * lot_.range_bytes, end / 8});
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
      } catch (const Error&) {  // whether the file is damaged shows when the baton comes
        comm_.poll();
        throw_if_interrupted();
      }
    }
    return range;
  }

  bool use_guess(Range& range) {
    Baton& baton = *baton_;
    if (baton.place >= end_of(range.number)) {  // no block starts in it
      range.stretch = Stretch{};
      return true;
    }
    std::uint32_t crc = baton.crc;
    if (range.guess != baton.place ||
        baton.carried.size() > std::min(longest_carried, work_.pass.options.record_limit) ||
        !follow_checks(crc, range.checks))
      return false;
    const std::size_t size = range.bytes.size() - room_for_carried;
    const std::size_t front = std::max(room_for_carried, baton.carried.size());
    if (front > room_for_carried) {
      range.bytes.room(front);
      std::memmove(range.bytes.data() + front, range.bytes.data() + room_for_carried, size);
    }
    char* const start = range.bytes.data() + front - baton.carried.size();
    std::ranges::copy(baton.carried, start);
    baton.place = range.place_after;
    baton.crc = crc;
    const std::string_view text = without_order_mark({start, baton.carried.size() + size});
    range.stretch = work_.cut(*stream_, baton.cursor, text, is_at_end());
    baton.carried = text.substr(range.stretch->text.size());
    return true;
  }

  std::string_view without_order_mark(std::string_view text) {
    const std::size_t passed = std::min<std::uint64_t>(baton_->mark_bytes, text.size());
    baton_->mark_bytes -= passed;
    return text.substr(passed);
  }

  // From the true place, where a failure is one.
  void decode_now(std::uint32_t number) {
    Baton& baton = *baton_;
    Bytes bytes;
    bytes.append(baton.carried);
    for (std::uint64_t end = end_of(number); baton.place < end;) {
      blocks_->start(baton.place, end);
      for (bool is_over = false; !is_over;) {
        is_over =
            decode_into(bytes, std::min(2 * bytes.size(), work_.pass.options.record_limit) + mib);
        if (is_over) baton.place = blocks_->place();
        const std::string_view text = without_order_mark(bytes.view());
        const Stretch stretch = work_.cut(*stream_, baton.cursor, text, is_over && is_at_end());
        work_.read(*stream_, stretch);
        const std::string_view rest = text.substr(stretch.text.size());
        if (rest.size() > work_.pass.options.record_limit) refuse_record();
        std::memmove(bytes.data(), rest.data(), rest.size());
        bytes.truncate(rest.size());
      }
      if (!follow_checks(baton.crc, blocks_->checks))
        throw DamagedData(stream_->start.name, "invalid bzip2 data or checksum");
      if (bytes.size() > longest_carried)
        end = std::min(baton.place + bytes.size(), 8 * file_.size());
    }
    baton.carried = bytes.view();
  }

  [[noreturn]] void refuse_record() const {
    throw Error(fmt::format(
        "{}:{}: a record is longer than the limit of {}, a sixteenth of --memory and at most 1 GiB",
        stream_->start.name, baton_->cursor.line, show_size(work_.pass.options.record_limit)));
  }

  void read_first() {
    const std::uint32_t number = ranges_.front().number;
    if (work_.format.can_be_cut(stream_->layout)) work_.pass.start_segment(lot_.segment + number);
    if (ranges_.front().stretch) {
      work_.read(*stream_, *ranges_.front().stretch);
    } else {
      is_decoding_now_ = true;
      decode_now(number);
      is_decoding_now_ = false;
      pass_baton(number);
    }
    spare_ = std::move(ranges_.front().bytes);
    const bool is_before_break = ranges_.front().is_before_break;
    ranges_.pop_front();
    work_.pass.totals.bytes +=
        end_of(number) / 8 - std::max(number * lot_.range_bytes, bytes_counted_);
    work_.pass.reached(end_of(number) / 8);
    if (is_before_break) take_break(number + lot_.team);
  }

  const Teamwork& work_;
  Comm& comm_;
  const Lot& lot_;
  std::uint32_t seat_;
  std::optional<Mark> resumed_;
  std::uint64_t bytes_counted_;  // by earlier runs
  std::uint32_t first_;          // range, which the first seat takes
  std::uint32_t first_since_break_;
  FileSource file_;
  std::size_t memory_;
  std::unique_ptr<BlockDecoder> blocks_;
  std::optional<Stream> stream_;
  std::optional<Baton> baton_;
  std::deque<Range> ranges_;
  Bytes spare_;
  bool is_decoding_now_ = false;
};

class PassBatons final : public Service {
 public:
  bool serve() override {
    if (turns != nullptr) turns->pass_batons();
    return turns != nullptr;
  }
  Turns* turns = nullptr;
};

}  // namespace

void read_in_turns(const Teamwork& work) {
  Turns turns(work);
  const auto service = std::make_shared<PassBatons>();
  const ScopedValue<Turns*> while_it_lives(service->turns, &turns);
  work.pass.comm.agreement().add_service(service);
  turns.run();
}

}  // namespace rankfold::detail

#include <algorithm>
#include <deque>

#include "rankfold/compress/codec.h"
#include "rankfold/input/group/reader_group.h"
#include "rankfold/input/open_shard.h"

namespace rankfold::detail {
namespace {

// What travels to a rank: an archive's small members, or else one stretch, whose text follows.
struct Deal {
  std::uint32_t segment = 0;
  std::vector<StreamStart> members = {};
  std::optional<Stream> stream = std::nullopt;  // unless the rank has had it
  Cursor from = {};
  bool is_last = false;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& segment& members& stream& from& is_last;
  }
};

// In place of a deal. An empty letter means that no more will come.
constexpr std::string_view call_for_break = "!";

void read_deal(const Teamwork& work, const Deal& deal, const Stream* stream,
               std::string_view text) {
  for (const StreamStart& member : deal.members) work.read_whole(member);
  if (deal.members.empty()) work.read(*stream, {deal.from, text, deal.is_last});
}

// Hands out the deals in order. It outlives a failed pass, to tell those who wait that nothing
// comes.
class Table final : public Service {
 public:
  struct Ready {
    Deal deal;
    std::shared_ptr<const Stream> stream;
    std::string text;
  };

  Table(Mailbox& mailbox, const Claim& claim, std::vector<int>& takers, std::size_t memory)
      : mailbox_(mailbox), takers_(takers), memory_(memory) {
    for (const int rank : std::span(claim.team).subspan(1)) players_[rank];
  }

  bool serve() override {
    const auto is_playing = [&](int rank) { return players_.contains(rank); };
    while (!ready.empty() || is_closed_) {
      if (!is_closed_ && mailbox_.bytes_leaving() > memory_) break;
      const auto letter = mailbox_.take(Topic::block_wanted, [&](int rank) {
        return is_playing(rank) && (is_closed_ || may_take(rank));
      });
      if (!letter) break;
      if (is_closed_) {
        mailbox_.send(letter->from, Topic::block);
        players_.erase(letter->from);
      } else {
        send(letter->from, take(letter->from));
      }
    }
    return has_players();
  }

  bool may_take(int rank) const { return dealt_ == takers_.size() || takers_[dealt_] == rank; }
  Ready take(int rank) {
    if (dealt_++ == takers_.size()) takers_.push_back(rank);
    Ready front = std::move(ready.front());
    ready.pop_front();
    return front;
  }
  void close() { is_closed_ = true; }
  bool has_players() const { return !players_.empty(); }

  std::deque<Ready> ready;

 private:
  void send(int rank, Ready next) {
    if (next.stream && players_[rank] != next.stream)
      next.deal.stream = *(players_[rank] = next.stream);
    const std::string head = encode_value(next.deal);
    const std::uint64_t text_bytes = next.text.size();
    mailbox_.send(rank, Topic::block, std::move((next.text += head) += bytes_of(&text_bytes)));
  }

  Mailbox& mailbox_;
  std::vector<int>& takers_;
  std::size_t memory_;
  std::map<int, std::shared_ptr<const Stream>>
      players_;  // with the last stream that each was told of
  std::size_t dealt_ = 0;
  bool is_closed_ = false;
};

class Dealer : Immovable {
 public:
  Dealer(const Teamwork& work, std::vector<int>& takers)
      : work_(work),
        comm_(work.pass.comm),
        memory_(work.pass.options.unpack.decoder_memory / 8),
        table_(std::make_shared<Table>(comm_.agreement().mailbox(), work.claim, takers, memory_)),
        next_segment_(work.claim.lot.segment),
        segment_at_break_(next_segment_),
        resumed_(work.resumed().value_or(Mark{})) {
    comm_.agreement().add_service(table_);
  }
  ~Dealer() { table_->close(); }

  void run() {
    try {
      read_shard(work_.pass, work_.shard, [&](Piece& piece) { take_stream(piece); });
    } catch (const DamagedData&) {
      keep_at_most(0);  // a bad record may come before the damage
      throw;
    }
    if (resumed_.blocks) work_.pass.totals.bytes -= resumed_.blocks->bytes_counted;
    offer_members();
    keep_at_most(0);
    table_->close();
    wait_for_letter(comm_, work_.pass.listener, [&] { return !table_->has_players(); });
  }

 private:
  // Small at first, so that a costly mapper is shared even on a small input.
  std::size_t next_size() const {
    const InputOptions& options = work_.pass.options;
    const std::uint64_t told = options.cutting(0).bytes_when_packed();
    const std::uint64_t usual =
        std::clamp<std::uint64_t>(dealt_bytes_ / (8 * work_.claim.team.size()), 8 * kib, mib);
    return std::min<std::uint64_t>(told > 0 ? told : usual, options.record_limit / 2);
  }

  void take_stream(Piece& piece) {
    const std::uint64_t number = streams_++;
    if (number < resumed_.streams) return;
    if (members_.empty()) take_break_if_due({number});
    if (piece.head_is_all() && piece.name() != name_of(work_.shard.file)) {
      member_bytes_ += members_.emplace_back(piece.start()).head.size() + 512;
      if (member_bytes_ >= next_size()) offer_members();
      return;
    }
    offer_members();
    const auto stream = std::make_shared<const Stream>(work_.settle(piece));
    if (piece.is_empty() || !work_.format.can_be_cut(stream->layout)) {
      keep_at_most(0);
      start_own_segment();
      return work_.pass.read(piece, {work_.shard, &stream->layout, {}}, work_.visit);
    }
    Cursor cursor{piece.origin()};
    if (number == resumed_.streams && resumed_.cursor) pass_over(piece, cursor = *resumed_.cursor);
    for (bool is_last = false; !is_last;) {
      const Stretch stretch = cut_next(piece, *stream, cursor);
      is_last = stretch.is_last;
      std::string text;
      text.reserve(stretch.text.size() + 128);  // with room for the Deal
      offer({{.from = stretch.from, .is_last = is_last}, stream, std::move(text += stretch.text)},
            stretch.text.size());
      piece.consume(stretch.text.size());
      if (!is_last) take_break_if_due({number, cursor});
    }
  }

  static void pass_over(Piece& piece, const Cursor& cursor) {
    while (piece.offset() < cursor.offset) {
      if (piece.view().empty() && !piece.fill())
        throw Error(piece.name() + " is shorter than when the checkpoint was saved");
      piece.consume(std::min<std::uint64_t>(piece.view().size(), cursor.offset - piece.offset()));
    }
  }

  void take_break_if_due(const Mark& mark) {
    const std::uint32_t dealt = next_segment_ - segment_at_break_;
    if (dealt == 0 || !has_numbers_left() || !work_.is_break_due(dealt, 0)) return;
    keep_at_most(0);
    for (const int rank : std::span(work_.claim.team).subspan(1))
      comm_.agreement().mailbox().send(rank, Topic::block, std::string(call_for_break));
    work_.take_break(mark);
    comm_.agreement().now_reading(segment_at_break_ = next_segment_);
  }

  Stretch cut_next(Piece& piece, const Stream& stream, Cursor& cursor) const {
    std::size_t wanted = next_size() + 1;
    piece.peek(wanted);
    for (bool takes_less = piece.has_stalled();; wanted *= 2, takes_less = false) {
      const bool is_last = piece.view().size() < wanted && !takes_less && !piece.fill();
      const Stretch stretch = work_.cut(stream, cursor, piece.view().substr(0, wanted), is_last);
      if (is_last || !stretch.text.empty()) return stretch;
      wanted = std::min(wanted, piece.view().size());
    }
  }

  void offer_members() {
    if (!members_.empty())
      offer({{.members = std::exchange(members_, {})}, nullptr, ""}, member_bytes_);
    member_bytes_ = 0;
  }

  bool has_numbers_left() const {
    return next_segment_ + 1 < work_.claim.lot.segment + work_.claim.lot.segments;
  }

  // Once the numbers have run out, this rank reads all the rest under the last.
  void start_own_segment() {
    if (in_last_segment_) return;
    in_last_segment_ = !has_numbers_left();
    work_.pass.start_segment(next_segment_);
    if (!in_last_segment_) ++next_segment_;
  }

  void offer(Table::Ready next, std::size_t bytes) {
    dealt_bytes_ += bytes;
    if (!has_numbers_left()) {
      keep_at_most(0);
      start_own_segment();
      return read_deal(work_, next.deal, next.stream.get(), next.text);
    }
    next.deal.segment = next_segment_++;
    table_->ready.push_back(std::move(next));
    keep_at_most(std::clamp<std::size_t>(memory_ / next_size(), 1, work_.claim.team.size()));
  }

  // Reads what nobody else has asked for.
  void keep_at_most(std::size_t count) {
    const auto is_few = [&] { return table_->ready.size() <= count; };
    while (true) {
      comm_.agreement().mailbox().collect();
      table_->serve();
      if (!is_few()) comm_.agreement().now_reading(table_->ready.front().deal.segment);
      wait_for_letter(comm_, work_.pass.listener,
                      [&] { return is_few() || table_->may_take(comm_.rank()); });
      if (is_few()) break;
      const Table::Ready own = table_->take(comm_.rank());
      work_.pass.start_segment(own.deal.segment);
      read_deal(work_, own.deal, own.stream.get(), own.text);
      work_.pass.listener.end_segment();
    }
    comm_.agreement().now_reading(next_segment_);
  }

  const Teamwork& work_;
  Comm& comm_;
  std::size_t memory_;
  std::shared_ptr<Table> table_;
  std::uint32_t next_segment_;
  std::uint32_t segment_at_break_;
  Mark resumed_;
  std::uint64_t streams_ = 0;
  bool in_last_segment_ = false;
  std::uint64_t dealt_bytes_ = 0;
  std::vector<StreamStart> members_;
  std::size_t member_bytes_ = 0;
};

void play(const Teamwork& work) {
  Comm& comm = work.pass.comm;
  Mailbox& mailbox = comm.agreement().mailbox();
  const int dealer = work.claim.team.front();
  std::optional<Stream> stream;
  mailbox.send(dealer, Topic::block_wanted);
  while (true) {
    std::optional<Letter> letter;
    wait_for_letter(comm, work.pass.listener, [&] {
      return (letter = mailbox.take(Topic::block, [&](int from) { return from == dealer; }))
          .has_value();
    });
    const std::string_view bytes = letter->bytes;
    if (bytes.empty()) return;
    if (bytes == call_for_break) {
      work.take_break({});
      continue;
    }
    mailbox.send(dealer, Topic::block_wanted);
    const auto text_bytes =
        load<std::uint64_t>(bytes.data() + bytes.size() - sizeof(std::uint64_t));
    Deal deal = decode_value<Deal>(bytes.substr(text_bytes));
    if (deal.stream) stream = std::move(deal.stream);
    work.pass.start_segment(deal.segment);
    read_deal(work, deal, stream ? &*stream : nullptr, bytes.substr(0, text_bytes));
    work.pass.listener.end_segment();
  }
}

}  // namespace

void read_as_dealt(const Teamwork& work, std::vector<int>& takers) {
  work.pass.comm.rank() == work.claim.team.front() ? Dealer(work, takers).run() : play(work);
}

}  // namespace rankfold::detail

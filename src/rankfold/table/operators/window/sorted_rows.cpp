// Stores a rank's share of a window's rows, and trades the blocks at its edges with other ranks.

#include "rankfold/table/operators/window/sorted_rows.h"

#include "rankfold/engine/shuffle.h"

namespace rankfold::detail {

// Offsets count from the rank's first row, which is taken to start nothing.
struct SortedRows::RankOutline {
  std::uint64_t rows = 0;
  std::array<std::string, levels> first_keys;
  std::array<std::string, levels> last_keys;
  ByLevel first_starts{};         // or else `rows`
  ByLevel last_starts{};          // or else 0
  std::uint64_t peer_starts = 0;  // in its last partition

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& rows& first_keys& last_keys& first_starts& last_starts& peer_starts;
  }
};

SortedRows::SortedRows(Engine& engine, Sorter& sorter, const RowLayout& layout, bool keeps_keys)
    : engine_(engine), layout_(layout), keeps_keys_(keeps_keys), spool_(engine.pool) {
  place_among(engine.comm.all_gather(store(sorter)));
}

// A stored row is the Level that it starts, and a pair of its key and its value.
SortedRows::RankOutline SortedRows::store(Sorter& sorter) {
  const std::size_t most_rows = rows_in_batch(layout_.ids().size());
  RankOutline own;
  Bytes block;
  Bytes last_key;
  std::size_t last_prefix_bytes = 0;
  std::array<std::size_t, levels> waiting{};  // the first block that does not know its next start
  const auto end_block = [&] {
    pieces_.back().end = own.rows;
    pieces_.back().bytes = block.size();
    if (keeps_keys_) pieces_.back().last_key = last_key.view();
    spool_.append(block.view());
    block.clear();
    engine_.comm.poll();
  };
  for (EncodedPair record; sorter.next(record);) {
    const char* at = record.value.data();
    const std::size_t prefix_bytes = get_varint(at);
    const std::string_view key = record.key.substr(0, get_varint(at));
    if (block.empty())
      pieces_.push_back({.start = own.rows,
                         .offset = spool_.size(),
                         .first_key = std::string(keeps_keys_ ? key : "")});
    Level starts = levels;
    if (own.rows == 0) {
      own.first_keys = {std::string(key.substr(0, prefix_bytes)), std::string(key)};
    } else if (key != last_key.view()) {
      starts = last_key.view().starts_with(key.substr(0, prefix_bytes)) ? peers : partition;
      own.peer_starts = starts == partition ? 1 : own.peer_starts + 1;
    }
    for (std::size_t level = starts; level < levels; ++level) {
      if (std::exchange(own.last_starts[level], own.rows) == 0) own.first_starts[level] = own.rows;
      while (waiting[level] + 1 < pieces_.size())
        pieces_[waiting[level]++].next_starts[level] = own.rows;
    }
    last_key.clear();
    last_key.append(key);
    last_prefix_bytes = prefix_bytes;
    block.push_back(static_cast<char>(starts));
    keeps_keys_ ? append_raw_pair(block, key, record.value)
                : append_raw_pair(block, "", {at, record.value.end()});
    if (++own.rows - pieces_.back().start == most_rows || block.size() >= 256 * kib) end_block();
  }
  if (!block.empty()) end_block();
  own.last_keys = {std::string(last_key.view().substr(0, last_prefix_bytes)),
                   std::string(last_key.view())};
  for (std::uint64_t& start : own.first_starts) start = start == 0 ? own.rows : start;
  return own;
}

void SortedRows::place_among(const std::vector<RankOutline>& ranks) {
  const auto self = static_cast<std::size_t>(engine_.comm.rank());
  starts_of_ranks_ = {0};
  for (const RankOutline& rank : ranks)
    starts_of_ranks_.push_back(starts_of_ranks_.back() + rank.rows);
  own_start_ = starts_of_ranks_[self];
  own_end_ = starts_of_ranks_[self + 1];
  if (pieces_.empty()) return;

  // Follows the current partition and peers from the first rank to this one's first row.
  const RankOutline* before = nullptr;
  for (std::size_t number = 0;; ++number) {
    const RankOutline& rank = ranks[number];
    if (rank.rows == 0) continue;
    for (const Level level : {peers, partition}) {
      if (before != nullptr && before->last_keys[level] == rank.first_keys[level]) continue;
      first_starts_[level] = starts_of_ranks_[number];
      first_dense_rank_ = level == peers ? first_dense_rank_ + 1 : 1;
    }
    if (number == self) break;
    for (const Level level : {peers, partition}) {
      if (rank.last_starts[level] > 0)
        first_starts_[level] = starts_of_ranks_[number] + rank.last_starts[level];
    }
    first_dense_rank_ =
        (rank.last_starts[partition] > 0 ? 0 : first_dense_rank_) + rank.peer_starts;
    before = &rank;
  }
  if (before != nullptr) key_before_ = before->last_keys[peers];

  ByLevel ends{own_end_, own_end_};
  for (std::size_t number = self + 1; number < ranks.size(); ++number) {
    if (ranks[number].rows == 0) continue;
    if (!key_after_) key_after_ = ranks[number].first_keys[peers];
    for (const Level level : {peers, partition}) {
      if (ranks[number].first_keys[level] == ranks[self].last_keys[level])
        ends[level] = starts_of_ranks_[number] + ranks[number].first_starts[level];
    }
  }
  for (Piece& piece : pieces_) {
    piece.start += own_start_;
    piece.end += own_start_;
    for (const Level level : {peers, partition})
      piece.next_starts[level] =
          piece.next_starts[level] == 0 ? ends[level] : own_start_ + piece.next_starts[level];
  }
}

std::set<std::size_t> SortedRows::blocks_for(const WantedRows& wanted) const {
  std::set<std::size_t> blocks;
  const std::uint64_t first = std::max(wanted.reach.first, own_start_);
  const std::uint64_t end = std::min(wanted.reach.second, own_end_);
  if (first >= end) return blocks;
  for (const auto& [from, to] : wanted.positions) {
    for (std::uint64_t at = std::max(from, first); at < std::min(to, end);)
      at = pieces_[*blocks.insert(search(at)).first].end;
  }
  for (const auto& [least, greatest] : wanted.keys) {
    const auto is_earlier = [&, &key = least](const Piece& piece) { return piece.first_key < key; };
    const auto after = static_cast<std::size_t>(std::ranges::partition_point(pieces_, is_earlier) -
                                                pieces_.begin());
    if (after == pieces_.size() && key_after_ && *key_after_ < least) continue;
    for (std::size_t block = std::max(std::max<std::size_t>(after, 1) - 1, search(first));
         block < pieces_.size() && pieces_[block].start < end; ++block) {
      if (block > 0 ? pieces_[block - 1].last_key > greatest
                    : key_before_ && *key_before_ > greatest)
        break;
      blocks.insert(block);
    }
  }
  return blocks;
}

void SortedRows::fetch(
    WantedRows wanted,
    FunctionRef<std::vector<std::string>(std::uint64_t, std::uint64_t)> aggregate) {
  bool is_within_partition = false;
  if (!pieces_.empty()) {
    const ByLevel& ends = pieces_.back().next_starts;
    wanted.reach = {first_starts_[partition], ends[partition]};
    for (const Level level : {peers, partition})
      wanted.positions.insert(
          wanted.positions.end(),
          {{first_starts_[level], first_starts_[level] + 1}, {ends[level] - 1, ends[level]}});
    const auto starts_one = [](std::uint8_t level) { return level == partition; };
    is_within_partition = wanted.reach.first < own_start_ && wanted.reach.second > own_end_ &&
                          pieces_[0].next_starts[partition] > own_end_ &&
                          std::ranges::none_of(block(0)->starts, starts_one);
  }
  const auto all = engine_.comm.all_gather(std::pair(
      wanted, is_within_partition ? aggregate(own_start_, own_end_) : std::vector<std::string>()));

  using Header = std::tuple<std::uint64_t, std::uint64_t, std::vector<std::string>>;
  std::vector<Piece> copies;
  Shuffle shuffle(engine_, [&](std::string_view arrived) {
    for_each_pair(arrived, [&](const EncodedPair& pair) {
      auto [start, end, aggregates] = decode_value<Header>(pair.key);
      copies.push_back({.start = start,
                        .end = end,
                        .offset = spool_.size(),
                        .bytes = pair.value.size(),
                        .aggregates = std::move(aggregates)});
      spool_.append(pair.value);
    });
  });
  std::string bytes;
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    const WantedRows& theirs = all[rank].first;
    const std::set<std::size_t> blocks =
        std::cmp_equal(rank, engine_.comm.rank()) ? std::set<std::size_t>() : blocks_for(theirs);
    if (blocks.empty()) continue;
    const auto send = [&](const Header& header, std::string_view content) {
      shuffle.add(rank, [&](Bytes& out) { append_raw_pair(out, encode_value(header), content); });
      shuffle.consumed(content.size());
    };
    std::uint64_t sent_to = std::max(own_start_, theirs.reach.first);
    const auto send_gap_to = [&](std::uint64_t end) {
      if (sent_to < end) send({sent_to, end, aggregate(sent_to, end)}, "");
    };
    for (const std::size_t number : blocks) {
      const Piece& piece = pieces_[number];
      send_gap_to(piece.start);
      bytes.resize(piece.bytes);
      spool_.read_at(piece.offset, bytes);
      send({piece.start, sent_to = piece.end, {}}, bytes);
    }
    send_gap_to(std::min(own_end_, theirs.reach.second));
  }
  shuffle.finish();

  std::ranges::move(copies, std::back_inserter(pieces_));
  std::ranges::sort(pieces_, {}, &Piece::start);
  const std::size_t known = pieces_.size();
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    const std::uint64_t start = starts_of_ranks_[rank];
    if (start >= wanted.reach.first &&
        start < std::min(wanted.reach.second, starts_of_ranks_[rank + 1]) &&
        !std::ranges::binary_search(std::span(pieces_).first(known), start, {}, &Piece::start))
      pieces_.push_back(
          {.start = start, .end = starts_of_ranks_[rank + 1], .aggregates = all[rank].second});
  }
  std::ranges::sort(pieces_, {}, &Piece::start);
}

std::size_t SortedRows::search(std::uint64_t position) const {
  const auto found = std::ranges::upper_bound(pieces_, position, {}, &Piece::end);
  require(found != pieces_.end() && found->start <= position, "a frame's rows are at hand");
  return static_cast<std::size_t>(found - pieces_.begin());
}

void SortedRows::load(const Piece& piece) {
  constexpr std::size_t blocks_kept = 6;
  const auto known = std::ranges::find(cache_, piece.start, &DecodedBlock::start);
  if (known != cache_.end()) return void(std::rotate(cache_.begin(), known, known + 1));
  require(piece.bytes > 0, "no edge of a frame lies in a gap");
  if (cache_.size() == blocks_kept) cache_.pop_back();

  const auto block = std::make_shared<DecodedBlock>(DecodedBlock{piece.start});
  const char* at = block->bytes.room(piece.bytes);
  spool_.read_at(piece.offset, {block->bytes.data(), piece.bytes});
  std::vector<std::string_view> rows(piece.end - piece.start);
  block->starts.reserve(rows.size());
  for (std::string_view& row : rows) {
    block->starts.push_back(static_cast<std::uint8_t>(*at++));
    const EncodedPair pair = pair_at(at);
    at += pair.whole.size();
    const char* value = pair.value.data();
    if (keeps_keys_) {
      block->keys.push_back({pair.key.substr(0, get_varint(value)), pair.key});
      get_varint(value);
    }
    row = {value, at};
  }
  block->rows = layout_.empty_batch(rows.size());
  layout_.decode(rows, block->rows);
  cache_.push_front(block);
}

}  // namespace rankfold::detail

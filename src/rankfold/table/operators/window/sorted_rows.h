#pragma once

// The sorted rows of a window, each at its position among those of all ranks.
//
// The sort gives each rank an equal share, so a partition may span many. A rank keeps its rows in
// blocks, which can spill. Of other ranks' rows it gets copies of the blocks in which an edge of
// its frames may lie. For each gap between those, it gets only the aggregates.
//
// A sorted record's key is that of its partition, that of its order, and what breaks ties. Its
// value is the lengths of the first and of the first two, as varints, and then the row.

#include <deque>
#include <set>

#include "rankfold/engine/sort/sorter.h"
#include "rankfold/table/operators/stored_rows.h"

namespace rankfold::detail {

class SortedRows : Immovable {
 public:
  // A row starts a partition, or else a group of peers, or neither.
  enum Level : std::uint8_t { partition, peers, levels };
  using ByLevel = std::array<std::uint64_t, levels>;

  struct Piece {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t offset = 0;  // of a block's bytes
    std::size_t bytes = 0;     // 0 for a gap
    ByLevel next_starts = {};  // of an own block: the first ones from its end on
    std::string first_key = {};
    std::string last_key = {};
    std::vector<std::string> aggregates = {};  // of a gap, by call
  };
  struct DecodedBlock {
    std::uint64_t start;
    Bytes bytes = {};
    std::vector<std::uint8_t> starts = {};  // the Level that each row starts
    // Of the partition, and of that with the order. Only where a frame has an edge by value.
    std::vector<std::array<std::string_view, levels>> keys = {};
    Batch rows = {};
  };
  using BlockPtr = std::shared_ptr<const DecodedBlock>;

  // Collective. It uses up the sorter.
  SortedRows(Engine& engine, Sorter& sorter, const RowLayout& layout, bool keeps_keys);

  std::uint64_t own_start() const { return own_start_; }
  std::uint64_t own_end() const { return own_end_; }
  const ByLevel& starts_of_first_row() const { return first_starts_; }
  std::uint64_t dense_rank_of_first_row() const { return first_dense_rank_; }

  // What a rank's frames need of the others.
  struct WantedRows {
    using Positions = std::pair<std::uint64_t, std::uint64_t>;
    Positions reach = {};  // its partitions
    std::vector<Positions> positions = {};
    std::vector<std::pair<std::string, std::string>> keys =
        {};  // in which edges by value are sought

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& reach& positions& keys;
    }
  };
  // Collective. The ends of the first and last partitions and peers need not be in `wanted`.
  // `aggregate` gives those of some own rows.
  void fetch(WantedRows wanted,
             FunctionRef<std::vector<std::string>(std::uint64_t, std::uint64_t)> aggregate);

  const std::vector<Piece>& pieces() const { return pieces_; }
  std::size_t piece_at(std::uint64_t position) {
    if (position - pieces_[last_piece_].start >=
        pieces_[last_piece_].end - pieces_[last_piece_].start) [[unlikely]]
      last_piece_ = search(position);
    return last_piece_;
  }
  const BlockPtr& block(std::size_t piece) {  // valid until the next call
    if (cache_.empty() || cache_.front()->start != pieces_[piece].start) [[unlikely]]
      load(pieces_[piece]);
    return cache_.front();
  }

 private:
  struct RankOutline;

  RankOutline store(Sorter& sorter);
  void place_among(const std::vector<RankOutline>& ranks);
  std::set<std::size_t> blocks_for(const WantedRows& wanted) const;
  std::size_t search(std::uint64_t position) const;
  void load(const Piece& piece);

  Engine& engine_;
  const RowLayout& layout_;
  bool keeps_keys_;
  Spool spool_;
  std::vector<Piece> pieces_;
  std::deque<BlockPtr> cache_;  // the most recent first
  std::size_t last_piece_ = 0;

  std::vector<std::uint64_t> starts_of_ranks_;
  std::uint64_t own_start_ = 0;
  std::uint64_t own_end_ = 0;
  ByLevel first_starts_{};
  std::uint64_t first_dense_rank_ = 1;
  std::optional<std::string> key_before_;  // on other ranks
  std::optional<std::string> key_after_;
};

}  // namespace rankfold::detail

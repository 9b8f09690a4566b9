#pragma once

#include "rankfold/engine/pairs.h"
#include "rankfold/expression/evaluator.h"
#include "rankfold/memory/public/array.h"
#include "rankfold/table/plan/plan.h"

namespace rankfold::detail {

// No value's key starts like these, so a row with a null in its key meets none of the other side.
inline constexpr std::array<std::string_view, 2> keys_for_null{"\1", "\2"};

// The keys of one side of a join, for a scan of the other. Integers are a bitmap, by their hashes
// unless they lie close together. Other keys are a Bloom filter.
class KeyFilter {
 public:
  KeyFilter(const KeyFilterUse& use, LocalPairs& side, std::size_t memory);  // collective

  const ColumnIds& columns() const { return columns_; }
  double share_kept() const { return (rows_kept_ + 1) / (rows_tested_ + 1); }

  // Whether to test the next batch. One that drops little tests only a few.
  bool takes_next_batch();
  // A row whose key has a fault stays, so that its fault is met later.
  void narrow(const Batch& batch, std::vector<std::uint32_t>& rows);

 private:
  struct BitPlaces {
    std::uint64_t least;
    std::uint64_t factor;
    int shift;

    std::uint64_t of(std::int64_t key) const {
      return (static_cast<std::uint64_t>(key) - least) * factor >> shift;
    }
  };

  template <class Visit>
  void for_each_key(LocalPairs& side, Visit visit) const;
  void test_integers(const Column& values, std::span<std::uint8_t> results) const;
  void test_hashes(const ColumnPtr& values, const ColumnPtr& texts,
                   std::span<std::uint8_t> results) const;

  const KeyFilterUse* use_;
  ColumnIds columns_;
  std::optional<Evaluator> values_;
  std::optional<Evaluator> texts_;
  Array<std::uint64_t> words_;       // none if there are too many keys
  std::optional<BitPlaces> places_;  // for a bitmap
  double rows_tested_ = 0;
  double rows_kept_ = 0;
  std::size_t batches_ = 0;
};

}  // namespace rankfold::detail

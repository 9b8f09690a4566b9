// Pairs of rows with equal keys are gathered into batches, and a join's condition is tested on
// those.

#include "rankfold/table/operators/join/match_writer.h"

#include <algorithm>

namespace rankfold::detail {

MatchWriter::MatchWriter(PlanContext& context, const JoinNode& join, JoinType type,
                         const RowLayout& of_left, const RowLayout& of_right,
                         const ColumnIds& outputs, VisitBatch visit)
    : context_(context),
      join_(join),
      type_(type),
      takes_partners_(type != JoinType::semi && type != JoinType::anti),
      keeps_unmatched_(takes_partners_ && type != JoinType::inner),
      of_left_(of_left.ids()),
      of_right_(of_right),
      outputs_(outputs),
      visit_(visit),
      most_rows_(rows_in_batch(outputs.size())) {
  if (join.condition) condition_.emplace(*join.condition);
}

void MatchWriter::probe(const JoinIndex& index, const Batch& left, const Column& keys,
                        bool is_last) {
  constexpr std::size_t ahead = 16;
  std::vector<std::uint64_t> hashes(left.rows);
  const auto fetch = [&](std::size_t row) {
    if (row < left.rows) hashes[row] = index.start(keys.texts()[row]);
    if (row >= ahead && row - ahead < left.rows) index.approach(hashes[row - ahead]);
  };
  for (std::size_t row = 0; row < 2 * ahead; ++row) fetch(row);
  const auto find = [&](std::uint32_t row, auto take) {
    fetch(row + 2 * ahead);
    index.find(keys.texts()[row], hashes[row], take);
  };
  add(left, find, is_last);
}

// Those that meet the condition, and a row on its own if none of its pairs has.
std::vector<std::uint32_t> MatchWriter::pairs_to_keep(const Batch& pairs) {
  std::vector<std::uint32_t> candidates;
  std::ranges::set_difference(all_rows(pairs.rows), unmatched_, std::back_inserter(candidates));
  Batch tested =
      unmatched_.empty() ? pairs : pairs.taken(candidates, join_.condition.value().columns());
  tested.origin = nullptr;  // a fault is that of a pair, and not of its left row
  RowFaults faults;
  std::vector<std::uint32_t> kept =
      candidates.empty() ? candidates : condition_.value().select(tested, faults);
  if (!faults.empty()) context_.reject(tested, faults, kept);
  for (std::uint32_t& pair : kept) note_partner(rows_[pair = candidates[pair]]);
  const auto with_partner = std::ssize(kept);
  std::ranges::copy_if(unmatched_, std::back_inserter(kept),
                       [this](std::uint32_t pair) { return has_partner[rows_[pair]] == 0; });
  std::ranges::inplace_merge(kept, kept.begin() + with_partner);
  return kept;
}

void MatchWriter::flush(const Batch& left) {
  if (rows_.empty()) return;
  context_.engine.comm.poll();
  const std::span<std::string_view> partners = partners_.take();
  for (const std::uint32_t place : unmatched_) partners[place] = {};
  const bool has_repeats = std::ranges::adjacent_find(rows_) != rows_.end();
  Batch pairs = rows_.size() == left.rows && !has_repeats ? left : left.taken(rows_, of_left_);
  of_right_.decode(partners, pairs);
  const auto visit = [&](const Batch& batch) {
    has_repeats ? splitter_.split(batch, outputs_, visit_) : visit_(batch);
  };
  if (!condition_) {
    visit(pairs);
  } else if (const std::vector<std::uint32_t> kept = pairs_to_keep(pairs); takes_partners_) {
    visit_rows(pairs, kept, outputs_, visit);
  }
  rows_.clear();
  unmatched_.clear();
}

void MatchWriter::visit_by_existence(const Batch& left) {
  Batch rows = left;
  if (join_.mark) {
    const auto marks = std::make_shared<Column>(Physical::int64, left.rows);
    std::ranges::copy(has_partner, marks->values<std::int64_t>().begin());
    rows.columns[*join_.mark] = marks;
    return visit_(rows);
  }
  std::vector<std::uint32_t> kept = all_rows(left.rows);
  std::erase_if(kept, [this](std::uint32_t row) {
    return (has_partner[row] != 0) != (type_ == JoinType::semi);
  });
  // In an outer join, these are the rows that have no partner to fill the other columns.
  if (join_.type == JoinType::outer)
    of_right_.decode(std::vector<std::string_view>(left.rows), rows);
  visit_rows(rows, kept, outputs_, visit_);
}

}  // namespace rankfold::detail

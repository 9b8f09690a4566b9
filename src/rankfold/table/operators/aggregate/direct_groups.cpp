#include "rankfold/table/operators/aggregate/direct_groups.h"

#include <algorithm>

namespace rankfold::detail {
namespace {

constexpr std::uint64_t most_places = 1 << 18;

}  // namespace

bool DirectGroups::widen(KeyBounds& range, const Column& key) {
  if (key.dictionary) {
    if (range.dictionary == key.dictionary) return false;
    range = {.dictionary = key.dictionary, .size = key.dictionary->size()};
    return true;
  }
  std::int64_t least = INT64_MAX;
  std::int64_t greatest = INT64_MIN;
  for (const std::int64_t value : key.integers()) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  if (range.size > 0 && !range.dictionary && range.scale == key.scale) {
    const Int128 last = Int128{range.least} + range.size - 1;
    if (least >= range.least && greatest <= last) return false;
    least = std::min(least, range.least);
    greatest = static_cast<std::int64_t>(std::max<Int128>(greatest, last));
  }
  range = {nullptr, least,
           static_cast<std::uint64_t>(std::min<Int128>(Int128{greatest} - least, most_places)) + 1,
           key.scale};
  return true;
}

bool DirectGroups::start_batch(std::span<const ColumnPtr> keys, std::size_t rows) {
  constexpr std::size_t pause = 256;
  const auto may_be_few = [](const ColumnPtr& key) {
    return key->dictionary || key->physical == Physical::int64;
  };
  if (rows == 0 || !std::ranges::all_of(keys, may_be_few)) return false;
  if (batches_to_pass_ > 0) return --batches_to_pass_, false;
  bool has_changed = groups_.empty();
  bool has_grown = false;
  ranges_.resize(keys.size());
  std::uint64_t places = 1;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const bool is_wider = widen(ranges_[i], *keys[i]);
    has_changed |= is_wider;
    has_grown |= is_wider && !keys[i]->dictionary;
    places = std::min(places * (ranges_[i].size + 1), most_places + 1);
  }
  // Keys that rise through the input would have it cleared for every batch.
  growths_ = has_grown ? growths_ + 1 : 0;
  if (places > most_places || growths_ > 16) {
    ranges_.clear();
    growths_ = 0;
    batches_to_pass_ = pause;
    return false;
  }
  if (has_changed) groups_.assign(places, unknown);

  places_.assign(rows, 0);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Column& key = *keys[i];
    const auto size = static_cast<std::uint32_t>(ranges_[i].size);
    const auto add = [&, to = places_.data()](const auto* values, std::int64_t least) {
      if (!key.has_nulls()) {
        for (std::size_t row = 0; row < rows; ++row)
          to[row] = to[row] * (size + 1) + static_cast<std::uint32_t>(values[row] - least);
        return;
      }
      for (std::size_t row = 0; row < rows; ++row)
        to[row] = to[row] * (size + 1) +
                  (key.is_null(row) ? size : static_cast<std::uint32_t>(values[row] - least));
    };
    key.dictionary ? add(key.values<std::uint32_t>().data(), 0)
                   : add(key.integers().data(), ranges_[i].least);
  }
  return true;
}

}  // namespace rankfold::detail

// Builds a join's key filter on all ranks together, and tests a batch against it.

#include "rankfold/table/operators/join/key_filter.h"

#include "rankfold/columns/sort_key.h"
#include "rankfold/engine/bloom_filter.h"

namespace rankfold::detail {
namespace {

constexpr std::uint64_t bloom_bits_for_each_key = 16;
constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;  // for Fibonacci hashing

std::optional<std::int64_t> integer_in(const Decimal& number) {
  const auto whole = number.scale == 0 ? number.digits : number.at_scale(0);
  if (!whole || !Decimal{*whole}.is_short()) return std::nullopt;
  return static_cast<std::int64_t>(*whole);
}

std::optional<std::int64_t> integer_in(std::string_view key) {
  return is_key_of_number(key) ? integer_in(number_of_sort_key(key)) : std::nullopt;
}

// So that unsigned numbers have the order of signed ones.
std::uint64_t with_sign_flipped(std::uint64_t bits) { return bits ^ std::uint64_t{1} << 63U; }

}  // namespace

template <class Visit>
void KeyFilter::for_each_key(LocalPairs& side, Visit visit) const {
  Observer no_observer;
  side.scan(Spool::Reader::keep, no_observer, [&](const EncodedPair& pair) {
    std::string_view key = pair.key;
    if (key == keys_for_null[0] || key == keys_for_null[1]) return;
    for (std::size_t part = 0; part < use_->part; ++part)
      key.remove_prefix(length_of_first_part(key));
    visit(key);
  });
}

KeyFilter::KeyFilter(const KeyFilterUse& use, LocalPairs& side, std::size_t memory)
    : use_(&use), columns_(use.columns()) {
  if (use.values) values_.emplace(*use.values);
  if (use.texts) texts_.emplace(*use.texts);
  Engine& engine = side.engine();
  const Phase phase(engine.report, "index");
  std::array<std::uint64_t, 3> found{0, 0, use.values ? 0U : 1U};
  auto& [greatest, inverse_of_least, has_others] = found;
  if (use.values)
    for_each_key(side, [&found](std::string_view key) {
      const auto integer = integer_in(key);
      const std::uint64_t bits = with_sign_flipped(static_cast<std::uint64_t>(integer.value_or(0)));
      found = {std::max(found[0], bits), std::max(found[1], ~bits), found[2] | (integer ? 0U : 1U)};
    });
  engine.comm.max(found);
  const std::uint64_t count = engine.comm.sum(side.count());
  const std::uint64_t for_bitmap = count == 0 ? 1 : (greatest - ~inverse_of_least) / 64 + 1;
  const std::uint64_t for_bloom = std::max(count * bloom_bits_for_each_key / 64, 2 * kib);
  const std::uint64_t most = memory / sizeof(std::uint64_t);
  const bool is_exact = for_bitmap <= std::min(most, std::max(32 * for_bloom, 128 * kib));
  if (has_others == 0 && (is_exact || 4 * for_bloom <= most)) {
    words_ =
        Array<std::uint64_t>(engine.pool, is_exact ? for_bitmap : std::bit_floor(4 * for_bloom));
    places_ = {with_sign_flipped(~inverse_of_least), 1, 0};
    if (!is_exact) places_ = {0, golden_ratio, std::countl_zero(64 * words_.size() - 1)};
    for_each_key(side, [this, places = *places_](std::string_view key) {
      const std::uint64_t bit = places.of(integer_in(key).value());
      words_[bit / 64] |= std::uint64_t{1} << (bit % 64);
    });
  } else if (for_bloom <= 4 * most) {
    words_ = Array<std::uint64_t>(engine.pool, std::min(for_bloom, most));
    for_each_key(side, [this](std::string_view key) {
      const std::uint64_t hash = PackedKey::spread_of(key.substr(0, length_of_first_part(key)), 0);
      BloomFilter(words_.span()).add(hash);
    });
  }
  engine.comm.bitwise_or(words_.span());
}

bool KeyFilter::takes_next_batch() {
  constexpr std::size_t pause = 32;
  if (words_.size() == 0) return false;
  return !use_->may_pause || share_kept() < 0.8 || batches_++ % pause == 0;
}

void KeyFilter::test_integers(const Column& values, std::span<std::uint8_t> results) const {
  const auto has = [places = places_.value(), words = words_.data(),
                    bits = 64 * words_.size()](std::int64_t value) {
    const std::uint64_t bit = places.of(value);
    const bool is_within = bit < bits;
    return static_cast<std::uint8_t>(words[is_within ? bit / 64 : 0] >> (bit % 64) &
                                     std::uint64_t{is_within});
  };
  if (values.physical == Physical::int64 && values.scale == 0)
    return void(std::ranges::transform(values.integers(), results.begin(), has));
  for (std::size_t row = 0; row < results.size(); ++row) {
    const auto integer = integer_in(values.decimal_at(row));
    results[row] = integer ? has(*integer) : 0;
  }
}

void KeyFilter::test_hashes(const ColumnPtr& values, const ColumnPtr& texts,
                            std::span<std::uint8_t> results) const {
  const KeyColumn column{.values = values, .texts = texts, .floats_as_decimals = true};
  const ColumnPtr keys = sort_keys({&column, 1}, results.size());
  const BloomFilter filter(words_.span());
  std::vector<std::uint64_t> hashes(results.size());
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    hashes[row] = PackedKey::spread_of(keys->texts()[row], 0);
    filter.prefetch(hashes[row]);
  }
  std::ranges::transform(hashes, results.begin(),
                         [filter](std::uint64_t hash) { return filter.may_have(hash); });
}

void KeyFilter::narrow(const Batch& batch, std::vector<std::uint32_t>& rows) {
  const Batch tested = rows.size() == batch.rows ? batch : batch.taken(rows, columns_);
  RowFaults faults;
  const auto evaluate = [&](std::optional<Evaluator>& evaluator) {
    return evaluator ? without_dictionary(evaluator->evaluate(tested, faults)) : nullptr;
  };
  std::vector<std::uint8_t> results(rows.size());
  try {
    places_ ? test_integers(*evaluate(values_), results)
            : test_hashes(evaluate(values_), evaluate(texts_), results);
  } catch (const BatchTooLarge&) {
    std::vector<std::uint32_t> later(rows.begin() + std::ssize(rows) / 2, rows.end());
    rows.resize(rows.size() / 2);
    narrow(batch, rows);
    narrow(batch, later);
    return void(rows.insert(rows.end(), later.begin(), later.end()));
  }
  for (const RowFault& fault : faults) results[fault.row] = 1;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[kept] = rows[i];
    kept += results[i];
  }
  // Recent batches count most.
  rows_tested_ = 0.9 * rows_tested_ + static_cast<double>(rows.size());
  rows_kept_ = 0.9 * rows_kept_ + static_cast<double>(kept);
  rows.resize(kept);
}

}  // namespace rankfold::detail

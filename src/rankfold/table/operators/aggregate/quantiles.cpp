// Exact quantiles: by selection within a rank, and by a sort across the ranks for a large group.

#include "rankfold/table/operators/aggregate/quantiles.h"

#include <algorithm>
#include <cmath>

#include "rankfold/columns/row_codec.h"
#include "rankfold/columns/sort_key.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/engine/sort/sample_sort.h"
#include "rankfold/table/operators/aggregate/decimal_sum.h"

namespace rankfold::detail {
namespace {

// Rounded to a double, unless that would change an integer.
Decimal midpoint_of(const Decimal& a, const Decimal& b) {
  if (compare(a, b) == 0) return a;
  DecimalSum sum;
  sum.add(a);
  sum.add(b);
  const double nearest = sum.divided_by(2);
  const auto exact = sum.exactly();
  const bool is_long = std::abs(nearest) > 0x1p53 && std::abs(nearest) < 1e30 && exact &&
                       count_digits(exact->digits) < most_decimal_digits;
  return is_long ? Decimal{5 * exact->digits, exact->scale + 1} : Decimal::of(nearest);
}

// Times stay exact to the microsecond.
Decimal between(const Decimal& low, const Decimal& high, const Decimal& share, Family family) {
  if (share.digits == 0 || compare(low, high) == 0) return low;
  const double part = share.to_double();
  if (family != Family::time && part == 0.5) return midpoint_of(low, high);
  if (family == Family::number) {
    DecimalSum mixed;
    mixed.add_product(low, {Decimal{1}.floor_at_scale(share.scale) - share.digits, share.scale});
    mixed.add_product(high, share);
    return Decimal::of(low.is_finite() && high.is_finite() ? mixed.divided_by(1)
                                                           : low.to_double() + high.to_double());
  }
  const Int128 start = low.floor_at_scale(6);
  return {start + std::llround(static_cast<double>(high.floor_at_scale(6) - start) * part), 6};
}

std::set<std::uint64_t> indices_for(std::span<const AggregateNode::AggregateCall* const> calls,
                                    std::uint64_t count) {
  std::set<std::uint64_t> indices;
  for (const auto* const call : calls) {
    const QuantilePlace place(*call, count);
    indices.insert({place.index, place.index + (place.share.digits != 0 ? 1 : 0)});
  }
  return indices;
}

template <class Visit>
void for_each_value_in(std::string_view record, Visit visit) {
  const char* at = record.data();
  if (*at != 0) return visit(take_encoded_number(at).exact);
  for (++at; at < record.data() + record.size(); at += sizeof(double))
    visit(Decimal::of(load<double>(at)));
}

using CountsByKey = std::map<std::string, std::uint64_t, std::less<>>;

CountsByKey summed_over_ranks(Comm& comm, const CountsByKey& own, std::uint64_t least) {
  return fold_at_root(comm, own, [least](const std::vector<CountsByKey>& all) {
    CountsByKey sums;
    for (const CountsByKey& some : all) add_counts(sums, some);
    std::erase_if(sums, [least](const auto& entry) { return entry.second < least; });
    return sums;
  });
}

// By 16 samples for each rank: those with twice a rank's share, or with half that do not fit.
CountsByKey find_large_groups(LocalPairs& records, FunctionRef<bool(std::string_view)> has_values) {
  Engine& engine = records.engine();
  const std::uint64_t step = engine.comm.sum(records.bytes()) / engine.comm.ranks() / 16;
  const bool fits = 32 * step < engine.comm.min(engine.pool.share(shares::values_of_groups)) / 3;
  if (engine.comm.ranks() == 1 || step < kib || (fits && engine.comm.ranks() == 2)) return {};
  CountsByKey samples;
  Observer no_observer;
  std::uint64_t passed = step / 2;
  records.scan(Spool::Reader::keep, no_observer, [&](const EncodedPair& record) {
    passed += record.whole.size();
    if (passed >= step && has_values(record.key)) samples[std::string(record.key)] += passed / step;
    passed %= step;
  });
  return summed_over_ranks(engine.comm, samples, fits ? 32 : 8);
}

}  // namespace

QuantilePlace::QuantilePlace(const AggregateNode::AggregateCall& call, std::uint64_t count) {
  const bool is_discrete = call.kind == AggregateNode::AggregateCall::Kind::discrete_quantile;
  const Decimal place{call.fraction.digits * (is_discrete ? count : count - 1),
                      call.fraction.scale};
  const Int128 whole = place.floor_at_scale(0);
  share = {place.digits - Decimal{whole}.floor_at_scale(place.scale), place.scale};
  index =
      static_cast<std::uint64_t>(is_discrete && share.digits == 0 && whole > 0 ? whole - 1 : whole);
  if (is_discrete) share = {};
}

void QuantileFinder::add_doubles(std::string_view doubles) {
  const std::size_t count = held_.size() + doubles.size() / sizeof(double);
  if (count > held_.capacity()) {
    if (3 * count * sizeof(double) > memory_ / 2) start_sorting();
    lease_.resize(std::max(lease_.bytes(), 2 * (held_.size() * sizeof(double) + doubles.size())));
  }
  const std::size_t start = held_.size();
  held_.resize(start + doubles.size() / sizeof(double));
  std::memcpy(&held_[start], doubles.data(), doubles.size());
}

void QuantileFinder::add(const Decimal& number) {
  if (!sorter_) sorter_ = std::make_unique<Sorter>(engine_, std::max(memory_ / 2, 256 * kib));
  key_.clear();
  append_sort_key(key_, number);
  sorter_->add(key_.view(), "");
  ++sorted_;
}

void QuantileFinder::start_sorting() {
  for (const double real : held_) add(Decimal::of(real));
  held_.clear();
}

void QuantileFinder::add_record(std::string_view record) {
  const char* at = record.data();
  if (*at == 0) return add_doubles(record.substr(1));
  if (*at != chosen_tag) return add(take_encoded_number(at).exact);
  count_ = get_varint(++at);
  const std::uint64_t index = get_varint(at);
  chosen_.emplace_back(index, take_encoded_number(at).exact);
}

void QuantileFinder::choose(const std::set<std::uint64_t>& indices) {
  if (sorted_ > 0) {
    start_sorting();
    std::uint64_t index = 0;
    for (EncodedPair record; sorter_->next(record); ++index) {
      if (indices.contains(index)) chosen_.emplace_back(index, number_of_sort_key(record.key));
    }
    return;
  }
  auto rest = held_.begin();
  for (const std::uint64_t index : indices) {
    const auto wanted = held_.begin() + static_cast<std::ptrdiff_t>(index);
    wanted == rest ? std::iter_swap(rest, std::min_element(rest, held_.end()))
                   : std::nth_element(rest, wanted, held_.end());
    chosen_.emplace_back(index, Decimal::of(*wanted));
    rest = wanted + 1;
  }
}

std::vector<Decimal> QuantileFinder::take(
    std::span<const AggregateNode::AggregateCall* const> calls, const Schema& columns) {
  const std::uint64_t count = std::exchange(count_, 0) + sorted_ + held_.size();
  std::vector<Decimal> results;
  if (count == 0) return results;
  if (chosen_.empty()) choose(indices_for(calls, count));
  const auto value_at = [this](std::uint64_t index) {
    return std::ranges::find(chosen_, index, [](const auto& one) { return one.first; })->second;
  };
  for (const auto* const call : calls) {
    const auto [index, share] = QuantilePlace(*call, count);
    results.push_back(between(value_at(index), value_at(index + (share.digits != 0 ? 1 : 0)), share,
                              columns[call->output].type.family()));
  }
  sorted_ = 0;
  held_.clear();
  chosen_.clear();
  return results;
}

QuantileCalls quantile_calls(const AggregateNode& node, const TotalsLayout& layout) {
  QuantileCalls calls(layout.medians + 1);
  for (std::size_t i = 0; i < node.calls.size(); ++i) {
    if (node.calls[i].is_quantile())
      calls[layout.measures[layout.sources[i]].median + 1].push_back(&node.calls[i]);
  }
  return calls;
}

std::unique_ptr<LocalPairs> with_large_groups_reduced(LocalPairs& records,
                                                      const GroupKeyCodec& keys,
                                                      const QuantileCalls& calls) {
  Engine& engine = records.engine();
  CountsByKey large = find_large_groups(
      records, [&](std::string_view key) { return keys.part_in(key) - 1 < calls.size() - 1; });
  if (large.empty()) return nullptr;

  auto others = std::make_unique<LocalPairs>(engine);
  LocalPairs values(engine);
  others->start_own_segment();
  values.start_own_segment();
  std::vector<std::uint64_t> counts(large.size());
  for (std::uint64_t number = 0; auto& entry : large) entry.second = number++;
  Bytes bytes;
  Observer no_observer;
  records.scan(Spool::Reader::drain, no_observer, [&](const EncodedPair& record) {
    const auto group = large.find(record.key);
    if (group == large.end()) return others->add_raw(record.key, record.value);
    for_each_value_in(record.value, [&](const Decimal& value) {
      bytes.clear();
      append_key<std::uint64_t>(bytes, group->second);
      append_sort_key(bytes, value);
      values.add_raw(bytes.view(), "");
      ++counts[group->second];
    });
  });
  engine.comm.sum(counts);

  const auto sorter = sample_sort(values, nothing_together);
  std::uint64_t position = engine.comm.sum_before(sorter->added());
  const std::uint64_t end = position + sorter->added();
  EncodedPair record;
  for (std::uint64_t start = 0; const auto& [key, number] : large) {
    for (const std::uint64_t index : indices_for(calls[keys.part_in(key)], counts[number])) {
      if (start + index < position || start + index >= end) continue;
      for (; position <= start + index; ++position) sorter->next(record);
      const std::size_t before_value = encode_key<std::uint64_t>(bytes, number).size();
      bytes.clear();
      bytes.push_back(QuantileFinder::chosen_tag);
      bytes.append_varint(counts[number]);
      bytes.append_varint(index);
      append_encoded(bytes, number_of_sort_key(record.key.substr(before_value)));
      others->add_raw(key, bytes.view());
    }
    start += counts[number];
  }
  return others;
}

}  // namespace rankfold::detail

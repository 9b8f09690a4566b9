// Operations on datasets that need no types: sorting on demand, concatenation, limits, and the
// sort-merge join. The join splits a hot key's left side over several ranks.

#include "rankfold/engine/pairs.h"

#include <map>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/require.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/engine/sort/sample_sort.h"

namespace rankfold::detail {
namespace {

constexpr char right_side = 0;
constexpr char left_side = 1;
constexpr std::size_t segment_bytes = 4;

void require_one_job(const Pairs& a, const Pairs& b) {
  require(&a.engine() == &b.engine(), "both datasets belong to one job");
}

std::string_view join_key(std::string_view sort_key) {
  return sort_key.substr(0, sort_key.size() - 1 - segment_bytes);
}

bool is_left(std::string_view sort_key) { return sort_key[join_key(sort_key).size()] == left_side; }

// The key to sort by is the key, the side and the segment.
void add_join_side(LocalPairs& both, Pairs& pairs, char side) {
  Bytes order;
  std::uint32_t segment = 0;
  OnSegment observer([&](std::uint32_t number) { segment = number; });
  pairs.own(Order::any).scan(Spool::Reader::keep, observer, [&](const EncodedPair& pair) {
    order.clear();
    pairs.has_text_keys() ? KeyWriter(order).visit(pair.key) : order.append(pair.key);
    order.push_back(side);
    append_big_endian(order, segment, segment_bytes);
    both.add_raw(order.view(), pair.value);
  });
}

}  // namespace

Pairs::Pairs(std::unique_ptr<LocalPairs> own, State state, bool has_text_keys)
    : engine_(own->engine()),
      own_(std::move(own)),
      state_(state),
      has_text_keys_(has_text_keys),
      number_(++engine_->datasets) {
  own_->seal();
}

Pairs::Pairs(Engine& engine, Load load, std::uint64_t count, State state, bool has_text_keys)
    : engine_(engine),
      load_(std::move(load)),
      count_to_load_(engine.comm.is_root() ? count : 0),
      state_(state),
      has_text_keys_(has_text_keys),
      number_(++engine.datasets) {}

LocalPairs& Pairs::own(Order order) {
  engine();  // throws if the job has ended
  on_use();
  if (!own_) own_ = load_();
  if (order == Order::needed && state_ == State::unsorted) {
    own_ = sorted_by_key(*own_);
    state_ = State::by_key;
  }
  return *own_;
}

std::unique_ptr<LocalPairs> concatenated(Pairs& first, Pairs& second) {
  require_one_job(first, second);
  auto out = std::make_unique<LocalPairs>(first.engine());
  std::uint64_t before = 0;
  OnSegment observer(
      [&](std::uint32_t number) { out->start_segment(narrow<std::uint32_t>(before + number)); });
  for (Pairs* part : {&first, &second}) {
    part->own(Order::needed).scan(Spool::Reader::keep, observer, [&](const EncodedPair& pair) {
      out->add_raw(pair.key, pair.value);
    });
    before =
        first.engine().comm.max(out->segments().empty() ? 0 : std::uint64_t{out->segment()} + 1);
  }
  return out;
}

std::unique_ptr<LocalPairs> first_pairs(Pairs& pairs, std::uint64_t count) {
  LocalPairs& own = pairs.own(Order::needed);
  const SegmentPlaces places = place_segments(pairs.engine().comm, own.segment_sizes());
  auto out = std::make_unique<LocalPairs>(pairs.engine());
  std::uint64_t position = 0;
  OnSegment observer([&](std::uint32_t number) {
    position = places.starts[out->segments().size()];
    out->start_segment(number);
  });
  own.scan(Spool::Reader::keep, observer, [&](const EncodedPair& pair) {
    if (position++ < count) out->add_raw(pair.key, pair.value);
  });
  return out;
}

std::string pairs_of_all_ranks(Pairs& pairs, Order order) {
  std::map<std::uint32_t, std::string> segments;
  OnSegment observer([&](std::uint32_t number) { segments[number]; });
  pairs.own(order).scan(Spool::Reader::keep, observer,
                        [&](const EncodedPair& pair) { segments.rbegin()->second += pair.whole; });
  for (auto& of_rank : pairs.engine().comm.all_gather(segments)) segments.merge(of_rank);
  std::string all;
  for (; !segments.empty(); segments.erase(segments.begin())) all += segments.begin()->second;
  return all;
}

// A key's right values sort first and wait in a spool, so either side may exceed memory. A
// frequent key's left values may go to several ranks, each of which then gets all its right ones.
std::unique_ptr<LocalPairs> joined(Pairs& left, Pairs& right, JoinKind kind) {
  require_one_job(left, right);
  Engine& engine = left.engine();
  const Phase phase(engine.report, "join");
  LocalPairs both(engine);
  both.start_own_segment();
  add_join_side(both, right, right_side);
  add_join_side(both, left, left_side);
  const Splitters splitters(both, [](std::string_view key) {
    return Together{join_key(key).size(), is_left(key)};
  });
  const auto sorter = sort_with_copies(both, splitters, [&](std::string_view key) {
    return is_left(key) ? 0 : splitters.count_within(join_key(key));
  });

  auto out = std::make_unique<LocalPairs>(engine);
  out->start_own_segment();
  Spool partners(engine.pool);
  std::string sorted_key;
  std::string key;
  Bytes value;
  using Side = std::optional<std::string_view>;
  const auto add = [&](Side from_left, Side from_right) {
    value.clear();
    if (kind.keeps_right) append_value<bool>(value, from_left.has_value());
    value.append(from_left.value_or(""));
    if (kind.keeps_left) append_value<bool>(value, from_right.has_value());
    value.append(from_right.value_or(""));
    out->add_raw(key, value.view());
  };
  const auto add_with_partners = [&](Side from_left) {
    Spool::Reader reader(partners, Spool::Reader::keep);
    for (EncodedPair partner; reader.next(partner);) add(from_left, partner.value);
  };
  EncodedPair next;
  for (bool more = sorter->next(next); more; partners.clear()) {
    sorted_key = join_key(next.key);
    key = left.has_text_keys() ? KeyReader(sorted_key.data()).text() : sorted_key;
    const auto is_from = [&](char side) {
      return more && next.key.starts_with(sorted_key) && next.key[sorted_key.size()] == side;
    };
    for (; is_from(right_side); more = sorter->next(next)) partners.append(next.whole);
    if (kind.keeps_right && !is_from(left_side) && splitters.count_within(sorted_key) == 0)
      add_with_partners(std::nullopt);
    for (; is_from(left_side); more = sorter->next(next)) {
      if (kind.keeps_left && partners.size() == 0) add(next.value, std::nullopt);
      add_with_partners(next.value);
    }
  }
  return out;
}

}  // namespace rankfold::detail

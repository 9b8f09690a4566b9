// An external merge sort. Runs are sorted as 16-byte entries with a vectorized quicksort, and
// merged through a loser tree. Keys that share a long prefix need further passes over the ties.
//
// | Part of an entry                       | Bytes |
// |----------------------------------------|-------|
// | the next bytes of the key              | 11    |
// | how many there were; 12 if more follow | 1     |
// | a number that breaks ties              | 4     |

#include "rankfold/engine/sort/sorter.h"

#include <algorithm>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/base/require.h"
#include "rankfold/engine/sort/vector_sort.h"

namespace rankfold::detail {
namespace {

// Runs that stay in the cache, and then a merge, beat one large sort.
constexpr std::size_t longest_run = 1 << 19;

// Most comparisons need only the entry, and not its record.
constexpr std::size_t entry_key_bytes = 11;

[[gnu::always_inline]] inline Uint128 make_entry(std::string_view key, std::size_t number) {
  const std::size_t length = std::min(key.size(), entry_key_bytes);
  const TwoWords words = load_short(key.substr(0, length));
  static constexpr auto masks = [] {
    std::array<Uint128, entry_key_bytes + 1> all{};
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = ~(~Uint128{0} >> (8 * i));
    return all;
  }();
  const Uint128 ordered = Uint128{__builtin_bswap64(words[0])} << 64 | __builtin_bswap64(words[1]);
  return (ordered & masks[length]) | std::min(key.size(), entry_key_bytes + 1) << 32 | number;
}

std::uint32_t number_of(Uint128 entry) { return static_cast<std::uint32_t>(entry); }

bool undecided(Uint128 a, Uint128 b) {
  return (a ^ b) >> 32 == 0 && static_cast<std::uint8_t>(a >> 32) > entry_key_bytes;
}

}  // namespace

// A tournament over sorted runs. Each inner node holds the entry that lost there.
class Sorter::Merge {
 public:
  explicit Merge(std::span<const std::unique_ptr<Spool>> runs)
      : heads_(runs.size()), losers_(runs.size()) {
    for (const auto& run : runs)
      readers_.push_back(std::make_unique<Spool::Reader>(*run, Spool::Reader::drain));
    winner_ = play(1);
  }

  bool next(EncodedPair& record) {
    if (started_ && winner_ != exhausted) {
      const std::size_t run = number_of(winner_);
      Uint128 winner = read(run);
      const bool repeats = winner == winner_ && !undecided(winner, winner);  // so it wins again
      for (std::size_t node = (run + heads_.size()) / 2; node > 0 && !repeats; node /= 2) {
        const Uint128 other = losers_[node];
        const bool swap = before(other, winner);
        losers_[node] = swap ? winner : other;
        winner = swap ? other : winner;
      }
      winner_ = winner;
    }
    started_ = true;
    if (winner_ == exhausted) return false;
    record = heads_[number_of(winner_)];
    return true;
  }

 private:
  static constexpr Uint128 exhausted = ~Uint128{0};

  Uint128 read(std::size_t run) {
    EncodedPair& head = heads_[run];
    if (!readers_[run]->next(head)) return exhausted;
    // The processor cannot follow hundreds of runs by itself.
    __builtin_prefetch(head.whole.data() + head.whole.size() + 32);
    __builtin_prefetch(head.whole.data() + head.whole.size() + 96);
    __builtin_prefetch(head.whole.data() + head.whole.size() + 160);
    return make_entry(head.key, run);
  }
  bool before(Uint128 a, Uint128 b) const {
    if (undecided(a, b) && a != exhausted) [[unlikely]] {
      const int order = heads_[number_of(a)].key.compare(heads_[number_of(b)].key);
      if (order != 0) return order < 0;
    }
    return a < b;
  }
  Uint128 play(std::size_t node) {
    if (node >= heads_.size()) return read(node - heads_.size());
    Uint128 winner = play(2 * node);
    losers_[node] = play(2 * node + 1);
    if (before(losers_[node], winner)) std::swap(losers_[node], winner);
    return winner;
  }

  std::vector<std::unique_ptr<Spool::Reader>> readers_;
  std::vector<EncodedPair> heads_;
  std::vector<Uint128> losers_;
  Uint128 winner_;
  bool started_ = false;
};

Sorter::Sorter(Engine& engine, std::size_t memory)
    : engine_(engine), lease_(engine.pool), memory_bytes_(std::min(memory, 2 * gib) / 16 * 16) {}

Sorter::~Sorter() = default;

std::span<Uint128> Sorter::entries() const {
  return {reinterpret_cast<Uint128*>(memory_.data() + memory_.size()) - count_, count_};
}

void Sorter::make_room(std::size_t bytes) {
  const auto needed = [&] { return record_bytes_ + bytes + 16 + (count_ + 1) * sizeof(Uint128); };
  if (count_ > 0 && (needed() > memory_bytes_ || count_ >= longest_run)) write_run();
  if (needed() > memory_bytes_)
    throw Error("a pair of " + show_size(bytes) + " needs a larger --memory to be sorted");
  if (memory_.size() == 0) memory_ = Mapping(memory_bytes_);
  lease_.resize(std::max(
      lease_.bytes(), std::min(needed() + std::min(8 * mib, memory_bytes_ / 16), memory_bytes_)));
}

// `write` puts a record of at most `most` bytes at an address, and returns its end.
template <class Write>
inline void Sorter::add(std::string_view key, std::size_t most, Write write) {
  if (record_bytes_ + most + 16 + (count_ + 1) * sizeof(Uint128) > lease_.bytes() ||
      count_ == longest_run)
    make_room(most);
  const std::size_t start = record_bytes_;
  char* const memory = memory_.data();
  reinterpret_cast<Uint128*>(memory + memory_.size() - ++count_ * sizeof(Uint128))[0] =
      make_entry(key, start);
  ++added_;
  largest_record_ = std::max(largest_record_, most);
  record_bytes_ = static_cast<std::size_t>(write(memory + start) - memory);
}

void Sorter::add(std::string_view key, std::string_view value) {
  require(!reading_, "all sorted pairs have been read");
  value_bytes_ += value.size();
  add(key, 2 * longest_varint + key.size() + value.size(),
      [&](char* to) { return put_pair(to, key, value); });
}

void Sorter::add_all(std::string_view records) {
  require(!reading_, "all sorted pairs have been read");
  for_each_pair(records, [this](const EncodedPair& record) {
    value_bytes_ += record.value.size();
    add(record.key, record.whole.size(), [&](char* to) { return copy_padded(to, record.whole); });
  });
}

// Sorts by the entries, then gives those that are still tied the next bytes of their keys.
void Sorter::sort_entries() {
  const auto key_of = [this](Uint128 entry) {
    return pair_at(memory_.data() + number_of(entry)).key;
  };
  struct SortRange {
    std::span<Uint128> rest;
    std::size_t depth;
  };
  vector_sort(entries());
  std::vector<SortRange> open{{entries(), entry_key_bytes}};
  while (!open.empty()) {
    auto [rest, depth] = open.back();
    open.pop_back();
    while (rest.size() > 1 && !undecided(rest[0], rest[1])) rest = rest.subspan(1);
    if (rest.size() < 2) continue;
    std::size_t length = 2;
    while (length < rest.size() && undecided(rest[0], rest[length])) ++length;
    const std::span<Uint128> tied = rest.first(length);
    if (length < rest.size()) open.push_back({rest.subspan(length), depth});
    constexpr std::size_t ahead = 16;
    for (std::size_t i = 0; i < length; ++i) {
      if (i + ahead < rest.size()) __builtin_prefetch(memory_.data() + number_of(rest[i + ahead]));
      tied[i] = make_entry(key_of(tied[i]).substr(depth), number_of(tied[i]));
    }
    if (length > 1000) engine_.comm.poll();
    if (!std::ranges::is_sorted(tied)) vector_sort(tied);
    open.push_back({tied, depth + entry_key_bytes});
  }
  position_ = 0;
}

bool Sorter::next_in_memory(EncodedPair& record) {
  constexpr std::size_t ahead = 16;
  const std::span<Uint128> sorted = entries();
  if (position_ == count_) {
    count_ = record_bytes_ = 0;
    return false;
  }
  if (position_ + ahead < count_) {
    const char* later = memory_.data() + number_of(sorted[position_ + ahead]);
    __builtin_prefetch(later);
    __builtin_prefetch(later + 63);
  }
  record = pair_at(memory_.data() + number_of(sorted[position_++]));
  return true;
}

void Sorter::write_run() {
  sort_entries();
  Spool& run = *runs_.emplace_back(std::make_unique<Spool>(engine_.pool));
  for (EncodedPair record; next_in_memory(record);) run.append(record.whole);
  run.seal();
  engine_.comm.poll();
}

// One pass, which rewrites no more runs than it must. Only neighbours merge, to keep ties in order.
void Sorter::merge_excess_runs(std::size_t fan_in) {
  std::vector<std::unique_ptr<Spool>> fewer;
  std::span rest(runs_);
  while (rest.size() > 1 && fewer.size() + rest.size() > fan_in) {
    const std::size_t excess = fewer.size() + rest.size() - fan_in;
    const std::size_t merged = std::min({fan_in, excess + 1, rest.size()});
    Spool& run = *fewer.emplace_back(std::make_unique<Spool>(engine_.pool));
    Merge merge(rest.first(merged));
    std::size_t count = 0;
    for (EncodedPair record; merge.next(record); run.append(record.whole)) {
      if (++count % 4096 == 0) engine_.comm.poll();
    }
    run.seal();
    rest = rest.subspan(merged);
  }
  std::ranges::move(rest, std::back_inserter(fewer));
  runs_ = std::move(fewer);
}

void Sorter::start_reading() {
  reading_ = true;
  if (runs_.empty()) return sort_entries();
  if (count_ > 0) write_run();
  memory_ = Mapping();
  lease_.resize(0);
  const std::size_t fan_in =
      std::max<std::size_t>(2, memory_bytes_ / (2 * engine_.pool.block_bytes() + largest_record_));
  while (runs_.size() > fan_in) merge_excess_runs(fan_in);
  merge_ = std::make_unique<Merge>(runs_);
}

bool Sorter::next(EncodedPair& record) {
  if (!reading_) start_reading();
  if (merge_ && ++position_ % 4096 == 0) engine_.comm.poll();
  if (merge_ ? merge_->next(record) : next_in_memory(record)) return true;
  merge_.reset();
  runs_.clear();
  reading_ = false;
  return false;
}

}  // namespace rankfold::detail

// Dictionary encoding of vertex names while the edges are read. Each rank has a dictionary of its
// own, which needs no communication, and build.cpp merges them.

#include "rankfold/graph/load/edge_collector.h"

#include <fmt/format.h>

#include <cmath>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/graph/layout/bits.h"
#include "rankfold/memory/public/array.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

// The keys of the records that checkpoints hold.
constexpr std::string_view start_record = "s";
constexpr std::string_view edges_record = "d";
constexpr std::string_view weights_record = "v";
constexpr std::string_view epoch_record = "e";  // after its edges
constexpr std::string_view use_record = "n";
using EpochSizes = std::pair<std::size_t, std::size_t>;

}  // namespace

EdgeCollector::EdgeCollector(Engine& engine, bool undirected)
    : engine_(engine), undirected_(undirected), uses_(engine) {
  table_.emplace(engine.pool, 0, 8 * batch_size);
  epochs_.emplace_back(engine.pool);
  uses_.start_own_segment();
}

inline void EdgeCollector::push(std::string_view name, Role role) {
  roles_[batch_.push(name, [this] { number_batch(); })] = role;
}

void EdgeCollector::add_edge(std::string_view from, std::string_view to) {
  if (batch_.size() + 2 > batch_size || unchecked_) make_room();
  push(from, Role::source);
  push(to, Role::target);
}

void EdgeCollector::add_weight(double weight) { epochs_.back().weights.append(bytes_of(&weight)); }

void EdgeCollector::add_vertex(std::string_view name) {
  if (batch_.size() + 2 > batch_size || unchecked_) make_room();
  push(name, Role::alone);
}

bool EdgeCollector::add_numbered_edges(std::span<const std::uint32_t> names) {
  std::uint32_t bits = 0;
  for (const std::uint32_t name : names) bits |= name;
  if (bits >= edges_by_value_.size()) return false;  // which is a power of two
  make_room();
  note_values(names, [this](std::size_t i) { return undirected_ || i % 2 == 1; });
  std::array<std::uint32_t, batch_size> numbers;
  for (std::size_t count = 0; !names.empty(); names = names.subspan(count)) {
    count = std::min(names.size(), numbers.size());
    for (std::size_t i = 0; i < count; ++i) numbers[i] = first_value_number + names[i];
    epochs_.back().edges.append(bytes_of(numbers.data(), count));
  }
  return true;
}

void EdgeCollector::note_values(std::span<const std::uint32_t> values,
                                FunctionRef<bool(std::size_t)> is_counted) {
  std::uint64_t* const used = used_values_.data();
  for (const std::uint32_t value : values) {
    if (has_bit(used, value)) [[likely]]
      continue;
    set_bit(used, value);
    ++names_by_value_;
  }
  // The counts only balance the ranks, and each costs a cache miss, so a sample will do. An odd
  // step meets sources and targets alike.
  const std::uint64_t so_far = epochs_.back().edges.size();
  const auto step = static_cast<std::uint32_t>(std::min<std::uint64_t>(4 * so_far / mib, 126) | 1);
  for (std::size_t i = scale_hash(hash_bytes(bytes_of(&so_far)), step); i < values.size();
       i += step)
    edges_by_value_[values[i]] += is_counted(i) ? step : 0;
}

void EdgeCollector::number_batch() {
  const std::size_t count = batch_.size();
  std::array<std::uint32_t, batch_size> values;
  std::uint32_t largest = 0;
  const std::size_t last_value = std::max<std::size_t>(edges_by_value_.size(), 1) - 1;
  for (std::size_t i = 0; i < count; ++i) {
    largest = std::max(largest, values[i] = batch_[i].as_number());
    __builtin_prefetch(used_values_.data() + (values[i] & last_value) / 64);
  }
  if (largest != UINT32_MAX) largest_value_ = std::max(largest_value_, largest);

  std::array<std::uint32_t, batch_size> numbers;
  std::size_t kept = 0;
  const Role least_counted = undirected_ ? Role::source : Role::target;
  const auto keep = [&](std::size_t i, std::uint32_t number) {
    numbers[kept] = number;
    kept += roles_[i] != Role::alone ? 1U : 0U;
  };
  if (largest < edges_by_value_.size()) {
    batch_.pass_on(
        [&](std::size_t i, const PackedKey&) { keep(i, first_value_number + values[i]); });
    note_values({values.data(), count}, [&](std::size_t i) { return roles_[i] >= least_counted; });
  } else {
    batch_.look_up(*table_, [&](std::size_t i, const PackedKey& key, auto& slot) {
      if (slot.key.empty()) [[unlikely]]
        table_->fill(slot, key, {static_cast<std::uint32_t>(table_->size()), 0});
      slot.value.edges += roles_[i] >= least_counted ? 1U : 0U;
      keep(i, slot.value.number);
    });
  }
  epochs_.back().edges.append(bytes_of(numbers.data(), kept));
  unchecked_ = true;
}

void EdgeCollector::widen_values() {
  const std::size_t values = std::bit_ceil(std::size_t{largest_value_} + 1);
  if (values <= edges_by_value_.size() || values > 32 * (table_->size() + names_by_value_) ||
      8 * values > engine_.pool.share(shares::vertex_numbers))
    return;
  const auto widen = [&]<class T>(Array<T>& array, std::size_t size) {
    Array<T> wider(engine_.pool, size);
    std::ranges::copy(array, wider.begin());
    array = std::move(wider);
  };
  widen(used_values_, (values + 63) / 64);
  widen(edges_by_value_, values);
}

// Only before an edge, since its names and its weight must be in the same epoch.
void EdgeCollector::make_room() {
  number_batch();
  unchecked_ = false;
  widen_values();
  const std::size_t limit = engine_.pool.share(shares::vertex_names);
  const bool crowded = !table_->has_room_for(2 * batch_size);
  const bool counts_could_overflow =
      epochs_.back().edges.size() >= 4 * gib || table_->size() >= gib;
  if (table_->bytes() + (crowded ? 2 * table_->slot_bytes() : 0) > limit || counts_could_overflow) {
    start_epoch();
  } else if (crowded) {
    table_->grow();
  }
}

std::size_t EdgeCollector::start_epoch() {
  number_batch();
  end_epoch();
  table_->clear();
  epochs_.emplace_back(engine_.pool);
  return epochs_.size() - 1;
}

void EdgeCollector::add_use(std::string_view name, std::size_t epoch, std::uint32_t number,
                            std::uint64_t edges) {
  uses_.add<NameUse>(name, NameUse{static_cast<std::uint32_t>(engine_.comm.rank()),
                                   narrow<std::uint32_t>(epoch), number, edges});
  const std::uint64_t hash = hash_bytes(name);
  std::uint64_t& highest = highest_hashes_[hash % highest_hashes_.size()];
  highest = std::max(highest, hash);
}

// The more names fall into a bucket, the nearer to the top lies its highest hash.
std::uint64_t EdgeCollector::estimate_names() const {
  std::vector<std::uint64_t> highest = highest_hashes_;
  engine_.comm.max(highest);
  double gaps = 0;
  for (const std::uint64_t hash : highest) gaps += std::ldexp(static_cast<double>(~hash), -64);
  const auto used = static_cast<double>(std::ssize(highest) - std::ranges::count(highest, 0));
  return static_cast<std::uint64_t>(static_cast<double>(highest.size()) * used / gaps);
}

std::uint64_t EdgeCollector::edges() const {
  std::uint64_t count = 0;
  for (const Epoch& epoch : epochs_) count += epoch.edges.size() / 8;
  return undirected_ ? 2 * count : count;
}

void EdgeCollector::end_epoch() {
  const std::size_t epoch = epochs_.size() - 1;
  table_->for_each([&](const auto& slot) {
    add_use(slot.key.view(), epoch, slot.value.number, slot.value.edges);
  });
  for (std::uint32_t first = 0; first < edges_by_value_.size(); first += 64) {
    for (std::uint64_t& bits = used_values_[first / 64]; bits != 0; bits &= bits - 1) {
      const std::uint32_t value = first + static_cast<std::uint32_t>(std::countr_zero(bits));
      add_use(fmt::format_int(value).c_str(), epoch, first_value_number + value,
              edges_by_value_[value]);
      edges_by_value_[value] = 0;
    }
  }
  names_by_value_ = 0;
  epochs_.back().table_names = table_->size();
  epochs_.back().values = edges_by_value_.size();
  epochs_.back().edges.seal();
  epochs_.back().weights.seal();
}

void EdgeCollector::move_to(LocalPairs& saved) {
  number_batch();
  end_epoch();
  table_->clear();
  saved.add_raw(start_record, "");
  for (Epoch& epoch : epochs_) {
    for (Spool::Reader reader(epoch.edges, Spool::Reader::drain); !reader.done();)
      saved.add_raw(edges_record, reader.take_some());
    for (Spool::Reader reader(epoch.weights, Spool::Reader::drain); !reader.done();)
      saved.add_raw(weights_record, reader.take_some());
    saved.add<EpochSizes>(epoch_record, EpochSizes(epoch.table_names, epoch.values));
  }
  Observer no_observer;
  uses_.scan(Spool::Reader::drain, no_observer,
             [&](const EncodedPair& use) { saved.add_raw(use_record, use.whole); });
  uses_.clear();
  uses_.start_own_segment();
  epochs_.clear();
  epochs_.emplace_back(engine_.pool);
}

void EdgeCollector::take_back(const EncodedPair& record) {
  Epoch& open = epochs_.back();
  if (record.key == start_record) {
    first_taken_back_ = epochs_.size() - 1;
  } else if (record.key == edges_record) {
    open.edges.append(record.value);
  } else if (record.key == weights_record) {
    open.weights.append(record.value);
  } else if (record.key == epoch_record) {
    std::tie(open.table_names, open.values) = decode_value<EpochSizes>(record.value);
    open.edges.seal();
    open.weights.seal();
    epochs_.emplace_back(engine_.pool);
  } else {
    const EncodedPair named = pair_at(record.value.data());
    const auto use = decode_value<NameUse>(named.value);
    add_use(named.key, first_taken_back_ + use.epoch, use.number, use.edges);
  }
}

void EdgeCollector::finish() {
  number_batch();
  end_epoch();
  table_.reset();
  used_values_ = {};
  edges_by_value_ = {};
}

}  // namespace rankfold::detail

#include "rankfold/graph/edge_collector.h"

namespace rankfold {

EdgeCollector::EdgeCollector(Engine& engine, bool undirected) : engine_(engine), undirected_(undirected), uses_(engine) {
  table_.emplace(engine.pool, 0, 8 * batch_size);
  epochs_.emplace_back(engine.pool);
  uses_.start_own_segment();
}

inline void EdgeCollector::push(std::string_view name, Role role) {
  roles_[batch_.push(name, [this] { number_batch(); })] = role;
}

void EdgeCollector::add_edge(std::string_view from, std::string_view to) {
  push(from, Role::source);
  push(to, Role::target);
  if (batch_.size() + 2 > batch_size || unchecked_) make_room();
}

void EdgeCollector::add_vertex(std::string_view name) {
  push(name, Role::alone);
  if (batch_.size() + 2 > batch_size || unchecked_) make_room();
}

void EdgeCollector::number_batch() {
  const std::size_t count = batch_.size();
  std::array<std::uint32_t, batch_size> values;
  std::uint32_t largest = 0;
  for (std::size_t i = 0; i < count; ++i) largest = std::max(largest, values[i] = batch_[i].as_number());
  if (largest != UINT32_MAX) largest_value_ = std::max(largest_value_, largest);

  std::array<std::uint32_t, batch_size> numbers;
  std::size_t kept = 0;
  std::uint32_t names = names_;
  const Role least_counted = undirected_ ? Role::source : Role::target;
  const auto use = [&](std::size_t i, Name& name) {
    name.edges += roles_[i] >= least_counted ? 1U : 0U;
    numbers[kept] = name.number - 1;
    kept += roles_[i] != Role::alone ? 1U : 0U;
  };
  if (largest < by_value_.size()) {
    Name* const entries = by_value_.data();
    for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(entries + values[i]);
    batch_.pass_on([&](std::size_t i, const PackedKey&) {
      if (entries[values[i]].number == 0) [[unlikely]] entries[values[i]].number = ++names;
      use(i, entries[values[i]]);
    });
  } else {
    batch_.look_up(*table_, [&](std::size_t i, const PackedKey& key, auto& slot) {
      if (slot.key.empty()) [[unlikely]] table_->fill(slot, key, {++names, 0});
      use(i, slot.value);
    });
  }
  names_ = names;
  epochs_.back().edges.append(bytes_of(numbers.data(), kept));
  unchecked_ = true;
}

// Only between edges, since both names of one must be in the same epoch.
void EdgeCollector::make_room() {
  number_batch();
  unchecked_ = false;
  const std::size_t values = std::bit_ceil(std::size_t{largest_value_} + 1);
  if (values > by_value_.size() && values <= std::size_t{32} * names_ && values * sizeof(Name) <= engine_.pool.capacity() / 8) {
    Array<Name> larger(engine_.pool, values);
    std::ranges::copy(by_value_, larger.begin());
    by_value_ = std::move(larger);
  }
  const std::size_t limit = engine_.pool.capacity() / 8 * 3;
  const bool crowded = !table_->has_room_for(2 * batch_size);
  const bool counts_could_overflow = epochs_.back().edges.size() >= 8 * gib;
  if (table_->bytes() + (crowded ? 2 * table_->slot_bytes() : 0) > limit || counts_could_overflow) {
    end_epoch();
    table_->clear();
    epochs_.emplace_back(engine_.pool);
  } else if (crowded) {
    table_->grow();
  }
}

void EdgeCollector::end_epoch() {
  const auto rank = static_cast<std::uint32_t>(engine_.comm.rank());
  const auto epoch = narrow<std::uint32_t>(epochs_.size() - 1);
  table_->for_each([&](const auto& slot) {
    uses_.add<NameUse>(slot.key.view(), NameUse{rank, epoch, slot.value.number - 1, slot.value.edges});
  });
  for (std::size_t value = 0; value < by_value_.size(); ++value) {
    const Name name = std::exchange(by_value_[value], {});
    if (name.number > 0) uses_.add<NameUse>(std::to_string(value), NameUse{rank, epoch, name.number - 1, name.edges});
  }
  epochs_.back().names = std::exchange(names_, 0);
  epochs_.back().edges.seal();
}

void EdgeCollector::finish() {
  number_batch();
  end_epoch();
  table_.reset();
  by_value_ = {};
}

}  // namespace rankfold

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
  std::array<std::uint32_t, batch_size> numbers;
  std::size_t count = 0;
  const Role uncounted = undirected_ ? Role::alone : Role::source;
  batch_.look_up(*table_, [&](std::size_t i, const PackedKey& key, auto& slot) {
    if (slot.key.empty()) [[unlikely]] table_->fill(slot, key, {static_cast<std::uint32_t>(table_->size()), 0});
    slot.value.edges += roles_[i] != uncounted && roles_[i] != Role::alone ? 1U : 0U;
    numbers[count] = slot.value.number;
    count += roles_[i] != Role::alone ? 1U : 0U;
  });
  epochs_.back().edges.append(bytes_of(numbers.data(), count));
  unchecked_ = true;
}

// Only between edges, since both names of one must be in the same epoch.
void EdgeCollector::make_room() {
  number_batch();
  unchecked_ = false;
  const std::size_t limit = engine_.pool.capacity() / 2;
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
    uses_.add<NameUse>(slot.key.view(), NameUse{rank, epoch, slot.value.number, slot.value.edges});
  });
  epochs_.back().names = table_->size();
  epochs_.back().edges.seal();
}

void EdgeCollector::finish() {
  number_batch();
  end_epoch();
  table_.reset();
}

}  // namespace rankfold

// Keeps groups and their totals equal on all ranks that see them. A commit is three exchanges: the
// moves go to ghosts and to the groups' owners, ranks subscribe to groups that are new to them, and
// the owners publish the totals that have changed.

#include "rankfold/graph/public/partition.h"

#include "rankfold/base/public/integers.h"
#include "rankfold/encoding/packed_key.h"
#include "rankfold/text/word_hash.h"

namespace rankfold {

using namespace detail;

namespace {

template <class T>
void lengthen(Array<T>& array, std::size_t size, const LocalGraph& graph) {
  Array<T> longer = graph.array<T>(size);
  std::ranges::copy(array, longer.begin());
  array = std::move(longer);
}

}  // namespace

Partition::Partition(LocalGraph& graph, const Array<std::uint64_t>& sizes,
                     const Array<VertexId>& labels)
    : graph_(graph),
      sizes_(sizes),
      own_(graph.size()),
      first_(graph.vertices_.first()),
      groups_(graph.array<Group>()),
      sums_(graph.engine_.pool),
      moves_(graph.array<VertexMove>(own_)),
      last_subscription_(graph.array<std::uint32_t>(own_)),
      changed_(graph.engine_.pool, own_) {
  require(graph.is_symmetric() && graph.ids_of_copy_.size() == 0,
          "the graph has no direction, and is no copy");
  const bool are_alone = graph.max(labels.size()) == 0;
  require(sizes.size() >= own_ && (are_alone || labels.size() >= own_),
          "the arrays have a value for each vertex");
  grow();
  const auto label_at = [&](std::size_t place) {
    return are_alone ? graph.id_of(place) : labels[place];
  };
  for (std::size_t place = 0; place < (are_alone ? graph.places() : own_); ++place) {
    require(label_at(place) < graph.total_vertices(), "a label is a vertex's id");
    groups_[place] = group_with(label_at(place));
  }
  if (!are_alone)
    graph.share_some(own_, std::identity{}, label_at, [&](std::size_t place, VertexId label) {
      groups_[place] = group_with(label);
    });
  for (std::size_t v = 0; v < own_; ++v) totals_[groups_[v]] += sizes[v];
  graph.send<std::uint64_t>(
      [&](const auto& post) {
        for (auto group = static_cast<Group>(own_); group < group_count(); ++group) {
          if (total_of(group) > 0) post(label_of(group), total_of(group));
        }
      },
      [&](std::size_t group, std::uint64_t amount) { totals_[group] += amount; });
  subscribe_and_publish();
}

// Room for more groups of other ranks.
void Partition::grow() {
  const std::size_t most = std::max(graph_.places() - own_ + 64, others_ + others_ / 2);
  narrow<std::int32_t>(own_ + most);
  lengthen(totals_, own_ + most, graph_);
  lengthen(labels_, most, graph_);
  by_label_ = {};
  by_label_ = graph_.array<Group>(2 * most);
  const std::size_t known = std::exchange(others_, 0);
  for (std::size_t other = 0; other < known; ++other) group_with(labels_[other]);
}

Partition::Group Partition::group_with(VertexId label) {
  if (label - first_ < own_) return static_cast<Group>(label - first_);
  // Labels that are near each other stay so, for the cache's sake.
  std::size_t slot =
      (scale_hash(scrambled(label / 8), by_label_.size()) + label % 8) % by_label_.size();
  for (; by_label_[slot] != 0; slot = slot + 1 == by_label_.size() ? 0 : slot + 1) {
    if (labels_[by_label_[slot] - 1] == label)
      return static_cast<Group>(own_ + by_label_[slot] - 1);
  }
  if (others_ == labels_.size()) {
    grow();
    return group_with(label);
  }
  labels_[others_] = label;
  by_label_[slot] = static_cast<Group>(++others_);
  return static_cast<Group>(own_ + others_ - 1);
}

void Partition::add_to_total(Group own_group, std::uint64_t amount) {
  totals_[own_group] += amount;
  if (last_subscription_[own_group] != 0) changed_.add(own_group);
}

void Partition::commit() {
  constexpr std::uint32_t of_ghost = 1U << 31U;
  const Ownership& owners = graph_.vertices_;
  const auto produce = [&](const auto& post) {
    const auto add = [&](Group group, std::uint64_t amount) {
      if (group < own_) return add_to_total(group, amount);
      const std::size_t owner = owners.owner_of(label_of(group));
      post(owner, static_cast<std::uint32_t>(label_of(group) - owners.first_of(owner)), amount);
    };
    for (const auto [vertex, to] : moves_.span().first(std::exchange(move_count_, 0))) {
      add(std::exchange(groups_[vertex], to), 0 - sizes_[vertex]);
      add(to, sizes_[vertex]);
      for (const auto [place, rank] : graph_.mirrors_.of(vertex))
        post(rank, of_ghost | place, label_of(to));
    }
  };
  if (graph_.is_whole()) return produce([](std::size_t, std::uint32_t, std::uint64_t) {});
  graph_.messenger_->exchange<std::uint64_t>(produce,
                                             [&](std::uint32_t place, std::uint64_t value) {
                                               if (place < of_ghost)
                                                 return add_to_total(place, value);
                                               groups_[own_ + place - of_ghost] = group_with(value);
                                             });
  subscribe_and_publish();
}

void Partition::subscribe_and_publish() {
  if (graph_.is_whole()) return;
  const auto rank = static_cast<std::uint32_t>(graph_.engine_.comm.rank());
  using Subscriber = std::array<std::uint32_t, 2>;
  graph_.send<Subscriber>(
      [&](const auto& post) {
        for (; subscribed_ < others_; ++subscribed_)
          post(labels_[subscribed_], Subscriber{rank, static_cast<Group>(own_ + subscribed_)});
      },
      [&](std::size_t group, Subscriber subscriber) {
        if (subscription_count_ == subscriptions_.size())
          lengthen(subscriptions_,
                   narrow<std::uint32_t>(subscriptions_.size() * 3 / 2 + labels_.size()), graph_);
        subscriptions_[subscription_count_] = {last_subscription_[group], subscriber[0],
                                               subscriber[1]};
        last_subscription_[group] = ++subscription_count_;
        changed_.add(static_cast<Group>(group));
      });
  publish(
      changed_.members(), [this](Group group) { return total_of(group); },
      [this](Group group, std::uint64_t total) { totals_[group] = total; });
  changed_.clear();
}

void Partition::publish(std::span<const Group> own_groups,
                        FunctionRef<std::uint64_t(Group)> value_of,
                        FunctionRef<void(Group, std::uint64_t)> receive) {
  const auto produce = [&](const auto& post) {
    for (const Group group : own_groups) {
      for (std::uint32_t next = last_subscription_[group]; next != 0;
           next = subscriptions_[next - 1].next)
        post(subscriptions_[next - 1].rank, subscriptions_[next - 1].group, value_of(group));
    }
  };
  if (!graph_.is_whole()) graph_.messenger_->exchange<std::uint64_t>(produce, receive);
}

}  // namespace rankfold

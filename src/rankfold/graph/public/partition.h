#pragma once

#include "rankfold/graph/public/local_graph.h"
#include "rankfold/graph/run/vertex_set.h"
#include "rankfold/graph/run/weight_sums.h"

namespace rankfold {

// Puts the vertices of a graph without direction into groups, each with a total of their sizes.
//
// A group's label is some vertex's id, and that vertex's rank keeps its total. The other ranks that
// see the group subscribe to it. A Group is a number on one rank alone: the place of the label, if
// the rank owns that.
class Partition : Immovable {
 public:
  using Group = std::uint32_t;

  // Collective. Both arrays have a value for each of this rank's vertices, and the graph and the
  // sizes must outlive it. Without labels, each vertex is alone.
  Partition(LocalGraph& graph, const Array<std::uint64_t>& sizes,
            const Array<VertexId>& labels = {});

  Group group_of(std::size_t place) const { return groups_[place]; }
  std::uint64_t total_of(Group group) const { return totals_[group]; }
  VertexId label_of(Group group) const {
    return group < own_ ? first_ + group : labels_[group - own_];
  }

  // Calls `visit(group, weight)`, in no fixed order, for each group that the vertex has edges to.
  // Only the neighbours count whose places `admits` takes, and edges without weight do not.
  template <class Admits, class Visit>
  void for_each_group_near(std::size_t vertex, Admits admits, Visit visit) {
    const auto produce = [&](auto add) {
      for_each_edge(vertex, [&](std::uint32_t place, Group group, std::uint64_t weight) {
        add(group, admits(place) ? weight : 0);
      });
    };
    sums_.sum(graph_.in(vertex).size(), group_count(), produce, visit);
  }
  // For a loop that is at `vertices[at]`: asks the cache for what the next few will need, which
  // includes their neighbours' values in `more`.
  template <class... T>
  [[gnu::always_inline]] void prefetch(std::span<const std::uint32_t> vertices, std::size_t at,
                                       const Array<T>&... more) const {
    if (at + 12 >= vertices.size()) return;
    const detail::EdgeLists& lists = graph_.in_;
    __builtin_prefetch(&lists.starts[vertices[at + 12]]);
    const std::uint64_t start = lists.starts[vertices[at + 8]];
    __builtin_prefetch(&lists.places[start]);
    __builtin_prefetch(&lists.places[start + 15]);
    if (lists.weights.size() > 0) {
      for (const std::uint64_t edge : {start, start + 8, start + 15})
        __builtin_prefetch(lists.weights.data() + edge);
    }
    __builtin_prefetch(&groups_[vertices[at + 8]]);
    __builtin_prefetch(&sizes_[vertices[at + 8]]);
    __builtin_prefetch(&totals_[vertices[at + 8]]);
    __builtin_prefetch(&totals_[groups_[vertices[at + 3]]]);
    const LocalGraph::Places soon = lists.of(vertices[at + 3]);
    for (const std::uint32_t place : soon.first(std::min(soon.size(), edges_ahead))) {
      __builtin_prefetch(&groups_[place]);
      (__builtin_prefetch(&more[place]), ...);
    }
  }

  // At most once for a vertex between two commits. Nothing shows it before the next.
  void move(std::size_t vertex, Group group) {
    moves_[move_count_++] = {static_cast<std::uint32_t>(vertex), group};
  }
  void commit();  // collective

  // A graph with a vertex for each group, in the order of their labels. Its edges and self-loops
  // have the sums of the weights.
  struct Contraction {
    std::unique_ptr<LocalGraph> graph;
    Array<VertexId> ids;  // in that, of each of this rank's vertices
  };
  // Collective. It calls `release` once it is done with the old graph, which may then be freed. The
  // partition is of no further use.
  Contraction contract(FunctionRef<void()> release);

 private:
  struct Subscription {
    std::uint32_t next;  // of the same group, from 1
    std::uint32_t rank;
    Group group;  // on that rank
  };
  struct VertexMove {
    std::uint32_t vertex;
    Group to;
  };

  static constexpr std::size_t edges_ahead = 48;

  // Calls `visit(place, group, weight)`. It prefetches from where prefetch() has left off.
  template <class Visit>
  void for_each_edge(std::size_t vertex, Visit visit) const {
    const Group* const groups = groups_.data();
    const LocalGraph::Places all = graph_.in(vertex);
    graph_.for_each_neighbour(
        vertex, [&, ahead = edges_ahead](std::uint32_t place, std::uint64_t weight) mutable {
          if (ahead < all.size()) __builtin_prefetch(&groups[all[ahead++]]);
          visit(place, groups[place], weight);
        });
  }

  std::size_t group_count() const { return own_ + others_; }
  Group group_with(VertexId label);
  void grow();
  void add_to_total(Group own_group, std::uint64_t amount);
  void subscribe_and_publish();
  void publish(std::span<const Group> own_groups, FunctionRef<std::uint64_t(Group)> value_of,
               FunctionRef<void(Group, std::uint64_t)> receive);

  struct GroupMembers;
  GroupMembers list_members() const;
  detail::Ownership number_groups(const GroupMembers& members, const Array<VertexId>& ids);
  void send_edges(const GroupMembers& members, const Array<VertexId>& ids,
                  const detail::Ownership& owners, detail::Spool& arrived);
  static void build_lists(LocalGraph& graph, detail::Spool& arrived);

  LocalGraph& graph_;
  const Array<std::uint64_t>& sizes_;
  std::size_t own_;
  VertexId first_;
  Array<Group> groups_;          // by place
  Array<std::uint64_t> totals_;  // by group
  detail::WeightSums sums_;
  Array<VertexMove> moves_;
  std::size_t move_count_ = 0;

  // The groups whose labels other ranks own.
  std::size_t others_ = 0;
  std::size_t subscribed_ = 0;
  Array<VertexId> labels_;
  Array<Group> by_label_;  // a hash table of their numbers, from 1

  Array<std::uint32_t> last_subscription_;  // of each own group, from 1
  Array<Subscription> subscriptions_;
  std::uint32_t subscription_count_ = 0;
  detail::VertexSet changed_;
};

}  // namespace rankfold

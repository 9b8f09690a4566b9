#pragma once

#include <memory>

#include "rankfold/graph/layout/edge_lists.h"
#include "rankfold/graph/layout/mirrors.h"
#include "rankfold/graph/public/pointers.h"
#include "rankfold/graph/public/worklist.h"
#include "rankfold/graph/run/messenger.h"

namespace rankfold {

// A rank's vertices with their lists of neighbours, for a program that writes its own loops.
//
// A list names each neighbour by its place. The rank's own vertices have the places below size().
// The others are ghosts, which stand for the neighbours that other ranks own. Lists have no
// self-loops, and are in order of id unless the graph is a contraction.
class LocalGraph : Immovable {
 public:
  using Places = std::span<const std::uint32_t>;

  // Collective.
  LocalGraph(detail::Engine& engine, const detail::Adjacency& adjacency,
             const detail::GraphNeeds& needs);

  std::size_t size() const { return vertices_.count(); }
  std::size_t places() const { return size() + ghosts_.size(); }
  std::uint64_t total_vertices() const { return vertices_.total(); }
  std::uint64_t total_edges() const { return total_edges_; }  // in all in() lists
  bool is_whole() const { return !messenger_; }               // this rank has all of it
  bool is_symmetric() const { return out_ == &in_; }

  VertexId first_id() const { return vertices_.first(); }  // the others follow, unless it is a copy
  VertexId id_of(std::size_t place) const {
    if (ids_of_copy_.size() > 0) return ids_of_copy_[place];
    return place < size() ? vertices_.first() + place : ghosts_[place - size()];
  }

  Places in(std::size_t vertex) const { return in_.of(vertex); }
  Places out(std::size_t vertex) const { return out_->of(vertex); }
  // Without direction: calls `visit(place, weight)` for each neighbour. Weights are integers in
  // proportion to the input's, so that their sums are exact.
  template <class Visit>
  void for_each_neighbour(std::size_t vertex, Visit&& visit) const {
    const std::uint32_t* const places = in_.places.data();
    const std::uint64_t* const weights = in_.weights.data();
    const std::uint64_t end = in_.starts[vertex + 1];
    if (weights == nullptr) {
      for (std::uint64_t edge = in_.starts[vertex]; edge < end; ++edge)
        visit(places[edge], std::uint64_t{1});
    } else {
      for (std::uint64_t edge = in_.starts[vertex]; edge < end; ++edge)
        visit(places[edge], weights[edge]);
    }
  }
  std::uint64_t loop_weight(std::size_t vertex) const { return loops_[vertex]; }  // for both ends

  // Zeros within the budget, one for each place unless another size is given.
  template <class T>
  Array<T> array() const {
    return array<T>(places());
  }
  template <class T>
  Array<T> array(std::size_t size) const {
    return {engine_.pool, size};
  }
  Worklist worklist(Worklist::Kind kind = Worklist::Kind::first_in_first_out) const {
    return {engine_.pool, size(), places(), kind};
  }

  // Everything below is collective, unless the graph is a copy.

  std::uint64_t sum(std::uint64_t own) const { return is_whole() ? own : engine_.comm.sum(own); }
  std::uint64_t min(std::uint64_t own) const { return is_whole() ? own : engine_.comm.min(own); }
  std::uint64_t max(std::uint64_t own) const { return is_whole() ? own : engine_.comm.max(own); }
  Pointers point_at(const Array<VertexId>& ids) const { return {engine_, vertices_, ids}; }

  // `produce(post)` calls `post(id, value)` for any vertices. Each call ends in `receive(v, value)`
  // on the rank that owns the vertex, in any order, and perhaps before `produce` has returned.
  template <detail::PlainState T, class Produce, class Receive>
  void send(Produce produce, Receive receive) {
    detail::require(ids_of_copy_.size() == 0, "a copy sends nothing");
    if (is_whole()) return produce([&](VertexId id, const T& value) { receive(id, value); });
    const auto address = [&](const auto& post) {
      produce([&, first = vertices_.first(), own = size()](VertexId id, const T& value) {
        if (id - first < own) return void(receive(id - first, value));
        const std::size_t owner = vertices_.owner_of(id);
        post(owner, static_cast<std::uint32_t>(id - vertices_.first_of(owner)), value);
      });
    };
    messenger_->exchange<T>(address, receive);
  }

  // For each of these vertices, `receive(place, value_of(v))` is called wherever it is a ghost.
  template <class ValueOf, class Receive>
  void share(Places vertices, ValueOf value_of, Receive receive) {
    share_some(
        vertices.size(), [&](std::size_t i) { return vertices[i]; }, value_of, receive);
  }
  // Gives each ghost its owner's value.
  template <detail::PlainState T>
  void share(const Array<T>& values) {
    detail::require(values.size() == places(), "the array has a value for each place");
    share_some(
        size(), std::identity{}, [&](std::size_t vertex) { return values[vertex]; },
        [&](std::size_t place, const T& value) { values[place] = value; });
  }

  // Calls `visit(v)` for each vertex in the list, and it may add any places. For a ghost that was
  // added, its owner gets `receive(v, message_of(place))`, and may add v. So each rank goes as far
  // as it can alone, and the order depends on the ranks.
  //
  // Returns true once no rank has work, or else false after `patience` exchanges with little.
  template <class Visit, class MessageOf, class Receive>
  bool work_off(Worklist& work, Visit visit, MessageOf message_of, Receive receive,
                std::uint64_t patience = UINT64_MAX) {
    const std::size_t visits_between_exchanges = 16384 + (work.is_stack_ ? 0 : size() / 8);
    const auto produce = [&](const auto& post) {
      work.take_ghosts([&](std::size_t ghost) { post(id_of(ghost), message_of(ghost)); });
    };
    while (true) {
      for (std::size_t left = visits_between_exchanges; left > 0 && work.has_own(); --left) {
        if (!work.is_stack_) {
          __builtin_prefetch(&in_.starts[work.upcoming(16)]);
          __builtin_prefetch(in(work.upcoming(8)).data());
          __builtin_prefetch(in(work.upcoming(8)).data() + 15);
        }
        visit(work.take_own());
      }
      engine_.comm.poll();
      const std::uint64_t backlog =
          max(work.has_own() ? 2 : std::min<std::size_t>(work.ghost_count_, 1));
      if (backlog == 0) return true;
      if (backlog == 1 && patience-- == 0) return false;
      if (!is_whole()) send<decltype(message_of(0))>(produce, receive);
    }
  }

  // Gives every rank a whole graph of the vertices that `keep` is true for, with their ids and
  // without weights. Null if that, and so many bytes for each vertex, would not fit on some rank.
  std::unique_ptr<LocalGraph> copy(FunctionRef<bool(std::size_t)> keep,
                                   std::size_t bytes_per_vertex);

 private:
  friend class Partition;

  LocalGraph(detail::Engine& engine, detail::Ownership vertices,
             std::shared_ptr<detail::Messenger> messenger)
      : engine_(engine), vertices_(std::move(vertices)), messenger_(std::move(messenger)) {}
  template <class VertexAt, class ValueOf, class Receive>
  void share_some(std::size_t count, VertexAt vertex_at, ValueOf value_of, Receive receive) {
    using T = std::remove_cvref_t<decltype(value_of(0))>;
    const auto produce = [&](const auto& post) {
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t vertex = vertex_at(i);
        for (const auto [place, rank] : mirrors_.of(vertex)) post(rank, place, value_of(vertex));
      }
    };
    if (!is_whole())
      messenger_->exchange<T>(
          produce, [&](std::size_t ghost, const T& value) { receive(size() + ghost, value); });
  }
  void find_mirrors(Array<VertexId> ghosts, detail::CheckFit check);
  detail::EdgeLists copy_of(const detail::EdgeLists& lists, const Array<std::uint32_t>& numbers,
                            std::size_t vertices, std::uint64_t own_edges) const;

  detail::Engine& engine_;
  detail::Ownership vertices_;
  std::shared_ptr<detail::Messenger> messenger_;
  detail::EdgeLists in_;
  detail::EdgeLists reversed_;
  const detail::EdgeLists* out_ = &in_;
  Array<std::uint64_t> loops_;
  std::uint64_t total_edges_ = 0;
  Array<VertexId> ghosts_;
  detail::Mirrors mirrors_;
  Array<VertexId> ids_of_copy_;
};

}  // namespace rankfold

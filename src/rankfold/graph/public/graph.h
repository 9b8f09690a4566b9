#pragma once

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/comm/sums.h"
#include "rankfold/dataset/public/dataset.h"
#include "rankfold/graph/layout/ghost_vertices.h"
#include "rankfold/graph/layout/names.h"
#include "rankfold/graph/layout/neighbour_lists.h"
#include "rankfold/graph/layout/out_edges.h"
#include "rankfold/graph/layout/tiles.h"
#include "rankfold/graph/public/frontier.h"
#include "rankfold/graph/public/islands.h"
#include "rankfold/graph/public/local_graph.h"
#include "rankfold/graph/public/pointers.h"
#include "rankfold/graph/public/triangles.h"
#include "rankfold/memory/public/array.h"

namespace rankfold {

// A graph as a vertex program sees it. Arrays have an element for each of this rank's vertices.
class Graph : Immovable {
 public:
  Graph(detail::Engine& engine, detail::Adjacency adjacency,
        const detail::GraphNeeds& needs);  // collective

  std::uint64_t total_vertices() const { return vertices_.total(); }
  std::size_t size() const { return vertices_.count(); }
  VertexId id_of(std::size_t vertex) const { return vertices_.first() + vertex; }
  // Which of this rank's vertices it is, if any.
  std::optional<std::size_t> own(VertexId id) const {
    return id - vertices_.first() < size() ? std::optional(id - vertices_.first()) : std::nullopt;
  }
  // Calls `visit(v, name)` for each of this rank's vertices.
  void for_each_name(FunctionRef<void(std::size_t, std::string_view)> visit) const;
  const detail::Ownership& vertices() const { return vertices_; }
  detail::LocalPairs& names() const { return *names_; }
  template <class T>
  Array<T> array() const {
    return {engine_.pool, size()};
  }

  Comm& comm() const { return engine_.comm; }
  LocalGraph& local();  // with the same vertices

  // Everything below is collective.

  // If no vertex has the name, the job fails and shows the nearest. It looks through all names.
  VertexId find(std::string_view name) const {
    return detail::find_vertex(vertices_, *names_, name);
  }
  // Calls `visit(v, value)` for each pair whose key is the name of this rank's v, in an order that
  // does not depend on the ranks. Returns the pairs that name no vertex.
  template <class T, std::invocable<std::size_t, const T&> Visit>
  Dataset<std::string, T> match(const Dataset<std::string, T>& named, Visit visit) const {
    detail::LocalPairs pairs(engine_);
    pairs.start_own_segment();
    named.for_each([&](const std::string& name, const T& value) { pairs.add<T>(name, value); });
    return Dataset<std::string, T>(detail::match_names(
        *names_, pairs,
        [&](std::size_t v, std::string_view value) { visit(v, detail::decode_value<T>(value)); }));
  }

  // For each edge u -> v: into[v] = combine(into[v], values[u]), in order of u. `combine` may take
  // the edge's weight too.
  template <VertexValue T, class Combine>
  void pull(const Array<T>& values, const Array<T>& into, Combine combine) {
    detail::require(values.size() == size() && into.size() == size(),
                    "both arrays come from array()");
    const detail::Tiles& edges = tiles("pull()");
    const T* const fetched = neighbours_.fetch(values.data());
    if constexpr (std::invocable<Combine&, T&, T&>) {
      edges.for_each_edge(fetched, into.data(),
                          [&](T source, T& target) { target = combine(target, source); });
    } else {
      require_weights();
      edges.for_each_weighted_edge(fetched, into.data(), [&](T source, T& target, double weight) {
        target = combine(target, source, weight);
      });
    }
  }

  // For each edge u -> v: into[u] = combine(into[u], values[v]), in no fixed order: hence integers
  // only.
  template <class Combine>
  void pull_backward(const Array<std::uint64_t>& values, const Array<std::uint64_t>& into,
                     std::uint64_t identity, Combine combine) {
    detail::require(values.size() == size() && into.size() == size(),
                    "both arrays come from array()");
    tiles("pull_backward()")
        .for_each_edge(
            neighbours_.prepare(identity), values.data(),
            [&](std::uint64_t& source, std::uint64_t target) { source = combine(source, target); });
    neighbours_.deliver(into.data(), combine);
  }

  // For each edge u -> v of an active u, in order of u: update(from, values[v]), where `from` is
  // values[u] as it was before the call. `update` may take the edge's weight too. Afterwards the
  // active vertices are those for which it returned true. It costs what those edges cost.
  template <detail::PlainState T, class Update>
  void push(Frontier& active, const Array<T>& values, Update update) {
    active.active().choose_all();
    push_chosen<Targets::all>("push()", active, values, update);
  }
  // The same for only the targets that this function has never found active or made so. Passing
  // over the others takes a bit for each, which is far quicker than looking at their values.
  template <detail::PlainState T, class Update>
  void push_to_new(Frontier& active, const Array<T>& values, Update update) {
    active.active().choose_all();
    push_chosen<Targets::unreached>("push_to_new()", active, values, update);
  }
  // push() for only the active vertices whose values are among the least; the others stay active.
  // That saves work where updates only lower the values, as for shortest paths.
  template <detail::PlainState T, class Update, class DistanceOf = std::identity>
  void push_nearest(Frontier& active, const Array<T>& values, Update update,
                    DistanceOf distance_of = {}) {
    detail::require(values.size() == size(), "the array comes from array()");
    active.active().choose_nearest(
        [&](std::size_t v) { return static_cast<double>(std::invoke(distance_of, values[v])); });
    push_chosen<Targets::all>("push_nearest()", active, values, update);
  }

  // Calls `visit(v, seen)` with the values of all v's neighbours, which it may reorder. They were
  // taken before the first call. A neighbour that is joined both ways is there twice, unless the
  // graph was read as undirected.
  template <VertexValue T, std::invocable<std::size_t, std::span<T>> Visit>
  void gather(const Array<T>& values, Visit visit) {
    detail::require(values.size() == size(), "the array comes from array()");
    require_view(needs_.views.neighbours, "gather()", "neighbours");
    neighbour_lists_->gather(values.data(), visit);
  }
  void count_triangles(const Array<Triangles>& around);

  Array<std::uint64_t> in_degrees();
  Array<std::uint64_t> out_degrees();
  Array<double> out_weights();  // their sums
  Islands islands() { return {engine_, vertices_, tiles("islands()"), neighbours_}; }
  Pointers point_at(const Array<VertexId>& ids) const { return {engine_, vertices_, ids}; }

  // The sum of term(v) over all vertices, rounded once. Calls `term` once for each, in order.
  template <class Term>
  double sum(Term term) {
    detail::LongSum total;
    for (std::size_t start = 0; start < size(); start += terms_.size()) {
      const std::size_t count = std::min(terms_.size(), size() - start);
      const auto local = engine_.comm.agreement().forbid_collectives();
      double* const terms = terms_.data();
      for (std::size_t i = 0; i < count; ++i) terms[i] = term(start + i);
      total.add({terms, count});
    }
    return detail::sum_across(engine_.comm, total).value();
  }

 private:
  using Targets = detail::OutEdges::Targets;

  void build_views(detail::Adjacency& adjacency);
  static void require_view(bool is_there, const char* call, const char* view);
  void require_weights() const;
  const detail::Tiles& tiles(const char* call) const {
    require_view(needs_.views.tiles, call, "tiles");
    return tiles_;
  }

  template <Targets which, class T, class Update>
  void push_chosen(const char* call, Frontier& active, const Array<T>& values, Update& update) {
    detail::require(values.size() == size(), "the array comes from array()");
    require_view(needs_.views.out_edges, call, "out_edges");
    const auto named = engine_.comm.agreement().operation(call);
    if constexpr (std::invocable<Update&, const T&, T&>) {
      out_edges_->push<which>(active.active(), values.data(),
                              [&update](const T& from, T& to, double) { return update(from, to); });
    } else {
      require_weights();
      out_edges_->push<which>(active.active(), values.data(), std::ref(update));
    }
  }

  detail::Engine& engine_;
  detail::GraphNeeds needs_;
  detail::Ownership vertices_;
  std::unique_ptr<detail::LocalPairs> names_;
  detail::Tiles tiles_;
  detail::GhostVertices neighbours_;  // of the tiles
  std::optional<detail::OutEdges> out_edges_;
  std::optional<detail::NeighbourLists> neighbour_lists_;
  std::optional<LocalGraph> local_;
  detail::Adjacency for_triangles_;
  std::vector<double> terms_ = std::vector<double>(32 * kib);
};

}  // namespace rankfold

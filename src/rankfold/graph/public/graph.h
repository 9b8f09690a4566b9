#pragma once

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/comm/sums.h"
#include "rankfold/graph/contacts.h"
#include "rankfold/graph/public/pointers.h"
#include "rankfold/graph/tiles.h"
#include "rankfold/memory/public/array.h"

namespace rankfold {

// A graph as a vertex program sees it. Arrays have an element for each of this rank's vertices.
class Graph : Immovable {
 public:
  Graph(detail::Engine& engine, detail::Adjacency adjacency,
        std::size_t bytes_per_vertex);  // collective

  std::uint64_t total_vertices() const { return vertices_.total(); }
  std::size_t size() const { return vertices_.count(); }
  VertexId id_of(std::size_t vertex) const { return vertices_.first() + vertex; }
  const detail::Ownership& vertices() const { return vertices_; }
  detail::LocalPairs& names() const { return *names_; }
  template <class T>
  Array<T> array() const {
    return {engine_.pool, size()};
  }

  // Everything below is collective.

  // For each edge u -> v: into[v] = combine(into[v], values[u]), in order of u.
  template <VertexValue T, class Combine>
  void pull(const Array<T>& values, const Array<T>& into, Combine combine) {
    detail::require(values.size() == size() && into.size() == size(),
                    "both arrays come from array()");
    tiles_.for_each_edge(neighbours_.fetch(values.data()), into.data(),
                         [&](T source, T& target) { target = combine(target, source); });
  }

  // For each edge u -> v: into[u] = combine(into[u], values[v]), in no fixed order: hence integers
  // only.
  template <class Combine>
  void pull_backward(const Array<std::uint64_t>& values, const Array<std::uint64_t>& into,
                     std::uint64_t identity, Combine combine) {
    detail::require(values.size() == size() && into.size() == size(),
                    "both arrays come from array()");
    tiles_.for_each_edge(
        neighbours_.prepare(identity), values.data(),
        [&](std::uint64_t& source, std::uint64_t target) { source = combine(source, target); });
    neighbours_.deliver(into.data(), combine);
  }

  Array<std::uint64_t> out_degrees();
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
  detail::Engine& engine_;
  detail::Ownership vertices_;
  std::unique_ptr<detail::LocalPairs> names_;
  detail::Tiles tiles_;
  detail::Contacts neighbours_;
  std::vector<double> terms_ = std::vector<double>(32 * kib);
};

}  // namespace rankfold

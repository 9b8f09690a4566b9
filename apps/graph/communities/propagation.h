#pragma once

// Synchronous label propagation. A round costs one pass over the edges, but it optimizes no measure
// and may oscillate, so it stops after a fixed number.

#include "jobs.h"

namespace jobs {

// Label propagation, as in LDBC Graphalytics. Each vertex starts with its own label, and in each
// round all take the commonest among their neighbours'. A label is a vertex's id below the length
// of its name, so the smallest of tied labels is the shortest name, and then the first.
class Propagation {
 public:
  using State = std::uint64_t;
  static constexpr EdgeViews views{.neighbours = true};
  static constexpr std::size_t bytes_per_vertex = 9;

  static constexpr int id_bits = 40;
  static VertexId vertex_of(State label) { return label % (State{1} << id_bits); }

  explicit Propagation(Graph& graph) : graph_(graph) {}

  void start(const Array<State>& label) const {
    graph_.for_each_name([&](std::size_t v, std::string_view name) {
      if (name.size() >> (64 - id_bits) != 0 || graph_.id_of(v) >> id_bits != 0)
        throw Error("communities takes up to 2^40 vertices, with names under 16 MiB");
      label[v] = name.size() << id_bits | graph_.id_of(v);
    });
  }

  double step(const Array<State>& label) {
    graph_.gather(label, [&](std::size_t v, std::span<State> seen) {
      const State next = seen.empty() ? label[v] : commonest(seen);
      has_changed_[v] = next != label[v];
      label[v] = next;
    });
    return graph_.sum([&](std::size_t v) { return has_changed_[v] ? 1.0 : 0.0; });
  }

 private:
  static State commonest(std::span<State> labels) {
    // After a few rounds most have a majority, which needs no sort.
    for (const State guess : {labels.front(), labels.back()}) {
      if (2 * std::ranges::count(labels, guess) > std::ssize(labels)) return guess;
    }
    vector_sort(labels);
    State best = labels[0];
    std::size_t most = 1;
    for (std::size_t i = 1; i < labels.size(); ++i) {
      if (labels[i] != labels[i - most]) continue;
      best = labels[i];
      ++most;
    }
    return best;
  }

  Graph& graph_;
  Array<bool> has_changed_ = graph_.array<bool>();
};

}  // namespace jobs

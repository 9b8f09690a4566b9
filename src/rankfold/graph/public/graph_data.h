#pragma once

#include "rankfold/graph/load/dataset_edges.h"

namespace rankfold {

// A graph whose edges are a dataset's pairs, with the job's own --checkpoint. Names are strings or
// integers.
template <detail::VertexName From, detail::VertexName To>
SuperstepOptions graph_of(Job& job, const Dataset<From, To>& edges) {
  return detail::graph_fed_by(job, false, [edges](auto add) {
    edges.for_each([&](const From& from, const To& to) { add(from, to, 1); });
  });
}

// The same, where each key is an edge, and its value is its weight or Nothing.
template <detail::VertexName From, detail::VertexName To, class Weight>
SuperstepOptions graph_of(Job& job, const Dataset<std::pair<From, To>, Weight>& edges) {
  constexpr bool has_weights = !std::same_as<Weight, Nothing>;
  return detail::graph_fed_by(job, has_weights, [edges](auto add) {
    edges.for_each([&](const std::pair<From, To>& edge, const Weight& weight) {
      if constexpr (std::same_as<Weight, ExactSum>) {
        add(edge.first, edge.second, weight.value());
      } else if constexpr (has_weights) {
        add(edge.first, edge.second, static_cast<double>(weight));
      } else {
        add(edge.first, edge.second, 1);
      }
    });
  });
}

// Collective. The names in a file such as --vertices takes, each with the weight beside it, or else
// with 1. `option` is for messages.
Dataset<std::string, double> read_vertices(Job& job, const std::string& path,
                                           const std::string& option);

}  // namespace rankfold

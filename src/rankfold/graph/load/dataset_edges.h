#pragma once

#include <fmt/format.h>

#include <cmath>

#include "rankfold/graph/load/edge_feed.h"
#include "rankfold/graph/public/graph_options.h"
#include "rankfold/job/public/job.h"

namespace rankfold::detail {

template <class T>
concept VertexName = std::same_as<T, std::string> ||(std::integral<T> && sizeof(T) > 1);

// `buffer` holds a number's digits.
template <VertexName T>
std::string_view name_of_vertex(const T& name, std::string& buffer) {
  if constexpr (std::integral<T>) {
    return buffer = fmt::to_string(name);
  } else {
    if (name.empty()) throw Error("an edge of the dataset has an empty name");
    return name;
  }
}

inline double weight_from_dataset(double weight, std::string_view from, std::string_view to) {
  if (weight >= 0 && std::isfinite(weight)) return std::abs(weight);
  throw Error(fmt::format(
      "the dataset's edge from {} to {} has the weight {}, which is negative or not finite",
      excerpt(from), excerpt(to), weight));
}

// `for_each_edge(add)` calls add(source, target, weight).
template <class ForEachEdge>
SuperstepOptions graph_fed_by(Job& job, bool has_weights, ForEachEdge for_each_edge) {
  const auto give = [for_each_edge](EdgeSink& sink, bool with_weights) {
    std::array<std::string, 2> buffers;
    for_each_edge([&](const auto& source, const auto& target, double weight) {
      const std::string_view from = name_of_vertex(source, buffers[0]);
      const std::string_view to = name_of_vertex(target, buffers[1]);
      sink.add_edge(from, to);
      if (with_weights) sink.add_weight(weight_from_dataset(weight, from, to));
    });
  };
  SuperstepOptions graph{.source = {}, .checkpointing = job.settings().checkpointing};
  graph.source.format.weight = has_weights ? "value" : "";
  graph.source.dataset = std::make_shared<EdgeFeed>(EdgeFeed{give});
  return graph;
}

}  // namespace rankfold::detail

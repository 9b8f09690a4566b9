#pragma once

#include <fmt/format.h>

#include "rankfold/graph/edge_feed.h"
#include "rankfold/graph/public/graph_options.h"
#include "rankfold/job/public/job.h"

namespace rankfold {

namespace detail {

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

double weight_from_dataset(double weight, std::string_view from, std::string_view to);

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

}  // namespace detail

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

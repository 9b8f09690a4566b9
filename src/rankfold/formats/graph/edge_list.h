#pragma once

// Graphs as tables: edge lists, adjacency lists and lists of vertices.

#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {

class EdgeSink : Immovable {
 public:
  virtual ~EdgeSink() = default;
  virtual void add_edge(std::string_view from, std::string_view to) = 0;
  // Sources and targets in turn, whose names are these numbers. False if it wants them as text.
  virtual bool add_numbered_edges(std::span<const std::uint32_t> /*names*/) { return false; }
  // In a graph with weights, one call follows each add_edge().
  virtual void add_weight(double weight) = 0;
  virtual void add_vertex(std::string_view name) = 0;
  virtual bool undirected() const { return false; }  // it adds each edge's reverse itself
};

// `source`, `target` and `weight` name the columns of edges, or are empty. For a list of vertices,
// `source` names its column.
TableRequest graph_request(Shape shape, const TableFormat& format, const std::string& source,
                           const std::string& target, const std::string& weight);

// Throws a BadRecord unless the number is finite and not negative. `text` is how it was written.
double checked_weight(double weight, std::string_view text);

// A self-loop is its own reverse, and must not weigh double.
void add_weighted_edge(EdgeSink& sink, std::string_view from, std::string_view to, double weight,
                       bool both_ways);

// The reader's shape says what a row is.
std::unique_ptr<Format<EdgeSink&>> graph_table_format(TableReader& table);

// The same for rows of edges that come straight from a scan for this request.
std::function<void(const Row&)> edges_of_rows(const TableRequest& request, EdgeSink& sink);

}  // namespace rankfold::detail

#pragma once

// Graphs as tables: edge lists, adjacency lists and lists of vertices.

#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {

class EdgeSink : Immovable {
 public:
  virtual ~EdgeSink() = default;
  virtual void add_edge(std::string_view from, std::string_view to) = 0;
  virtual void add_vertex(std::string_view name) = 0;
};

// `source` and `target` name the columns of edges, or are empty.
TableRequest graph_request(Shape shape, const TableFormat& format, const std::string& source,
                           const std::string& target);

// The reader's shape says what a row is.
std::unique_ptr<Format<EdgeSink&>> graph_table_format(TableReader& table);

}  // namespace rankfold::detail

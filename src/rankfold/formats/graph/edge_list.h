#pragma once

// Graphs as text: edge lists, adjacency lists and lists of vertices.

#include <optional>

#include "rankfold/formats/table/delimited.h"

namespace rankfold::detail {

class EdgeSink : Immovable {
 public:
  virtual ~EdgeSink() = default;
  virtual void add_edge(std::string_view from, std::string_view to) = 0;
  virtual void add_vertex(std::string_view name) = 0;
};

enum class ListKind { edges, adjacency, vertices };

// What the first rows of a file say about all of them.
struct ListLayout {
  ListKind kind = ListKind::edges;
  Dialect dialect;
  std::uint64_t data_start = 0;
  std::string header;  // empty if there is none
  std::size_t from_column = 0;
  std::size_t to_column = 1;
  std::size_t width = 2;   // of the first row
  std::size_t filled = 2;  // its cells that are not empty
};

ListLayout inspect_list(const Piece& piece, ListKind kind, std::optional<bool> header);

// Returns how many comment lines stood among the rows.
std::uint64_t read_list(Piece& piece, const ListLayout& layout, RowState state, EdgeSink& sink);

}  // namespace rankfold::detail

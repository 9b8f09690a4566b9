#pragma once

#include "rankfold/formats/layout.h"

namespace rankfold::detail {

// The section of a Layout for edge lists, adjacency lists and lists of vertices.
struct GraphLayout {
  static constexpr std::string_view section = "graph";

  bool is_symmetric = false;                         // as KONECT's first line declares it
  std::size_t direction_column = Layout::no_column;  // Gephi's, which says so for each edge
  bool has_numeric_names = false;                    // then NA, NULL and \N are no names
  bool name_ends_in_colon = false;
  char between_targets = 0;  // where one cell lists them all

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& is_symmetric& direction_column& has_numeric_names& name_ends_in_colon& between_targets;
  }
};

}  // namespace rankfold::detail

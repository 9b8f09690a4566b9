#pragma once

#include <cstdint>

namespace rankfold {

// What lies around one vertex, whatever the edges' direction and without self-loops.
struct Triangles {
  std::uint64_t count = 0;
  std::uint64_t neighbours = 0;
  // The edges from one of its neighbours to another. Two that are joined both ways have two.
  std::uint64_t edges_among_neighbours = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& count& neighbours& edges_among_neighbours;
  }
};

}  // namespace rankfold

#pragma once

namespace rankfold {

// What becomes of the weights of an edge that is given several times.
enum class EdgeWeights { none, summed, least };

// The ways in which a program goes through the edges. Only those that it asks for are built.
struct EdgeViews {
  enum class Kind { none, directed, undirected };
  bool tiles = false;      // for pull(), pull_backward(), islands() and the degrees
  bool out_edges = false;  // for push(), push_to_new() and push_nearest()
  // These two ignore direction, and cannot be had beside the first two or weights.
  bool neighbours = false;  // for gather()
  bool triangles = false;   // for count_triangles()
  EdgeWeights weights = EdgeWeights::none;
  // For local(), and beside no other view. Only undirected ones can have weights.
  Kind lists = Kind::none;

  constexpr bool ignore_direction() const {
    return neighbours || triangles || lists == Kind::undirected;
  }
};

}  // namespace rankfold

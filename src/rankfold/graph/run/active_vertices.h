#pragma once

#include <vector>

#include "rankfold/comm/public/comm.h"
#include "rankfold/engine/engine.h"
#include "rankfold/graph/run/vertex_heap.h"

namespace rankfold::detail {

// How many edges a step went along, and how many of those an earlier step had.
struct EdgesVisited {
  std::uint64_t all = 0;
  std::uint64_t again = 0;
};

// A rank's part of a frontier.
//
// choose_nearest() is delta-stepping (Meyer and Sanders, 2003) with an adaptive bucket width. The
// width doubles while few edges are relaxed again, and halves when many are. So it approaches
// Dijkstra's order where wide buckets would waste work, whatever the scale of the weights. It goes
// by sums over all ranks, so the steps do not depend on the ranks.
class ActiveVertices : Immovable {
 public:
  ActiveVertices(Engine& engine, std::size_t vertices);

  VertexSet& fresh() { return fresh_; }  // to add to

  // Both leave in fresh() those that go next, ascending. The second is collective.
  void choose_all();
  void choose_nearest(FunctionRef<double(std::size_t)> distance_of);
  // Whether it was chosen as one of the nearest before. From now on it was.
  bool is_chosen_again(std::uint32_t vertex) {
    return chose_nearest_ && set_bit(reached_.data(), vertex);
  }
  // A bit for each vertex that a search has come to.
  std::uint64_t* reached() { return reached_.data(); }
  void count(EdgesVisited visited) {
    visited_.all += visited.all;
    visited_.again += visited.again;
  }
  void clear();

  bool end_step();  // collective: whether any rank has an active vertex

  // For checkpoints: a byte for each vertex, with 1 if it is active and 2 if it has been reached.
  Array<std::uint8_t> marks() const;
  double width() const { return width_; }
  void restore(const Array<std::uint8_t>& marks, double width);

 private:
  void adjust_width(bool some_went_again, std::uint64_t nearest_left);

  Engine& engine_;
  VertexSet fresh_;
  VertexHeap waiting_;  // one that is also fresh may have moved
  std::size_t vertices_;
  Array<std::uint64_t> reached_;
  double width_ = 0;
  double least_ = 0;  // in this step
  bool chose_nearest_ = false;
  EdgesVisited visited_;
};

}  // namespace rankfold::detail

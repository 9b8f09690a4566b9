#pragma once

// Guards against reading the wrong cells of --vertices as names. It looks at the file's first rows.

#include "rankfold/graph/load/edge_collector.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

class ListedVertices {
 public:
  // Collective, once the edges have been collected and before the list is read.
  ListedVertices(Input& list, EdgeCollector& collected);

  // Collective, after the collector has finished. Throws if the column that was read has no name of
  // an edge while another has, or if its first cell may be a header.
  void check() const;

 private:
  void read_head();

  Input& list_;
  EdgeCollector& collected_;
  std::vector<std::string> names_;   // from the column that is read
  std::vector<std::string> others_;  // from the rest
  bool may_have_header_ = false;
  std::size_t epochs_of_edges_ = 0;  // 0 if nothing needs checking
};

}  // namespace rankfold::detail

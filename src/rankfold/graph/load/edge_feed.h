#pragma once

#include <functional>

#include "rankfold/formats/graph/edge_list.h"

namespace rankfold::detail {

// Collective. Gives this rank's part of a dataset's edges.
struct EdgeFeed {
  std::function<void(EdgeSink&, bool with_weights)> give;
};

}  // namespace rankfold::detail

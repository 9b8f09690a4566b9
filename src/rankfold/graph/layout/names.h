#pragma once

// Finding vertices by their names, which are the keys of `names`. Both functions are collective.

#include "rankfold/graph/layout/adjacency.h"

namespace rankfold::detail {

// Throws an Error with the nearest names if no vertex has this one.
VertexId find_vertex(const Ownership& vertices, LocalPairs& names, std::string_view name);

// Calls `visit(v, value)` on the owner for each pair whose key names a vertex, in order of key and
// then of the value's bytes. Uses up `pairs`, and returns those that name none.
std::unique_ptr<LocalPairs> match_names(LocalPairs& names, LocalPairs& pairs,
                                        FunctionRef<void(std::size_t, std::string_view)> visit);

}  // namespace rankfold::detail

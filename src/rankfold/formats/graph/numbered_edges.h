#pragma once

// Most large graphs are published as two numbers on each line. Those need no cells and no table of
// names.

#include "rankfold/formats/graph/edge_list.h"

namespace rankfold::detail {

// Whether a row of two plain numbers can only be an edge from the first to the second.
bool takes_plain_numbers(const Layout& layout);

// Gives the sink such rows from the start of `text`, for as long as it takes them. Returns their
// length, and adds to `rows`.
std::size_t give_numbered_edges(std::string_view text, char separator, EdgeSink& sink,
                                std::uint64_t& rows);

}  // namespace rankfold::detail

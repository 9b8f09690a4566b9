#pragma once

#include "rankfold/formats/sniff/table_head.h"

namespace rankfold::detail {

// For a table that holds a graph: which columns have its names, and how a list of targets is
// written. `rows` are its first, below any header.
void detect_graph_columns(const ShardReader& shard, const Wanted& wanted,
                          std::span<const HeadRow> rows, Layout& layout);

// In a list of vertices.
inline constexpr std::array usual_names_of_weights{"weight", "score", "value"};
bool is_usual_name_of_weight(std::string_view name);

[[noreturn]] void refuse_weight_among_names(const std::string& table);

bool says_undirected(std::string_view type_of_edge);  // in Gephi's column Type

// One part of such a list, without the brackets and quotes of Python's.
std::string_view bare_target(std::string_view part);

}  // namespace rankfold::detail

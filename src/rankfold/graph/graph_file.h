#pragma once

// A graph as an HDF5 file, laid out as docs/file-formats.md says. Both functions are collective.

#include "rankfold/checkpoint/run_identity.h"
#include "rankfold/graph/adjacency.h"

namespace rankfold::detail {

inline constexpr const char* graph_format = "rankfold graph";
inline constexpr std::uint64_t graph_format_version = 1;

// `run` identifies the run whose checkpoint this is, if any.
void write_graph_file(Engine& engine, const Adjacency& graph, Output& output,
                      const RunIdentity* run = nullptr);

// If any part is damaged, all ranks throw DamagedData.
Adjacency read_graph_file(Engine& engine, const std::string& path, std::size_t bytes_per_vertex);

// Collective. Runs `work`, which uses no collective; if it finds damage on any rank, all throw.
void agree_on_damage(Comm& comm, const std::string& path, FunctionRef<void()> work);

}  // namespace rankfold::detail

#pragma once

// A graph as an HDF5 file, laid out as docs/file-formats.md says. Both functions are collective.

#include "rankfold/checkpoint/run_identity.h"
#include "rankfold/graph/layout/memory_estimate.h"

namespace rankfold::detail {

// `add_more` writes what a checkpoint holds beside the graph.
void write_graph_file(Engine& engine, const Adjacency& graph, Output& output,
                      FunctionRef<void(Hdf5Writer&)> add_more);

// If any part is damaged, all ranks throw DamagedData.
Adjacency read_graph_file(Engine& engine, const InputFile& stored, const GraphNeeds& needs);

}  // namespace rankfold::detail

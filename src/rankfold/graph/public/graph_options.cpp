#include "rankfold/graph/public/graph_options.h"

namespace rankfold {

void GraphSource::declare(Options& options) {
  using Kind = GraphFormat::Kind;
  options.choice("--format", format.kind,
                 {{"edges", Kind::edges}, {"adjacency", Kind::adjacency}, {"wex", Kind::wex}},
                 "Default: edges. WEX, Matrix Market and HDF5 are recognized");
  options.flag("--header", format.header, "The first row is a header");
  options.flag("--no-header", format.header, "The first row is data", false);
  options.flag("--undirected", format.undirected, "Add each edge's reverse");
  options.add("--vertices FILE", vertices, "Add the vertices listed here, even without edges");
  options.add("--redirects FILE", redirects, "WEX: rows that end in a title and its destination");
  options.choice("--missing-links", format.keep_missing_links, {{"drop", false}, {"keep", true}},
                 "WEX: links to no article");
}

void SuperstepOptions::declare(Options& options) {
  source.declare(options);
  options.add("--checkpoint DIR", checkpointing.directory,
              "Save the run here, and resume from here");
  options.add("--checkpoint-every N", checkpointing.every,
              std::pair<std::uint64_t, std::uint64_t>(1, UINT32_MAX),
              "Iterations between checkpoints. Default: by time");
}

}  // namespace rankfold

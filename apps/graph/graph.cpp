// Builds a graph once, to be ranked many times.

#include "jobs.h"

using namespace jobs;

namespace {

struct BuildGraph {
  static constexpr About about{
      "graph", "Build an adjacency list, as text or as an HDF5 file",
      "links.tsv -o links.h5\narticles.tsv --redirects redirects.tsv -o wikipedia.h5"};
  GraphSource source;

  void declare(Options& options) {
    options.resumable = true;
    source.declare(options);
    source.declare_weight(options);
  }
  void run(Job& job) const { write_graph(job, source, job.output()); }
};

}  // namespace

Command jobs::graph() { return command<BuildGraph>(); }

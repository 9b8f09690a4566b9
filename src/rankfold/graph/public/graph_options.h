#pragma once

#include <memory>
#include <optional>
#include <string>

#include "rankfold/checkpoint/public/checkpointing.h"
#include "rankfold/cli/public/options.h"
#include "rankfold/formats/public/table_format.h"

namespace rankfold {

namespace detail {
struct EdgeFeed;
}  // namespace detail

struct GraphFormat {
  enum class Kind { recognized, edges, adjacency, wex, mediawiki };
  Kind kind = Kind::recognized;
  TableFormat table = {};
  std::string source = {};  // the columns of edges; else the usual ones
  std::string target = {};
  bool undirected = false;
  bool keep_missing_links = false;
  std::string weight = {};        // its column, if the edges have any
  std::string vertex_field = {};  // the column of --vertices
  std::string where = {};         // a condition on the rows of edges
};

// Where a job's graph comes from.
struct GraphSource {
  GraphFormat format;
  std::string vertices;
  std::string redirects;
  std::shared_ptr<const detail::EdgeFeed> dataset = nullptr;  // from graph_of(), for the inputs

  void declare(Options& options);
  void declare_weight(Options& options);  // for a job that can use weights
};

// When to stop: after `iterations` exactly, or else once the change is under `tolerance`.
struct Convergence {
  std::optional<std::uint64_t> iterations = std::nullopt;
  double tolerance = 1e-9;
  std::uint64_t max_iterations = 1000;
};

struct SuperstepOptions {
  GraphSource source;
  Checkpointing checkpointing;

  void declare(Options& options);
  void declare_weight(Options& options) { source.declare_weight(options); }
};

}  // namespace rankfold

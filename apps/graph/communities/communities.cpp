// Communities: each vertex with a name from its community, by Leiden or by label propagation.

#include "graph/communities/leiden.h"
#include "graph/communities/propagation.h"
#include "graph/labels.h"

using namespace jobs;

namespace {

void propagate_labels(Job& job, const SuperstepOptions& graph, std::uint64_t iterations) {
  const auto labels = run_supersteps<Propagation>(job, graph, {.iterations = iterations})
                          .map_values(Propagation::vertex_of);
  const auto used = labels.distinct<VertexId>(
      [](const std::string&, VertexId label, auto& emit) { emit(label); });
  // A vertex's id is its place in the order of names.
  const auto own_id = [](const std::string&, const auto& placed, auto& want) {
    want(placed.second);
  };
  const auto if_used = [](const std::string& name, const auto& placed, const auto& found,
                          auto& emit) {
    if (found[0]) emit(placed.second, name);
  };
  const auto names = labels.with_positions().look_up<VertexId, std::string>(used, own_id, if_used);
  with_named_labels(labels, names).write(job.output());
}

struct Communities {
  static constexpr About about{
      "communities", "Find a graph's communities, by the Leiden method",
      "friends.csv -o communities.csv\ncalls.csv --weight minutes --resolution 2", "vertex,label"};
  enum class CommunityMethod { unsaid, leiden, labels };
  SuperstepOptions graph;
  CommunityMethod method = CommunityMethod::unsaid;
  std::optional<double> resolution;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> iterations;

  void declare(Options& options) {
    // The program tells the methods' checkpoints apart.
    options
        .choice("--method", method,
                {{"leiden", CommunityMethod::leiden}, {"labels", CommunityMethod::labels}},
                "Leiden, which is the default, or label propagation")
        .may_differ_on_resume();
    options.add("--resolution X", resolution, std::pair(0.0, 1e9),
                "Higher gives smaller communities (1)");
    options.add("--seed S", seed, "Of the order in which vertices move (0)");
    options.add("--iterations N", iterations, "Choose label propagation, with so many rounds (10)")
        .may_differ_on_resume();
    graph.declare_weight(options);
    graph.declare(options);
  }

  void run(Job& job) const {
    if (method == CommunityMethod::leiden && iterations)
      throw UsageError("--iterations is for --method labels; Leiden stops by itself");
    if (method == CommunityMethod::labels || iterations) {
      if (resolution || seed || !graph.source.format.weight.empty())
        throw UsageError("--resolution, --seed and --weight are for --method leiden");
      return propagate_labels(job, graph, iterations.value_or(10));
    }
    const Convergence until_no_gain{.tolerance = 1e-300, .max_iterations = UINT64_MAX};
    with_named_labels(
        run_supersteps<Leiden>(job, graph, until_no_gain, resolution.value_or(1), seed.value_or(0)))
        .write(job.output());
  }
};

}  // namespace

Command jobs::communities() { return command<Communities>(); }

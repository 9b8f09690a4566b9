// The graph kernels that copy a graph to each rank where it fits, in a pool that is too full for
// it.

#include "graph/betweenness/brandes.h"
#include "graph/components/strong.h"
#include "graph/cores/peeling.h"
#include "graph/labels.h"

using namespace jobs;

namespace {

detail::Pool* pool = nullptr;

template <class Program>
struct InFullPool : Program {
  using Program::Program;
  detail::Lease filler{*pool, pool->share(detail::shares::graph) - pool->leased()};
};

struct Kernel {
  static constexpr About about{"kernel", "Runs a graph kernel without copies"};
  SuperstepOptions graph;
  std::string name;

  void declare(Options& options) {
    options.add("--name NAME", name, "");
    graph.declare(options);
  }

  void run(Job& job) const {
    constexpr std::uint64_t samples = 1000;
    const Convergence to_end{.tolerance = 1, .max_iterations = UINT64_MAX};
    pool = &job.engine().pool;
    if (name == "cores")
      return run_supersteps<InFullPool<CoreNumbers>>(job, graph, to_end).write(job.output());
    if (name == "strong") {
      return with_named_labels(run_supersteps<InFullPool<StrongComponents>>(job, graph, to_end))
          .write(job.output());
    }
    const auto states =
        run_supersteps<InFullPool<Dependencies>>(job, graph, to_end, samples, std::uint64_t{0});
    states
        .map_values([vertices = states.size()](const Dependencies::State& state) {
          return Dependencies::score_of(state, vertices, samples);
        })
        .top(std::nullopt, largest_value)
        .write(job.output());
  }
};

}  // namespace

int main(int argc, char** argv) { return run<Kernel>(argc, argv); }

// Communities: each vertex with a name from its community.
//
// The method is synchronous label propagation. A round costs one pass over the edges, but it
// optimizes no measure and may oscillate, so it stops after a fixed number.

#include "graph/labels.h"
#include "jobs.h"

namespace jobs {

// Label propagation, as in LDBC Graphalytics. Each vertex starts with its own label, and in each
// round all take the commonest among their neighbours'. A label is a vertex's id below the length
// of its name, so the smallest of tied labels is the shortest name, and then the first.
class Propagation {
 public:
  using State = std::uint64_t;
  static constexpr EdgeViews views{.neighbours = true};
  static constexpr std::size_t bytes_per_vertex = 9;

  static constexpr int id_bits = 40;
  static VertexId vertex_of(State label) { return label % (State{1} << id_bits); }

  explicit Propagation(Graph& graph) : graph_(graph) {}

  void start(const Array<State>& label) const {
    graph_.for_each_name([&](std::size_t v, std::string_view name) {
      if (name.size() >> (64 - id_bits) != 0 || graph_.id_of(v) >> id_bits != 0)
        throw Error("communities takes up to 2^40 vertices, with names under 16 MiB");
      label[v] = name.size() << id_bits | graph_.id_of(v);
    });
  }

  double step(const Array<State>& label) {
    graph_.gather(label, [&](std::size_t v, std::span<State> seen) {
      const State next = seen.empty() ? label[v] : commonest(seen);
      has_changed_[v] = next != label[v];
      label[v] = next;
    });
    return graph_.sum([&](std::size_t v) { return has_changed_[v] ? 1.0 : 0.0; });
  }

 private:
  static State commonest(std::span<State> labels) {
    // After a few rounds most have a majority, which needs no sort.
    for (const State guess : {labels.front(), labels.back()}) {
      if (2 * std::ranges::count(labels, guess) > std::ssize(labels)) return guess;
    }
    vector_sort(labels);
    State best = labels[0];
    std::size_t most = 1;
    for (std::size_t i = 1; i < labels.size(); ++i) {
      if (labels[i] != labels[i - most]) continue;
      best = labels[i];
      ++most;
    }
    return best;
  }

  Graph& graph_;
  Array<bool> has_changed_ = graph_.array<bool>();
};

}  // namespace jobs

using namespace jobs;

namespace {

struct Communities {
  static constexpr About about{"communities", "Find a graph's communities by label propagation",
                               "friends.csv --undirected -o communities.csv", "vertex,label"};
  SuperstepOptions graph;
  std::uint64_t iterations = 10;

  void declare(Options& options) {
    options.add("--iterations N", iterations, "Rounds of passing labels on").may_differ_on_resume();
    graph.declare(options);
  }

  void run(Job& job) const {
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
    const auto names =
        labels.with_positions().look_up<VertexId, std::string>(used, own_id, if_used);
    with_named_labels(labels, names).write(job.output());
  }
};

}  // namespace

Command jobs::communities() { return command<Communities>(); }

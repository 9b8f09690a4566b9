// The graph API where the built-in jobs do not reach it.

#include "support/ranks.h"

using namespace rankfold;

namespace {

// The hops from "0", and the number of paths that are so short.
struct CountPaths {
  struct State {
    std::uint32_t hops;
    float unused;
    double paths;

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& hops& paths;
    }
  };
  Graph& graph;
  std::uint32_t steps_until_failure;

  explicit CountPaths(Graph& given) : graph(given), steps_until_failure(abort_timeout) {}
  void start(const Array<State>& state, Frontier& active) const {
    if (const auto v = graph.own(graph.find("0"))) {
      state[*v].paths = 1;
      active.add(*v);
    }
  }
  void step(const Array<State>& state, Frontier& active) {
    if (steps_until_failure-- == 0) throw Error("it gave up");
    graph.push(active, state, [](const State& from, State& to) {
      if (to.paths > 0 && to.hops <= from.hops) return false;
      to = {from.hops + 1, 0, to.paths + from.paths};
      return true;
    });
  }

  static inline std::uint32_t abort_timeout = UINT32_MAX;
};

// Each vertex's sources in the order in which they came, as digits, with their weights as others.
struct Arrivals {
  using State = std::array<double, 2>;
  static constexpr EdgeViews views{.tiles = true, .out_edges = true, .weights = EdgeWeights::least};
  Graph& graph;

  explicit Arrivals(Graph& given) : graph(given) {}
  void start(const Array<State>& state, Frontier& active) const {
    const Array<double> weights = graph.out_weights();
    for (std::size_t v = graph.size(); v-- > 0;) {
      state[v] = {static_cast<double>(graph.id_of(v) + 1), weights[v]};
      active.add(v);
    }
  }
  void step(const Array<State>& state, Frontier& active) const {
    std::size_t visited = 0;
    active.for_each([&](std::size_t v) { CHECK(v == visited++); });
    CHECK(visited == graph.size());
    graph.push(active, state, [](State from, State& to, double weight) {
      to[0] = 100 * to[0] + 10 * from[0] + weight;
      return false;
    });
  }
};

struct Careless {
  using State = double;
  static constexpr std::size_t bytes_per_vertex = 8;
  Graph& graph;
  int mistake;

  Careless(Graph& given, int which) : graph(given), mistake(which) {}
  static void start(const Array<double>& /*state*/) {}
  double step(const Array<double>& state) const {
    if (mistake == 0) graph.gather(state, [](std::size_t, std::span<double>) {});
    if (mistake == 1)
      graph.pull(state, state, [](double, double, double weight) { return weight; });
    return 0;
  }
};

using WeightedEdges = Dataset<std::pair<std::string, std::string>, double>;

WeightedEdges dataset_of(Job& job,
                         const std::vector<std::tuple<std::string, std::string, double>>& edges) {
  return job.range(edges.size())
      .map<std::pair<std::string, std::string>, double>([&](std::uint64_t i, auto& emit) {
        const auto& [from, to, weight] = edges[i];
        emit(std::tie(from, to), weight);
      });
}

}  // namespace

TEST_CASE("a dataset's graph, a state of several values and a frontier all resume", "[ranks]") {
  constexpr std::uint64_t side = 12;
  const auto across_a_grid = [](Job& job) {
    const auto edges =
        job.range(side * side).map<std::uint64_t, std::uint64_t>([](std::uint64_t n, auto& emit) {
          if (n % side + 1 < side) emit(n, n + 1);
          if (n / side + 1 < side) emit(n, n + side);
        });
    SuperstepOptions graph = graph_of(job, edges);
    graph.source.format.undirected = true;
    run_traversal<CountPaths>(job, graph)
        .filter([](const std::string& name, const auto&) { return name == "143"; })
        .write(job.output());
  };
  on_ranks([&](Ranks& ranks) {
    ranks.settings.memory = 32 * mib;
    ranks.settings.grid_width = 2;
    ranks.settings.checkpointing = {ranks.path("saved"), 3};
    CountPaths::abort_timeout = 15;
    CHECK(ranks.error_of(across_a_grid) == "it gave up");
    CHECK(ranks.run(across_a_grid) == "143\t22\t705432\n");  // 22 choose 11
  });
}

TEST_CASE("pushed values arrive in order of their sources, with their weights", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    ranks.settings.memory = 32 * mib;
    CHECK(ranks.run([](Job& job) {
      const auto edges = dataset_of(job, {{"d", "b", 4},
                                          {"a", "b", 9},
                                          {"c", "b", 0},
                                          {"a", "b", 7},
                                          {"b", "a", 1},
                                          {"a", "d", 2}});
      run_traversal<Arrivals>(job, graph_of(job, edges)).write(job.output());
    }) == "a\t121\t9\nb\t2173044\t1\nc\t3\t0\nd\t412\t4\n");
  });
}

TEST_CASE("a dataset's edges are checked, and identify their run", "[ranks]") {
  on_ranks({1, 3}, [](Ranks& ranks) {
    ranks.settings.memory = 32 * mib;
    const auto with_weight = [&](double weight) {
      return ranks.error_of([&](Job& job) {
        SuperstepOptions graph = graph_of(job, dataset_of(job, {{"a", "b", weight}}));
        graph.checkpointing.directory = ranks.path("saved");
        run_traversal<Arrivals>(job, graph).write(job.output());
      });
    };
    CHECK(with_weight(-1).find("from \"a\" to \"b\" has the weight -1") != npos);
    CHECK(with_weight(1) == "no error");
    CHECK(with_weight(1) == "no error");
    CHECK(with_weight(2).find("the hash of the dataset of edges was") != npos);
  });
}

TEST_CASE("a view that the program did not ask for is named", "[ranks]") {
  on_ranks({2}, [](Ranks& ranks) {
    ranks.settings.memory = 32 * mib;
    ranks.set_inputs({"1 2\n"});
    const auto error_of = [&](int mistake) {
      return ranks.error_of(
          [&](Job& job) { run_supersteps<Careless>(job, {}, {1}, mistake).write(job.output()); });
    };
    CHECK(error_of(0).find("EdgeViews views{.neighbours = true}") != npos);
    CHECK(error_of(1).find(".weights = ") != npos);
  });
}

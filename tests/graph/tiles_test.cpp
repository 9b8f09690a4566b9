#include "rankfold/graph/layout/tiles.h"

#include <set>

#include "support/engine.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

TEST_CASE("tiles give each vertex its sources in order, across the edges of tiles") {
  Ranks alone(MPI_COMM_SELF);
  for (const std::size_t vertices : {1U, 300U, 65536U, 140000U}) {
    CAPTURE(vertices);
    with_engine(alone, 64 * mib, [&](Engine& engine) {
      Random random(vertices);
      std::vector<std::vector<VertexId>> expected(vertices);
      std::vector<VertexId> sources;
      Adjacency graph{Ownership({vertices}, 0), nullptr, {engine.pool, vertices}, [&](auto visit) {
                        visit(sources);
                      }};
      for (std::size_t v = 0; v < vertices; ++v) {
        std::set<VertexId> drawn;
        for (std::size_t left = random.below(v % 9000 == 0 ? 5000 : 4); left > 0; --left)
          drawn.insert(random.below(vertices));
        expected[v].assign(drawn.begin(), drawn.end());
        sources.insert(sources.end(), drawn.begin(), drawn.end());
        graph.edge_ends[v] = sources.size();
      }
      Tiles tiles;
      std::optional<std::uint64_t> announced;
      const Array<VertexId> neighbours =
          tiles.build(engine, graph, EdgeWeights::none, [&](auto count) { announced = count; });
      CHECK(announced == neighbours.size());
      std::vector<std::vector<VertexId>> found(vertices);
      tiles.for_each_edge(neighbours.data(), found.data(),
                          [](VertexId source, auto& into) { into.push_back(source); });
      CHECK((found == expected));
    });
  }
}

#include "rankfold/graph/run/vertex_heap.h"

#include <map>

#include "support/engine.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

TEST_CASE("the heap gives up the vertices within a distance, however theirs have moved") {
  Ranks alone(MPI_COMM_SELF);
  with_engine(alone, 32 * mib, [](Engine& engine) {
    constexpr std::uint32_t vertices = 3000;
    Random random(1);
    VertexHeap heap(engine.pool, vertices);
    VertexSet moved(engine.pool, vertices);
    std::map<std::uint32_t, double> held;
    for (int round = 0; round < 200; ++round) {
      for (std::size_t left = random.below(300); left > 0; --left) {
        const auto vertex = static_cast<std::uint32_t>(random.below(vertices));
        heap.set(vertex, held[vertex] = static_cast<double>(random.below(1000)));
      }
      const auto limit = static_cast<double>(random.below(round % 10 == 0 ? 1000 : 10));
      std::vector<std::uint32_t> expected;
      std::erase_if(held, [&](const auto& one) {
        if (one.second <= limit) expected.push_back(one.first);
        return one.second <= limit;
      });
      heap.move_out(limit, moved);
      moved.sort();
      REQUIRE(std::ranges::equal(moved.members(), expected));
      REQUIRE(heap.entries().size() == held.size());
      moved.clear();
    }
  });
}

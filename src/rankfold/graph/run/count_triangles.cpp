// Counts triangles by intersecting the lists of degree-ordered edges (the forward algorithm). Each
// is found once, and a hub's list is short, but the lists must travel between ranks.

#include "rankfold/graph/run/count_triangles.h"

#include <numeric>

#include "rankfold/engine/shuffle.h"
#include "rankfold/graph/layout/degree_ordered_edges.h"
#include "rankfold/graph/layout/mirrors.h"

namespace rankfold::detail {
namespace {

// By degree, a triangle has a lowest, a middle and a top corner, and it is found on the rank of its
// lowest. Each vertex's degree-ordered edges go to the ranks that have it as a middle. There they
// are marked, intersected with the lists that lead to it, and dropped. So no rank holds more than
// its own edges.
class TriangleCounter {
 public:
  TriangleCounter(Engine& engine, DegreeOrderedEdges& edges, const Array<Triangles>& around)
      : engine_(engine), edges_(edges), around_(around), levels_(edges.ghosts.size()) {
    std::size_t longest = 0;
    for (const std::uint32_t entry : edges.entries) ++first_lowest_[entry / 2 + 2];
    std::inclusive_scan(first_lowest_.begin(), first_lowest_.end(), first_lowest_.begin());
    for (std::uint32_t v = 0; v < around.size(); ++v) {
      const std::span<const std::uint32_t> list = edges.of(v);
      longest = std::max(longest, list.size());
      for (std::uint32_t i = 0; i < list.size(); ++i)
        lowest_[first_lowest_[list[i] / 2 + 1]++] = {v, i};
    }
    hits_.resize(longest + 1);
  }

  void run() {
    const Mirrors mirrors(engine_, around_.size(), edges_.ghosts);
    Shuffle shuffle(engine_, [this](std::string_view lists) { take_lists(lists); });
    std::vector<std::uint64_t> tops;
    for (std::size_t v = 0; v < around_.size(); ++v) {
      if (mirrors.of(v).empty() || edges_.of(v).empty()) continue;
      tops.clear();
      for (const std::uint32_t entry : edges_.of(v))
        tops.push_back(2 * edges_.higher_ends->ids()[edges_.place_of_level[entry / 2]] + entry % 2);
      for (const Mirrors::Mirror mirror : mirrors.of(v)) {
        shuffle.add(mirror.rank, [&](Bytes& out) {
          out.append_fixed(mirror.place);
          out.append_fixed(static_cast<std::uint32_t>(tops.size()));
          out.append(bytes_of(tops.data(), tops.size()));
        });
      }
      shuffle.consumed(8 * tops.size());
    }
    shuffle.finish();
    deliver(&TriangleCounts::count, &Triangles::count);
    deliver(&TriangleCounts::edges, &Triangles::edges_among_neighbours);
  }

 private:
  struct TriangleCounts {
    std::uint64_t count;
    std::uint64_t edges;
  };
  struct Lowest {
    std::uint32_t vertex;
    std::uint32_t middle;  // its place in that vertex's list
  };

  void take_lists(std::string_view lists) {
    while (!lists.empty()) {
      const std::uint32_t middle = edges_.level_of_place[load<std::uint32_t>(lists.data())];
      const std::string_view tops =
          lists.substr(8, 8 * std::size_t{load<std::uint32_t>(lists.data() + 4)});
      lists.remove_prefix(8 + tops.size());
      marked_.clear();
      for_each_item<std::uint64_t>(tops, [&](std::uint64_t top) {
        const std::uint32_t place = edges_.higher_ends->place_of(top / 2);
        if (place == IdList::absent) return;
        const std::uint32_t entry = 2 * edges_.level_of_place[place];
        is_marked_[entry] = is_marked_[entry + 1] = 1;
        edges_to_top_[entry / 2] = static_cast<std::uint8_t>(1 + top % 2);
        marked_.push_back(entry);
      });
      if (!marked_.empty()) close_triangles(middle);
      for (const std::uint32_t entry : marked_) is_marked_[entry] = is_marked_[entry + 1] = 0;
    }
  }

  void close_triangles(std::uint32_t middle) {
    const std::uint8_t* const is_marked = is_marked_.data();
    const std::uint8_t* const edges_to_top = edges_to_top_.data();
    const std::uint64_t* const starts = edges_.starts.data();
    const std::uint32_t* const entries = edges_.entries.data();
    TriangleCounts* const tallies = tallies_.data();
    std::uint32_t* const hits = hits_.data();
    const Lowest* const end = lowest_.data() + first_lowest_[middle + 1];
    TriangleCounts of_middle{};
    for (const Lowest* lowest = lowest_.data() + first_lowest_[middle]; lowest != end; ++lowest) {
      __builtin_prefetch(&starts[lowest[look_ahead].vertex]);
      const Lowest soon = lowest[look_ahead / 2];
      __builtin_prefetch(&around_[soon.vertex], 1);
      for (const std::size_t line : {0U, 16U, 32U})
        __builtin_prefetch(&entries[starts[soon.vertex] + soon.middle] + line);

      const std::uint32_t* entry = &entries[starts[lowest->vertex] + lowest->middle];
      const std::uint64_t edges_to_middle = 1 + *entry++ % 2;
      std::size_t count = 0;
#pragma GCC unroll 4
      for (const std::uint32_t* const last = entries + starts[lowest->vertex + 1]; entry != last;
           ++entry) {
        const std::uint32_t top = *entry;
        hits[count] = top;
        count += is_marked[top];
      }
      std::uint64_t opposite = 0;
      for (const std::uint32_t top : std::span(hits, count)) {
        tallies[top / 2].count += 1;
        tallies[top / 2].edges += edges_to_middle;
        opposite += edges_to_top[top / 2];
        of_middle.edges += 1 + top % 2;
      }
      of_middle.count += count;
      around_[lowest->vertex].count += count;
      around_[lowest->vertex].edges_among_neighbours += opposite;
    }
    tallies[middle].count += of_middle.count;
    tallies[middle].edges += of_middle.edges;
  }

  void deliver(std::uint64_t TriangleCounts::*from, std::uint64_t Triangles::*to) {
    auto* const by_place = edges_.ghosts.prepare<std::uint64_t>();
    for (std::size_t level = 0; level < levels_; ++level)
      by_place[edges_.place_of_level[level]] = tallies_[level].*from;
    const auto* arrived = edges_.ghosts.send<std::uint64_t>();
    for (const std::uint32_t vertex : edges_.ghosts.asked()) around_[vertex].*to += *arrived++;
  }

  static constexpr std::size_t look_ahead = 8;  // `lowest_` is that much longer

  Engine& engine_;
  DegreeOrderedEdges& edges_;
  const Array<Triangles>& around_;
  std::size_t levels_;
  Array<Lowest> lowest_{engine_.pool, edges_.entries.size() + look_ahead};  // by their middles
  Array<std::uint64_t> first_lowest_{engine_.pool, levels_ + 2};
  Array<std::uint8_t> is_marked_{engine_.pool, 2 * levels_};  // by entry
  Array<std::uint8_t> edges_to_top_{engine_.pool, levels_};   // from the middle
  Array<TriangleCounts> tallies_{engine_.pool, levels_};
  std::vector<std::uint32_t> marked_;
  std::vector<std::uint32_t> hits_;
};

}  // namespace

void count_triangles(Engine& engine, const GraphNeeds& needs, const Adjacency& graph,
                     const Array<Triangles>& around) {
  DegreeOrderedEdges edges(engine, needs, graph, around);
  TriangleCounter(engine, edges, around).run();
}

}  // namespace rankfold::detail

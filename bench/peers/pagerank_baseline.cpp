// The textbook PageRank on threads: parse in parallel, build CSR by counting, and pull in doubles.
// Usage: pagerank_baseline EDGES ITERATIONS. Prints the top ten, and the loop's seconds on stderr.

#include <fcntl.h>
#include <fmt/format.h>
#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <utility>
#include <vector>

namespace {

using Id = std::uint32_t;
using Edges = std::vector<std::pair<Id, Id>>;

std::vector<Edges> parse(const char* path) {
  const std::size_t size = std::filesystem::file_size(path);
  void* mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, open(path, O_RDONLY), 0);
  const char* const text = static_cast<const char*>(mapped);
  std::vector<Edges> parts(static_cast<std::size_t>(omp_get_max_threads()));
#pragma omp parallel for
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const char* at = text + size * part / parts.size();
    const char* const end = text + size * (part + 1) / parts.size();
    while (at > text && at[-1] != '\n') ++at;
    Edges edges;
    edges.reserve(size / parts.size() / 12);
    for (Id from = 0, to = 0; at < end; edges.emplace_back(from, to)) {
      at = std::from_chars(at, text + size, from).ptr + 1;
      at = std::from_chars(at, text + size, to).ptr + 1;
    }
    parts[part] = std::move(edges);
  }
  munmap(mapped, size);
  return parts;
}

struct Csr {
  std::vector<std::size_t> offsets{0};
  std::vector<Id> sources;
  std::vector<Id> out_degree;
  std::vector<Id> names;  // only ids that have an edge are vertices
};

// Each thread counts and places its own edges, so no atomics are needed.
Csr build(std::vector<Edges> parts) {
  Id largest = 0;
#pragma omp parallel for reduction(max : largest)
  for (const Edges& edges : parts) {
    for (const auto& edge : edges) largest = std::max({largest, edge.first, edge.second});
  }
  const std::size_t ids = std::size_t{largest} + 1;
  std::vector<std::vector<Id>> next(parts.size(), std::vector<Id>(ids));
  std::vector<std::vector<char>> used(parts.size(), std::vector<char>(ids));
#pragma omp parallel for
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const auto& edge : parts[part]) {
      ++next[part][edge.second];
      used[part][edge.first] = 1;
    }
  }
  Csr graph;
  std::vector<Id> number(ids);
  Id placed = 0;
  for (std::size_t id = 0; id < ids; ++id) {
    for (auto& counts : next) placed += std::exchange(counts[id], placed);
    if (placed == graph.offsets.back() &&
        std::none_of(used.begin(), used.end(), [id](const auto& marks) { return marks[id] != 0; }))
      continue;
    number[id] = static_cast<Id>(graph.names.size());
    graph.names.push_back(static_cast<Id>(id));
    graph.offsets.push_back(placed);
  }
  std::vector<Id> sources(placed);
#pragma omp parallel for
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const auto& edge : parts[part]) sources[next[part][edge.second]++] = number[edge.first];
    parts[part] = Edges();
  }

  const std::size_t vertices = graph.names.size();
  std::vector<std::size_t> kept(vertices + 1);
#pragma omp parallel for schedule(dynamic, 1024)
  for (std::size_t v = 0; v < vertices; ++v) {
    Id* const first = sources.data() + graph.offsets[v];
    Id* const last = sources.data() + graph.offsets[v + 1];
    std::sort(first, last);
    kept[v + 1] = static_cast<std::size_t>(std::unique(first, last) - first);
  }
  std::inclusive_scan(kept.begin(), kept.end(), kept.begin());
  graph.sources.resize(kept.back());
#pragma omp parallel for schedule(dynamic, 1024)
  for (std::size_t v = 0; v < vertices; ++v)
    std::copy_n(sources.data() + graph.offsets[v], kept[v + 1] - kept[v],
                graph.sources.data() + kept[v]);
  graph.offsets = std::move(kept);
  graph.out_degree.resize(vertices);
  for (const Id source : graph.sources) ++graph.out_degree[source];
  return graph;
}

std::vector<double> rank(const Csr& graph, int iterations) {
  constexpr double damping = 0.85;
  const std::size_t vertices = graph.names.size();
  const auto count = static_cast<double>(vertices);
  std::vector<double> score(vertices, 1 / count);
  std::vector<double> share(vertices);
  for (double change = 1; iterations > 0 && change > 0; --iterations) {
    double stranded = 0;
#pragma omp parallel for reduction(+ : stranded)
    for (std::size_t v = 0; v < vertices; ++v) {
      share[v] = graph.out_degree[v] == 0 ? 0 : score[v] / graph.out_degree[v];
      stranded += graph.out_degree[v] == 0 ? score[v] : 0;
    }
    const double base = (1 - damping + damping * stranded) / count;
    change = 0;
#pragma omp parallel for reduction(+ : change) schedule(dynamic, 16384)
    for (std::size_t v = 0; v < vertices; ++v) {
      double sum = 0;
      for (std::size_t edge = graph.offsets[v]; edge < graph.offsets[v + 1]; ++edge)
        sum += share[graph.sources[edge]];
      change += std::abs(base + damping * sum - score[v]);
      score[v] = base + damping * sum;
    }
  }
  return score;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const Csr graph = build(parse(argv[1]));
  const double start = omp_get_wtime();
  const std::vector<double> score = rank(graph, std::stoi(argv[2]));
  fmt::print(stderr, "loop seconds {}\n", omp_get_wtime() - start);
  std::vector<Id> order(score.size());
  std::iota(order.begin(), order.end(), 0);
  const auto shown = order.begin() + std::min<std::ptrdiff_t>(10, std::ssize(order));
  std::partial_sort(order.begin(), shown, order.end(),
                    [&](Id a, Id b) { return score[a] > score[b]; });
  std::for_each(order.begin(), shown,
                [&](Id v) { fmt::print("{}\t{}\n", graph.names[v], score[v]); });
}

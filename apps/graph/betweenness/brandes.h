#pragma once

// Betweenness: for each vertex, the share of the shortest paths between others that pass it.
//
// The method is Brandes's (2001), from all vertices or from a sample. A breadth-first search counts
// the shortest paths from a source, and a pass back adds up what each vertex owes to those beyond
// it. Where the graph fits, each rank has a copy and takes other sources, which needs no exchange.
// Otherwise all take each source together. Each vertex adds in order of its neighbours' ids, and
// the sources add as integers, so both ways give the same bytes.

#include <cmath>

#include "jobs.h"

namespace jobs {

// A positive number with more exponent than a double has. A grid of 600 by 600 has too many paths
// for one.
struct ScaledNumber {
  static constexpr int step = 512;

  double value = 0;
  std::int64_t steps = 0;  // by which its exponent is higher

  void add(ScaledNumber other) {
    if (steps != other.steps) [[unlikely]] {
      if (value == 0 || steps < other.steps) std::swap(*this, other);
      other.value = other.scaled_by(-steps);
    }
    value += other.value;
  }
  double scaled_by(std::int64_t more) const {
    return steps + more == 0
               ? value
               : std::ldexp(value,
                            step * static_cast<int>(std::clamp<std::int64_t>(steps + more, -4, 4)));
  }
  ScaledNumber normalized() const {
    if (value > 0x1p256) return {value * 0x1p-512, steps + 1};
    return value < 0x1p-256 ? ScaledNumber{value * 0x1p512, steps - 1} : *this;
  }
};

// One source after another.
class DependencySearch {
 public:
  explicit DependencySearch(LocalGraph& graph) : graph_(graph) {}

  // Calls `add(v, dependency)` for the other vertices that it reaches. A rank may lack the source.
  template <class Add>
  void run(std::optional<std::size_t> source, Add add) {
    std::ranges::fill(stages_, unseen);
    found_ = 0;
    if (source) {
      order_[found_++] = static_cast<std::uint32_t>(*source);
      values_[*source] = {1, 0};
    }
    std::size_t levels = 0;
    for (std::size_t start = 0; graph_.max(found_ - start) > 0; ++levels) {
      const auto level = order_.span().subspan(start, found_ - start);
      if (levels > 0) {
        for_each(level, &LocalGraph::in,
                 [&](std::size_t v) { values_[v] = sum_over(graph_.in(v), counted).normalized(); });
      }
      set_stage(level, counted);
      note_level(levels, start = found_);
      discover_from(level);
    }
    while (levels-- > 1) {
      const auto level =
          order_.span().subspan(ends_[levels - 1], ends_[levels] - ends_[levels - 1]);
      for_each(level, &LocalGraph::out, [&](std::size_t v) {
        const ScaledNumber paths = values_[v];
        const ScaledNumber beyond = sum_over(graph_.out(v), finished);
        const double dependency =
            ScaledNumber{paths.value * beyond.value, paths.steps}.scaled_by(beyond.steps);
        add(v, dependency);
        values_[v] = ScaledNumber{(1 + dependency) / paths.value, -paths.steps}.normalized();
      });
      set_stage(level, finished);
    }
  }

 private:
  // A counted vertex's value is its number of paths, and a finished one's is what it owes for each.
  // No edge skips a level, so all neighbours at one of those stages lie in the next level.
  enum SearchStage : std::uint8_t { unseen, found, counted, finished };
  using Vertices = std::span<const std::uint32_t>;

  template <class Visit>
  void for_each(Vertices level, LocalGraph::Places (LocalGraph::*list)(std::size_t) const,
                Visit visit) const {
    for (std::size_t i = 0; i < level.size(); ++i) {
      const std::size_t soon = level[std::min(i + 8, level.size() - 1)];
      __builtin_prefetch((graph_.*list)(soon).data());
      __builtin_prefetch(&values_[soon]);
      visit(level[i]);
    }
  }

  // Picking first, without a branch, lets the loads of the values overlap.
  ScaledNumber sum_over(LocalGraph::Places places, SearchStage stage) const {
    const SearchStage* const stages = stages_.data();
    std::array<std::uint32_t, 64> picked;
    ScaledNumber sum;
    while (!places.empty()) {
      std::size_t count = 0;
      for (const std::uint32_t place : places.first(std::min(places.size(), picked.size()))) {
        picked[count] = place;
        count += stages[place] == stage ? 1U : 0U;
      }
      for (std::size_t i = 0; i < count; ++i) sum.add(values_[picked[i]]);
      places = places.subspan(std::min(places.size(), picked.size()));
    }
    return sum;
  }

  void set_stage(Vertices level, SearchStage stage) {
    for (const std::uint32_t v : level) stages_[v] = stage;
    graph_.share(
        level, [&](std::size_t v) { return values_[v]; },
        [&](std::size_t ghost, ScaledNumber value) {
          stages_[ghost] = stage;
          values_[ghost] = value;
        });
  }

  void note_level(std::size_t level, std::size_t end) {
    if (level == ends_.size()) {
      Array<std::uint32_t> longer = graph_.array<std::uint32_t>(2 * level + kib);
      std::ranges::copy(ends_, longer.begin());
      ends_ = std::move(longer);
    }
    ends_[level] = static_cast<std::uint32_t>(end);
  }

  void discover_from(Vertices level) {
    const auto find = [&](std::size_t v, bool /*message*/) {
      if (stages_[v] != unseen) return;
      stages_[v] = found;
      order_[found_++] = static_cast<std::uint32_t>(v);
    };
    const auto follow_edges = [&](const auto& post) {
      for_each(level, &LocalGraph::out,
               [&, stages = stages_.data(), own = graph_.size()](std::size_t v) {
                 for (const std::uint32_t place : graph_.out(v)) {
                   if (stages[place] != unseen) continue;
                   if (place < own) {
                     find(place, true);
                   } else {
                     stages[place] = found;
                     post(graph_.id_of(place), true);
                   }
                 }
               });
    };
    const std::size_t start = found_;
    graph_.is_whole() ? follow_edges([](VertexId, bool) {}) : graph_.send<bool>(follow_edges, find);
    // A wide level's lists are then read in the order in which they lie.
    if (found_ - start > graph_.size() / 64)
      vector_sort(order_.span().subspan(start, found_ - start));
  }

  LocalGraph& graph_;
  Array<SearchStage> stages_ = graph_.array<SearchStage>();
  Array<ScaledNumber> values_ = graph_.array<ScaledNumber>();
  Array<std::uint32_t> order_ =
      graph_.array<std::uint32_t>(graph_.size());  // in which they were found
  Array<std::uint32_t> ends_;                      // of the levels, in that
  std::size_t found_ = 0;
};

// A step takes some of the sources that wait.
class Dependencies {
 public:
  enum SourceRole : std::uint64_t { no_source, waiting_source, done_source };
  // The sum of its dependencies, as its whole part and its fraction in 63 bits, and its role.
  using State = std::array<std::uint64_t, 3>;
  static constexpr EdgeViews views{.lists = EdgeViews::Kind::directed};
  static constexpr std::size_t bytes_per_vertex = 64;

  Dependencies(Graph& graph, std::uint64_t samples, std::uint64_t seed)
      : all_(graph), graph_(graph.local()), samples_(samples), seed_(seed) {}

  // The sources are those that draw least, and no two draw the same.
  void start(const Array<State>& state) const {
    const auto draws = graph_.array<std::uint64_t>(graph_.size());
    for (std::size_t v = 0; v < graph_.size(); ++v) draws[v] = draw_at(seed_, graph_.id_of(v));
    vector_sort(draws.span());
    std::uint64_t last = 0;
    for (std::uint64_t bit = std::uint64_t{1} << 63U; bit > 0; bit /= 2) {
      const auto below =
          static_cast<std::uint64_t>(std::ranges::lower_bound(draws, last + bit) - draws.begin());
      last += graph_.sum(below) < samples_ ? bit : 0;
    }
    for (std::size_t v = 0; v < graph_.size(); ++v)
      state[v] = {0, 0, draw_at(seed_, graph_.id_of(v)) <= last ? waiting_source : no_source};
  }

  // Returns how many still wait.
  double step(const Array<State>& state) {
    if (!search_) {
      if (!graph_.is_whole()) copy_ = graph_.copy([](std::size_t) { return true; }, 48);
      search_.emplace(copy_ ? *copy_ : graph_);
    }
    const std::vector<VertexId> sources = take_sources(state);
    const auto add = [&](std::size_t v, Uint128 amount) {
      amount += Uint128{state[v][0]} << 63U | state[v][1];
      state[v] = {static_cast<std::uint64_t>(amount >> 63U),
                  static_cast<std::uint64_t>(amount) & INT64_MAX, state[v][2]};
    };
    if (!copy_) {
      for (const VertexId source : sources)
        search_->run(all_.own(source),
                     [&](std::size_t v, double dependency) { add(v, in_fixed_point(dependency)); });
    } else {
      const auto sums = copy_->array<Uint128>();
      for (auto i = static_cast<std::size_t>(all_.comm().rank()); i < sources.size();
           i += all_.comm().ranks())
        search_->run(sources[i], [&](std::size_t id, double dependency) {
          sums[id] += in_fixed_point(dependency);
        });
      const auto produce = [&](const auto& post) {
        for (VertexId id = 0; id < sums.size(); ++id) {
          if (sums[id] != 0) post(id, sums[id]);
        }
      };
      graph_.send<Uint128>(produce, add);
    }
    return all_.sum([&](std::size_t v) { return state[v][2] == waiting_source ? 1.0 : 0.0; });
  }

  // As NetworkX normalizes it. A source is no end of a path that passes it.
  static double score_of(const State& state, std::uint64_t vertices, std::uint64_t samples) {
    const std::uint64_t sources = std::min(samples, vertices) - (state[2] == no_source ? 0 : 1);
    const double sum = static_cast<double>(state[0]) + static_cast<double>(state[1]) * 0x1p-63;
    return sum == 0 ? 0 : sum / (static_cast<double>(sources) * static_cast<double>(vertices - 2));
  }

 private:
  static Uint128 in_fixed_point(double dependency) {
    const auto whole = static_cast<std::int64_t>(dependency);
    const auto fraction =
        static_cast<std::int64_t>((dependency - static_cast<double>(whole)) * 0x1p63);
    return static_cast<Uint128>(Int128{whole} << 63U | fraction);
  }

  std::vector<VertexId> take_sources(const Array<State>& state) const {
    Comm& comm = all_.comm();
    // Enough to busy many ranks, but not by their number, or the checkpoints would depend on it.
    const std::uint64_t most =
        std::clamp<std::uint64_t>(std::min(samples_, graph_.total_vertices()) / 8, 32, 1024);
    std::uint64_t place = comm.sum_before(static_cast<std::uint64_t>(
        std::ranges::count_if(state, [](const State& one) { return one[2] == waiting_source; })));
    std::vector<VertexId> own;
    for (std::size_t v = 0; v < graph_.size() && place < most; ++v) {
      if (state[v][2] != waiting_source) continue;
      state[v][2] = done_source;
      own.push_back(graph_.id_of(v));
      ++place;
    }
    std::vector<VertexId> sources;
    for (const std::vector<VertexId>& of_rank : comm.all_gather(own))
      sources.insert(sources.end(), of_rank.begin(), of_rank.end());
    return sources;
  }

  Graph& all_;
  LocalGraph& graph_;
  std::uint64_t samples_;
  std::uint64_t seed_;
  std::unique_ptr<LocalGraph> copy_;
  std::optional<DependencySearch> search_;
};

}  // namespace jobs

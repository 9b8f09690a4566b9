#pragma once

// Strongly connected components: each vertex with the least id among those that it leads to and
// that lead back.
//
// The method is Multistep (Slota, Rajamanickam and Madduri, 2014). A search forward and one back
// from a well-linked pivot find the giant component that most graphs have. Trimming takes the
// vertices without an edge in or out. What is left is coloured, unless it fits one rank: then
// Tarjan's method finishes it, which long chains do not slow.

#include "jobs.h"

namespace jobs {

// Tarjan's method on a whole graph, in Pearce's form and without recursion. Calls `found(v,
// label)`.
template <class Found>
void find_components_by_tarjan(const LocalGraph& graph, Found found) {
  struct OpenVertex {
    std::uint32_t vertex;
    std::uint32_t index;
    std::uint32_t next_edge;
  };
  constexpr std::uint32_t done = UINT32_MAX;
  const auto lowest = graph.array<std::uint32_t>();      // the least index that it reaches, from 1
  const auto unassigned = graph.array<std::uint32_t>();  // by index
  const auto path = graph.array<OpenVertex>();
  std::uint32_t count = 0;
  std::size_t depth = 0;
  const auto enter = [&](std::uint32_t v) {
    unassigned[count++] = v;
    path[depth++] = {v, lowest[v] = count, 0};
  };
  for (std::uint32_t root = 0; root < graph.size(); ++root) {
    if (lowest[root] == 0) enter(root);
    while (depth > 0) {
      auto& [v, index, next_edge] = path[depth - 1];
      const LocalGraph::Places targets = graph.out(v);
      for (; next_edge < targets.size() && lowest[targets[next_edge]] != 0; ++next_edge)
        lowest[v] = std::min(lowest[v], lowest[targets[next_edge]]);
      if (next_edge < targets.size()) {
        enter(targets[next_edge]);
        continue;
      }
      --depth;
      if (lowest[v] != index) continue;
      const auto members =
          unassigned.span().subspan(index - 1, std::exchange(count, index - 1) - (index - 1));
      const VertexId label = graph.id_of(std::ranges::min(members));
      for (const std::uint32_t member : members) {
        lowest[member] = done;
        found(member, label);
      }
    }
  }
}

// Until a vertex has its label, its state is the part of the graph that holds its component.
class StrongComponents {
 public:
  using State = VertexId;
  static constexpr EdgeViews views{.lists = EdgeViews::Kind::directed};
  static constexpr std::size_t bytes_per_vertex = 100;

  explicit StrongComponents(Graph& graph) : all_(graph), graph_(graph.local()) {}

  static void start(const Array<State>& state) { std::ranges::fill(state, untouched); }

  // Returns how many vertices are left.
  double step(const Array<State>& state) {
    if (graph_.max(graph_.size() > 0 && state[0] == untouched ? 1 : 0) > 0) {
      search_from_pivot(state);
    } else if (const auto rest =
                   graph_.copy([&](std::size_t v) { return is_open(state[v]); }, 20)) {
      find_components_by_tarjan(*rest, [&](std::size_t place, VertexId label) {
        if (const auto v = all_.own(rest->id_of(place))) state[*v] = label;
      });
    } else {
      colour(state, count_open(state));
    }
    return static_cast<double>(count_open(state));
  }

 private:
  using Colour = std::array<std::uint64_t, 2>;  // a draw, and the root that drew it

  static constexpr State first_part = State{1} << 63U;
  static constexpr State untouched = UINT64_MAX;
  static bool is_open(State state) { return state >= first_part; }

  std::uint64_t count_open(const Array<State>& state) const {
    return graph_.sum(static_cast<std::uint64_t>(std::ranges::count_if(state, is_open)));
  }

  LocalGraph::Places next_to(std::size_t v, bool forward) const {
    return forward ? graph_.out(v) : graph_.in(v);
  }

  // Sets `bit` for all that the work leads to along edges that `admits` takes. False if it gave up.
  template <class Admits>
  bool search(Worklist& work, bool forward, const Array<std::uint8_t>& marks, std::uint8_t bit,
              Admits admits, std::uint64_t patience = UINT64_MAX) {
    const auto reach = [&, of = marks.data()](std::size_t place) {
      if ((of[place] & bit) != 0) return;
      of[place] |= bit;
      work.add(place);
    };
    const auto visit = [&](std::size_t v) {
      for (const std::uint32_t place : next_to(v, forward)) {
        if (admits(v, place)) reach(place);
      }
    };
    return graph_.work_off(
        work, visit, [](std::size_t) { return true; }, [&](std::size_t v, bool) { reach(v); },
        patience);
  }

  std::optional<std::size_t> choose_pivot() const {
    std::pair<std::uint64_t, std::size_t> best;
    for (std::size_t v = 0; v < graph_.size(); ++v)
      best = std::max(best, {graph_.in(v).size() * graph_.out(v).size(), v});
    const bool has_best = graph_.max(best.first) == best.first && best.first > 0;
    return all_.own(graph_.min(has_best ? graph_.id_of(best.second) : UINT64_MAX));
  }

  void search_from_pivot(const Array<State>& state) {
    constexpr std::uint64_t patience = 3000;  // then the graph is too thin for searching together
    const std::optional<std::size_t> pivot = choose_pivot();
    const auto marks = graph_.array<std::uint8_t>();
    Worklist work = graph_.worklist(Worklist::Kind::last_in_first_out);
    const auto search_all = [&](bool forward, std::uint8_t bits) {
      if (pivot) marks[*pivot] |= bits;
      if (pivot) work.add(*pivot);
      return search(
          work, forward, marks, bits, [](std::size_t, std::size_t) { return true; }, patience);
    };
    const bool has_ended =
        graph_.is_symmetric() ? search_all(true, 3) : search_all(true, 1) && search_all(false, 2);
    const auto is_in_giant = [&](std::uint8_t mark) { return has_ended && mark == 3; };
    const auto own = marks.span().first(graph_.size());
    const auto first =
        static_cast<std::size_t>(std::ranges::find_if(own, is_in_giant) - own.begin());
    const VertexId label = graph_.min(first < own.size() ? graph_.id_of(first) : UINT64_MAX);
    for (std::size_t v = 0; v < graph_.size(); ++v) {
      const bool is_trimmed = graph_.in(v).empty() || graph_.out(v).empty();
      state[v] = is_in_giant(marks[v]) ? label : (is_trimmed ? graph_.id_of(v) : first_part);
    }
  }

  // Each vertex takes the least of random colours among those that lead to it. A vertex that keeps
  // its own then finds its component by a search back, and each colour's rest becomes a part.
  void colour(const Array<State>& state, std::uint64_t seed) {
    const bool forward = draw_at(seed, 0) % 2 == 0;  // either may split a graph badly
    const auto parts = graph_.array<State>();
    const auto colours = graph_.array<Colour>();
    std::ranges::copy(state, parts.begin());
    graph_.share(parts);
    Worklist work = graph_.worklist();
    for (std::size_t place = 0; place < graph_.places(); ++place) {
      colours[place] = {draw_at(seed, graph_.id_of(place)), graph_.id_of(place)};
      if (place < graph_.size() && is_open(parts[place])) work.add(place);
    }
    const auto offer = [&](std::size_t place, Colour colour) {
      if (colour >= colours[place]) return;
      colours[place] = colour;
      work.add(place);
    };
    const auto visit = [&](std::size_t v) {
      for (const std::uint32_t place : next_to(v, forward)) {
        if (parts[place] == parts[v]) offer(place, colours[v]);
      }
    };
    graph_.work_off(
        work, visit, [&](std::size_t place) { return colours[place]; }, offer);
    graph_.share(colours);

    const auto marks = graph_.array<std::uint8_t>();
    for (std::size_t v = 0; v < graph_.size(); ++v) {
      marks[v] = is_open(parts[v]) && colours[v][1] == graph_.id_of(v) ? 1 : 0;
      if (marks[v] != 0) work.add(v);
    }
    search(work, !forward, marks, 1,
           [&](std::size_t v, std::size_t place) { return colours[place] == colours[v]; });
    label_marked(state, marks, colours);
  }

  // A component's least id is found at its root.
  void label_marked(const Array<State>& state, const Array<std::uint8_t>& marks,
                    const Array<Colour>& colours) {
    const auto roots = graph_.array<VertexId>(graph_.size());
    const auto ids = graph_.array<VertexId>(graph_.size());
    const auto labels = graph_.array<VertexId>(graph_.size());
    for (std::size_t v = 0; v < graph_.size(); ++v) {
      roots[v] = colours[v][1];
      ids[v] = marks[v] != 0 ? graph_.id_of(v) : UINT64_MAX;
      labels[v] = UINT64_MAX;
    }
    Pointers to_roots = graph_.point_at(roots);
    to_roots.scatter(ids, labels, UINT64_MAX,
                     [](VertexId a, VertexId b) { return std::min(a, b); });
    to_roots.gather(labels, labels);
    for (std::size_t v = 0; v < graph_.size(); ++v) {
      if (is_open(state[v])) state[v] = marks[v] != 0 ? labels[v] : first_part + roots[v];
    }
  }

  Graph& all_;
  LocalGraph& graph_;
};

}  // namespace jobs

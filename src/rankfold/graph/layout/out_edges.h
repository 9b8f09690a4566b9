#pragma once

#include "rankfold/engine/shuffle.h"
#include "rankfold/graph/layout/id_list.h"
#include "rankfold/graph/layout/mirrors.h"
#include "rankfold/graph/run/active_vertices.h"

namespace rankfold::detail {

// A rank's edges by their sources. An edge stays with its target, so a hub's links are spread over
// all ranks, and its value travels to each of them once. Everything is collective.
class OutEdges : Immovable {
 public:
  OutEdges(Engine& engine, const Adjacency& graph, EdgeWeights weights, CheckFit check);

  enum class Targets { all, unreached };

  // Sends the values of the chosen vertices along their edges, and puts in their place the targets
  // for which `update(from, to, weight)` is true. A target meets its sources in order of id.
  template <Targets which, class T, class Update>
  void push(ActiveVertices& active, T* values, Update update) {
    EdgesVisited visited;
    const T* const arrived = send(active, values, visited.again);
    if constexpr (which == Targets::unreached) {
      for (const std::uint32_t vertex : active.fresh().members()) set_bit(active.reached(), vertex);
    }
    active.fresh().clear();
    arrivals_.sort();
    const auto local = engine_.comm.agreement().forbid_collectives();
    if (weights_.size() == 0) {
      visited.all =
          follow<which>(arrived, values, active, update, [](std::uint64_t) { return 1.0; });
    } else {
      visited.all =
          follow<which>(arrived, values, active, update,
                        [weights = weights_.data()](std::uint64_t edge) { return weights[edge]; });
    }
    arrivals_.clear();
    active.count(visited);
  }

 private:
  static constexpr std::uint32_t again_bit = 1U << 31;
  static constexpr std::size_t look_ahead = 32;  // edges; the targets' array is that much longer

  template <class T>
  const T* send(ActiveVertices& active, const T* values, std::uint64_t& edges_again) {
    const std::size_t words = (sizeof(T) * (starts_.size() - 2) + 7) / 8;
    if (inbox_.size() < words) inbox_ = Array<std::uint64_t>(engine_.pool, words);
    char* const inbox = reinterpret_cast<char*>(inbox_.data());
    const auto receive = [&](std::string_view items) {
      for (std::size_t at = 0; at < items.size(); at += 4 + sizeof(T)) {
        const auto marked = load<std::uint32_t>(items.data() + at);
        const std::uint32_t place = marked & ~again_bit;
        std::memcpy(inbox + sizeof(T) * place, items.data() + at + 4, sizeof(T));
        arrivals_.add(place);
        if (marked != place) edges_again += starts_[place + 1] - starts_[place];
      }
    };
    receive_ = receive;
    for (const std::uint32_t vertex : active.fresh().members()) {
      const std::uint32_t mark = active.is_chosen_again(vertex) ? again_bit : 0;
      for (const Mirrors::Mirror mirror : mirrors_.of(vertex)) {
        shuffle_->add(mirror.rank, [&](Bytes& out) {
          out.append_fixed(mirror.place | mark);
          out.append_fixed(values[vertex]);
        });
      }
    }
    shuffle_->drain();
    receive_.reset();
    return reinterpret_cast<const T*>(inbox);
  }

  template <Targets which, class T, class Update, class WeightOf>
  [[gnu::noinline]] std::uint64_t follow(const T* arrived, T* values, ActiveVertices& active,
                                         Update update, WeightOf weight_of) const {
    const std::span<const std::uint32_t> places = arrivals_.members();
    const std::uint64_t* const starts = starts_.data();
    const std::uint32_t* const targets = targets_.data();
    std::uint64_t* const reached = active.reached();
    VertexSet& changed = active.fresh();
    std::uint64_t visited = 0;
    for (std::size_t i = 0; i < places.size(); ++i) {
      const std::uint64_t soon = starts[places[std::min(i + 8, places.size() - 1)]];
      __builtin_prefetch(&starts[places[std::min(i + 16, places.size() - 1)]]);
      __builtin_prefetch(&targets[soon]);
      if (weights_.size() > 0) __builtin_prefetch(&weights_[soon]);
      const T from = arrived[places[i]];
      const std::uint64_t end = starts[places[i] + 1];
      visited += end - starts[places[i]];
      for (std::uint64_t edge = starts[places[i]]; edge < end; ++edge) {
        const std::uint32_t target = targets[edge];
        if constexpr (which == Targets::all) {
          __builtin_prefetch(&values[targets[edge + look_ahead]]);
        } else if (has_bit(reached, target)) [[likely]] {
          continue;
        }
        if (!update(from, values[target], weight_of(edge))) continue;
        changed.add(target);
        if constexpr (which == Targets::unreached) set_bit(reached, target);
      }
    }
    return visited;
  }

  void transpose(const Adjacency& graph, const IdList& sources, EdgeWeights weights);

  Engine& engine_;
  Array<std::uint64_t> starts_;  // of each source's edges, by its place among this rank's sources
  Array<std::uint32_t> targets_;
  Array<double> weights_;
  Mirrors mirrors_;
  Array<std::uint64_t> inbox_;  // a value for each source
  VertexSet arrivals_;
  std::optional<FunctionRef<void(std::string_view)>> receive_;
  std::optional<Shuffle> shuffle_;
};

}  // namespace rankfold::detail

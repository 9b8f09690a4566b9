#pragma once

#include "graph/pagerank/scores.h"

namespace jobs {

using NamedWeights = Dataset<std::string, double>;

// Personalized PageRank: jumps go to the listed vertices, by their weights.
class PersonalScores : public Scores {
 public:
  static constexpr std::size_t bytes_per_vertex = Scores::bytes_per_vertex + 8;

  PersonalScores(Graph& graph, double damping, bool classic, const NamedWeights& listed,
                 bool is_file)
      : Scores(graph, damping, classic) {
    jumps_ = graph.array<double>();
    const auto add = [&](std::size_t v, double weight) { jumps_[v] += weight; };
    NamedWeights unknown = graph.match(listed, add);
    // Only the graph can tell whether the line "Apollo 11" is a name, or a name and its weight.
    if (is_file && unknown.size() == listed.size() && unknown.filter(has_no_number).size() == 0)
      unknown = graph.match(unknown.map<std::string, double>(split_off_number), add);
    for (const auto& [name, weight] : unknown.take(1).broadcast()) graph.find(name);  // which fails

    const double total = graph.sum([&](std::size_t v) { return jumps_[v]; });
    if (total == 0) throw Error("--personalize-from has no vertex with a weight above 0");
    if (std::isinf(total)) throw Error("overflow: the weights of --personalize-from are too large");
    for (double& share : jumps_) share /= total;
  }

 private:
  static std::optional<double> number_at_end(std::string_view line) {
    const std::size_t blank = line.rfind(' ');
    const auto number =
        blank == npos ? std::nullopt : parse_exactly<double>(line.substr(blank + 1));
    return number >= 0 ? number : std::nullopt;
  }
  static bool has_no_number(const std::string& line, double weight) {
    return weight != 1 || !number_at_end(line);
  }
  static constexpr auto split_off_number = [](const std::string& line, double, auto& emit) {
    emit(trim(std::string_view(line).substr(0, line.rfind(' '))), number_at_end(line).value_or(0));
  };
};

}  // namespace jobs

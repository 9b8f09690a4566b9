#pragma once

#include "jobs.h"

namespace jobs {

using Labels = Dataset<std::string, VertexId>;

// Each vertex with the name of the vertex that labels it. `names` has those that label any.
inline Dataset<std::string, std::string> with_named_labels(
    const Labels& labels, const Dataset<VertexId, std::string>& names) {
  const auto ask = [](const std::string&, VertexId label, auto& want) { want(label); };
  const auto answer = [](const std::string& name, VertexId, const auto& found, auto& emit) {
    emit(name, *found[0]);
  };
  return labels.look_up<std::string, std::string>(names, ask, answer);
}

// The same where a label's vertex has that label itself.
inline Dataset<std::string, std::string> with_named_labels(const Labels& labels) {
  // A vertex's id is its place in the order of names.
  const auto if_root = [](const std::string& name, std::pair<VertexId, std::uint64_t> ids,
                          auto& emit) {
    if (ids.first == ids.second) emit(ids.first, name);
  };
  return with_named_labels(labels, labels.with_positions().map<VertexId, std::string>(if_root));
}

}  // namespace jobs

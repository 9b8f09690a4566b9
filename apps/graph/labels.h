#pragma once

#include "jobs.h"

namespace jobs {

// Each vertex with the name of the vertex that labels it. `names` has those that label any.
inline Dataset<std::string, std::string> with_named_labels(
    const Dataset<std::string, VertexId>& labels, const Dataset<VertexId, std::string>& names) {
  const auto ask = [](const std::string&, VertexId label, auto& want) { want(label); };
  const auto answer = [](const std::string& name, VertexId, const auto& found, auto& emit) {
    emit(name, *found[0]);
  };
  return labels.look_up<std::string, std::string>(names, ask, answer);
}

}  // namespace jobs

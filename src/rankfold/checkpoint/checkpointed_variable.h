#pragma once

#include <functional>
#include <optional>
#include <string>

#include "rankfold/comm/via_root.h"
#include "rankfold/encoding/value_codec.h"
#include "rankfold/engine/engine.h"

namespace rankfold::detail {

// Registers a variable that stages change, so that checkpoints hold it while this object lives. On
// save, all ranks' values are merged with `combine`. On resume, rank 0 gets the merged value and
// the others their initial one.
class CheckpointedVariable : Immovable {
 public:
  template <class T, class Combine>
  CheckpointedVariable(Engine& engine, T& value, Combine combine)
      : encode([&value] { return encode_value(value); }),
        merge([combine](std::string_view a, std::string_view b) {
          return encode_value<T>(combine(decode_value<T>(a), decode_value<T>(b)));
        }),
        restore([&value, start = value](std::optional<std::string_view> saved) {
          value = saved ? decode_value<T>(*saved) : start;
        }),
        engine_(engine.shared_from_this()) {
    engine.variables.push_back(this);
  }
  ~CheckpointedVariable() { std::erase(engine_->variables, this); }

  // Collective. All ranks' values as one, encoded, on every rank.
  std::string total() const {
    return fold_at_root(engine_->comm, encode(), [&](std::vector<std::string>& all) {
      for (std::size_t rank = 1; rank < all.size(); ++rank) all[0] = merge(all[0], all[rank]);
      return all[0];
    });
  }

  const std::function<std::string()> encode;
  const std::function<std::string(std::string_view, std::string_view)> merge;
  const std::function<void(std::optional<std::string_view>)> restore;

 private:
  std::shared_ptr<Engine> engine_;
};

}  // namespace rankfold::detail

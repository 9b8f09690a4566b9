#pragma once

#include <functional>
#include <memory>

#include "rankfold/engine/local_pairs.h"

namespace rankfold::detail {

// Whether a pass must see the items in their order.
enum class Order { needed, any };

// A dataset without its types.
class Pairs : Immovable {
 public:
  enum class State {
    in_order,
    by_key,    // different keys, in order
    unsorted,  // different keys in hash order, to be sorted when their order is first needed
  };

  // A string key is its own encoding, which others may start with. Hence `has_text_keys`.
  Pairs(std::unique_ptr<LocalPairs> own, State state, bool has_text_keys);
  // Pairs that are loaded when they are first needed. Rank 0 stands for all `count` until then.
  using Load = std::function<std::unique_ptr<LocalPairs>()>;
  Pairs(Engine& engine, Load load, std::uint64_t count, State state, bool has_text_keys);

  Engine& engine() const { return *engine_; }
  std::uint64_t number() const { return number_; }  // in its job
  State state() const { return state_; }
  bool has_text_keys() const { return has_text_keys_; }
  LocalPairs& own(Order order);  // collective if it has to sort
  std::uint64_t own_count() const { return own_ ? own_->count() : count_to_load_; }

  std::function<void()> on_use = [] {};

 private:
  EngineRef engine_;
  std::unique_ptr<LocalPairs> own_;
  Load load_;
  std::uint64_t count_to_load_ = 0;
  State state_;
  bool has_text_keys_;
  std::uint64_t number_;
};

// All are collective.

std::unique_ptr<LocalPairs> concatenated(Pairs& first, Pairs& second);
std::unique_ptr<LocalPairs> first_pairs(Pairs& pairs, std::uint64_t count);
// Every rank's pairs, in order, on every rank.
std::string pairs_of_all_ranks(Pairs& pairs, Order order);

// A side whose partner may be missing is encoded as an optional.
struct JoinKind {
  bool keeps_left = false;
  bool keeps_right = false;
};
std::unique_ptr<LocalPairs> joined(Pairs& left, Pairs& right, JoinKind kind);

}  // namespace rankfold::detail

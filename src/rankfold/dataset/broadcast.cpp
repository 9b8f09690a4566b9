#include "rankfold/dataset/broadcast.h"

#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/checkpoint/stage_run.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

// As a stage, so that a loop which broadcasts a little in each round leaves no file for each.
std::optional<std::string> pairs_if_few(Pairs& pairs) {
  Engine& engine = pairs.engine();
  std::optional<std::string> all;
  const CheckpointedVariable kept(engine, all,
                                  [](const auto& of_root, const auto&) { return of_root; });
  run_stage(engine, {"broadcast"}, [&](StageRun&) {
    if (engine.comm.sum(pairs.own(Order::any).bytes()) > 64 * kib) return StageResult{};
    std::string few = pairs_of_all_ranks(pairs, Order::needed);
    if (engine.comm.is_root()) all = std::move(few);
    return StageResult{};
  });
  return engine.comm.broadcast(all);
}

}  // namespace

std::string pairs_to_broadcast(Pairs& pairs, std::size_t bytes_each) {
  Engine& engine = pairs.engine();
  if (auto few = engine.journal == nullptr ? std::nullopt : pairs_if_few(pairs))
    return std::move(*few);
  const LocalPairs& own = pairs.own(Order::any);
  const std::uint64_t total = engine.comm.sum(own.bytes() + own.count() * bytes_each);
  if (total > std::min(shares::broadcast.of(engine.budget), gib)) {
    throw Error("a dataset of " + show_size(total) +
                " is too large to broadcast; the limit is an eighth of --memory");
  }
  return pairs_of_all_ranks(pairs, Order::needed);
}

}  // namespace rankfold::detail

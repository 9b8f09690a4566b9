#pragma once

// Collectives that pass through rank 0, where an all_gather would move P times as much.

#include <vector>

#include "rankfold/comm/public/comm.h"

namespace rankfold::detail {

// `fold` turns all ranks' values into the one that all get.
template <class T, class Fold>
auto fold_at_root(Comm& comm, const T& mine, Fold fold) {
  std::vector<T> all = comm.gather(mine);
  using Result = decltype(fold(all));
  return comm.broadcast(comm.is_root() ? Result(fold(all)) : Result{});
}

// `answer` turns all ranks' values into a vector with an answer for each.
template <class T, class Answer>
auto ask_root(Comm& comm, const T& mine, Answer answer) {
  std::vector<T> all = comm.gather(mine);
  using Replies = decltype(answer(all));
  return comm.scatter(comm.is_root() ? answer(all) : Replies{});
}

// Scatters rank 0's items round-robin, calls `work` on each, and gathers the results on rank 0 in
// their order.
template <class Item, class Work>
auto parallel_map(Comm& comm, const std::vector<Item>& items, Work work) {
  using Results = std::vector<decltype(work(items.front()))>;
  Results results;
  if (!comm.any(!items.empty())) return results;
  std::vector<std::vector<Item>> shares(comm.is_root() ? comm.ranks() : 0);
  for (std::size_t i = 0; i < items.size(); ++i) shares[i % shares.size()].push_back(items[i]);
  Results own;
  for (const Item& item : comm.scatter(shares)) {
    own.push_back(work(item));
    comm.poll();
  }
  std::vector<Results> all = comm.gather(own);
  for (std::size_t i = 0; i < items.size(); ++i)
    results.push_back(std::move(all[i % all.size()][i / all.size()]));
  return results;
}

}  // namespace rankfold::detail

// Looks vertices up by name. The ranks hold sorted ranges of the names, so many names are matched
// by a merge join.

#include "rankfold/graph/layout/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "rankfold/base/public/strings.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/engine/shuffle.h"
#include "rankfold/engine/sort/sorter.h"
#include "rankfold/memory/shares.h"
#include "rankfold/text/public/edit_distance.h"

namespace rankfold::detail {
namespace {

constexpr std::size_t longest_compared = 200;
constexpr std::size_t most_suggested = 3;

[[noreturn]] void refuse_name(LocalPairs& names, std::string_view name) {
  using Nearest = std::set<std::pair<std::size_t, std::string>>;
  const auto keep = [](Nearest& nearest, Nearest::value_type one) {
    nearest.insert(std::move(one));
    if (nearest.size() > most_suggested) nearest.erase(std::prev(nearest.end()));
  };
  const std::string wanted = ascii_lower(name.substr(0, longest_compared));
  const std::size_t limit = std::clamp<std::size_t>((wanted.size() + 1) / 3, 1, 4);
  Nearest own;
  Observer no_observer;
  names.scan(Spool::Reader::keep, no_observer, [&](const EncodedPair& record) {
    const std::string other = ascii_lower(record.key.substr(0, longest_compared));
    const bool holds_it = wanted.size() > 2 && other.find(wanted) != npos;
    const std::size_t distance = edit_distance(wanted, other, limit);
    if (distance <= limit || holds_it) keep(own, {distance, excerpt(record.key)});
  });
  Nearest of_all;
  for (const Nearest& of_rank : names.engine().comm.all_gather(own)) {
    for (const auto& one : of_rank) keep(of_all, one);
  }
  std::vector<std::string> shown;
  for (const auto& one : of_all) shown.push_back(one.second);
  throw Error(fmt::format("the graph has no vertex {}{}{}", excerpt(name),
                          shown.empty() ? "" : "; near names are ", fmt::join(shown, ", ")));
}

// The ranks that have any vertices, under their first names.
std::vector<std::pair<std::string, int>> first_names(LocalPairs& names) {
  Comm& comm = names.engine().comm;
  std::optional<std::string> own;
  Spool::Reader reader(names.seal(), Spool::Reader::keep);
  if (EncodedPair record; reader.next(record)) own = record.key;
  std::vector<std::pair<std::string, int>> firsts;
  for (int rank = 0; const std::optional<std::string>& first : comm.all_gather(own)) {
    if (first) firsts.emplace_back(*first, rank);
    ++rank;
  }
  return firsts;
}

}  // namespace

VertexId find_vertex(const Ownership& vertices, LocalPairs& names, std::string_view name) {
  VertexId found = UINT64_MAX;
  VertexId id = vertices.first();
  Observer no_observer;
  names.scan(Spool::Reader::keep, no_observer, [&](const EncodedPair& record) {
    if (record.key == name) found = id;
    ++id;
  });
  found = names.engine().comm.min(found);
  if (found == UINT64_MAX) refuse_name(names, name);
  return found;
}

std::unique_ptr<LocalPairs> match_names(LocalPairs& names, LocalPairs& pairs,
                                        FunctionRef<void(std::size_t, std::string_view)> visit) {
  Engine& engine = names.engine();
  const auto firsts = first_names(names);
  Sorter sorter(engine, engine.pool.share(shares::sorter_of_names));
  Bytes order;
  Shuffle shuffle(engine, [&](std::string_view arrived) {
    for_each_pair(arrived, [&](const EncodedPair& pair) {
      using NameAndValue = std::pair<std::string, std::string>;
      sorter.add(encode_key<NameAndValue>(order, std::pair(pair.key, pair.value)), pair.whole);
    });
  });
  pairs.scan(Spool::Reader::drain, shuffle, [&](const EncodedPair& pair) {
    const auto after = std::ranges::partition_point(
        firsts, [&](const auto& first) { return first.first <= pair.key; });
    const int owner = after == firsts.begin() ? 0 : after[-1].second;
    shuffle.add(static_cast<std::size_t>(owner), [&](Bytes& out) { out.append(pair.whole); });
  });
  shuffle.finish();

  auto unknown = std::make_unique<LocalPairs>(engine);
  unknown->start_own_segment();
  const auto local = engine.comm.agreement().forbid_collectives();
  Spool::Reader reader(names.seal(), Spool::Reader::keep);
  EncodedPair name;
  bool has_name = reader.next(name);
  std::size_t vertex = 0;
  for (EncodedPair sorted; sorter.next(sorted);) {
    const EncodedPair pair = pair_at(sorted.value.data());
    for (; has_name && name.key < pair.key; ++vertex) has_name = reader.next(name);
    if (has_name && name.key == pair.key) {
      visit(vertex, pair.value);
    } else {
      unknown->add_raw(pair.key, pair.value);
    }
  }
  return unknown;
}

}  // namespace rankfold::detail

// The part of Partition that contracts its groups. Each rank adds up the edges of its own members
// of a group, and sends that row to the group's new owner, which merges the ranks' rows. Nothing is
// sorted, and the rows wait in a spool, which can spill.

#include <numeric>

#include "rankfold/graph/public/partition.h"

namespace rankfold {

using namespace detail;

namespace {

// A part of a row is this, and then the ids and the weights of so many neighbours, as varints.
struct RowHeader {
  std::uint32_t vertex;
  std::uint16_t edges;
  std::uint16_t bytes;
};
constexpr std::size_t most_edges_in_part = 1024;

// Calls `visit(vertex, ids, weights)` for each part.
template <class Visit>
void for_each_row_part(Spool& rows, Spool::Reader::Mode mode, Visit visit) {
  std::vector<char> bytes(2 * longest_varint * most_edges_in_part);
  std::array<std::uint64_t, most_edges_in_part> ids;
  std::array<std::uint64_t, most_edges_in_part> weights;
  for (Spool::Reader reader(rows, mode); !reader.done();) {
    RowHeader header{};
    reader.copy_to(reinterpret_cast<char*>(&header), sizeof header);
    reader.copy_to(bytes.data(), header.bytes);
    const char* next = bytes.data();
    for (std::size_t i = 0; i < header.edges; ++i) {
      ids[i] = get_varint(next);
      weights[i] = get_varint(next);
    }
    visit(header.vertex, std::span<const VertexId>(ids.data(), header.edges), weights.data());
  }
}

}  // namespace

struct Partition::GroupMembers {
  Array<std::uint32_t> starts;
  Array<std::uint32_t> vertices;
  Array<std::uint64_t> edges;  // of each group's members, with one for each self-loop

  std::span<const std::uint32_t> of(Group group) const {
    return {vertices.data() + starts[group], vertices.data() + starts[group + 1]};
  }
};

Partition::GroupMembers Partition::list_members() const {
  GroupMembers members{graph_.array<std::uint32_t>(group_count() + 2),
                       graph_.array<std::uint32_t>(own_),
                       graph_.array<std::uint64_t>(group_count())};
  for (std::size_t v = 0; v < own_; ++v) {
    ++members.starts[groups_[v] + 2];
    members.edges[groups_[v]] += graph_.in(v).size() + 1;
  }
  std::inclusive_scan(members.starts.begin(), members.starts.end(), members.starts.begin());
  for (std::uint32_t v = 0; v < own_; ++v) members.vertices[members.starts[groups_[v] + 1]++] = v;
  return members;
}

// The new vertices are divided among the ranks by their members' edges.
Ownership Partition::number_groups(const GroupMembers& members, const Array<VertexId>& ids) {
  Comm& comm = graph_.engine_.comm;
  const Array<std::uint64_t>& costs = ids;
  for (Group group = 0; group < group_count(); ++group)
    costs[group] = members.edges[group] + edges_per_vertex_cost * members.of(group).size();
  graph_.send<std::uint64_t>(
      [&](const auto& post) {
        for (auto group = static_cast<Group>(own_); group < group_count(); ++group) {
          if (!members.of(group).empty()) post(label_of(group), costs[group]);
        }
      },
      [&](std::size_t group, std::uint64_t cost) { costs[group] += cost; });

  const Array<Group> used = graph_.array<Group>(own_);
  std::size_t count = 0;
  std::uint64_t own_cost = 0;
  for (Group group = 0; group < own_; ++group) {
    own_cost += costs[group];
    if (costs[group] > 0) used[count++] = group;
  }
  const std::uint64_t share = comm.sum(own_cost) / comm.ranks() + 1;
  std::uint64_t cost_before = comm.sum_before(own_cost);
  VertexId next = comm.sum_before(count);
  std::vector<std::uint64_t> counts(comm.ranks());
  for (const Group group : used.span().first(count)) {
    ++counts[cost_before / share];
    cost_before += std::exchange(ids[group], next++);
  }
  comm.sum(counts);
  publish(
      used.span().first(count), [&](Group group) { return ids[group]; },
      [&](Group group, VertexId id) { ids[group] = id; });
  return {counts, comm.rank()};
}

void Partition::send_edges(const GroupMembers& members, const Array<VertexId>& ids,
                           const Ownership& owners, Spool& arrived) {
  std::array<char, sizeof(RowHeader) + 2 * longest_varint * most_edges_in_part> part;
  std::array<WeightSums::WeightSum, most_edges_in_part> edges;
  const auto write_rows = [&](auto send) {
    for (Group group = 0; group < group_count(); ++group) {
      if (group % 4096 == 0) graph_.engine_.comm.poll();
      if (members.of(group).empty()) continue;
      std::size_t count = 0;
      const auto send_part = [&] {
        const std::size_t owner = owners.owner_of(ids[group]);
        char* const start = part.data() + sizeof(RowHeader);
        char* end = start;
        for (const auto [weight, other] : std::span(edges).first(count))
          end = put_varint(put_varint(end, ids[other]), weight);
        store(part.data(),
              RowHeader{static_cast<std::uint32_t>(ids[group] - owners.first_of(owner)),
                        static_cast<std::uint16_t>(std::exchange(count, 0)),
                        static_cast<std::uint16_t>(end - start)});
        send(owner, std::string_view(part.data(), end));
      };
      const auto add_members = [&](auto add) {
        for (const std::uint32_t& vertex : members.of(group)) {
          prefetch(members.vertices.span(),
                   static_cast<std::size_t>(&vertex - members.vertices.data()));
          for_each_edge(vertex, [&](std::uint32_t, Group other, std::uint64_t weight) {
            __builtin_prefetch(&ids[other]);
            add(other, weight);
          });
          add(group, graph_.loop_weight(vertex));
        }
      };
      sums_.sum(members.edges[group], group_count(), add_members,
                [&](Group other, std::uint64_t weight) {
                  edges[count++] = {weight, other};
                  if (count == edges.size()) send_part();
                });
      if (count > 0) send_part();
    }
  };
  const auto receive = [&](std::string_view parts) { arrived.append(parts); };
  if (graph_.is_whole())
    return write_rows([&](std::size_t, std::string_view bytes) { receive(bytes); });
  graph_.messenger_->exchange_bytes(
      [&](Shuffle& shuffle) {
        write_rows([&](std::size_t owner, std::string_view bytes) {
          shuffle.add(owner, [&](Bytes& out) { out.append(bytes); });
        });
      },
      receive);
}

void Partition::build_lists(LocalGraph& graph, Spool& arrived) {
  const std::size_t size = graph.size();
  const auto check = [&](std::optional<std::uint64_t> shared) {
    if (!shared)
      throw Error("a contracted graph does not fit: it needs a larger --memory, or more ranks");
  };
  // Counting the rows' edges rides on the one scan that the numbering makes.
  const Array<std::uint64_t> counts = graph.array<std::uint64_t>(size + 2);
  const auto scan = [&](Adjacency::VisitSources visit) {
    for_each_row_part(arrived, Spool::Reader::keep,
                      [&](std::size_t vertex, std::span<const VertexId> ids, const std::uint64_t*) {
                        counts[vertex + 2] += ids.size();
                        visit(ids);
                      });
  };
  PlaceNumbers numbers(graph.engine_, graph.vertices_, arrived.size() / 2, scan, check);
  std::inclusive_scan(counts.begin(), counts.end(), counts.begin());
  EdgeLists& lists = graph.in_ = EdgeLists(graph.engine_.pool, size, counts[size + 1], true);
  for_each_row_part(
      arrived, Spool::Reader::drain,
      [&](std::size_t vertex, std::span<const VertexId> ids, const std::uint64_t* weights) {
        const std::uint64_t at = std::exchange(counts[vertex + 1], counts[vertex + 1] + ids.size());
        for (std::size_t i = 0; i < ids.size(); ++i)
          lists.places[at + i] = numbers.place_of(ids[i]);
        std::copy_n(weights, ids.size(), lists.weights.data() + at);
      });

  graph.loops_ = graph.array<std::uint64_t>(size);
  const Array<std::uint32_t> in_row = graph.array<std::uint32_t>(numbers.size());
  std::uint64_t end = 0;
  for (std::size_t vertex = 0; vertex < size; ++vertex) {
    const std::uint64_t start = end;
    for (std::uint64_t edge = counts[vertex]; edge < counts[vertex + 1]; ++edge) {
      const std::uint32_t place = lists.places[edge];
      const std::uint64_t weight = lists.weights[edge];
      __builtin_prefetch(&in_row[lists.places[edge + 32]]);
      const std::uint64_t earlier = start + in_row[place];  // unless an earlier row wrote that
      if (place == vertex) {
        graph.loops_[vertex] += weight;
      } else if (earlier < end && lists.places[earlier] == place) {
        lists.weights[earlier] += weight;
      } else {
        in_row[place] = static_cast<std::uint32_t>(end - start);
        lists.places[end] = place;
        lists.weights[end++] = weight;
      }
    }
    lists.starts[vertex + 1] = end;
  }
  graph.find_mirrors(std::move(numbers).take_ghosts(), check);
}

Partition::Contraction Partition::contract(FunctionRef<void()> release) {
  require(move_count_ == 0, "all moves have been committed");
  Spool arrived(graph_.engine_.pool);
  Contraction result{nullptr, graph_.array<VertexId>(own_)};
  {
    const GroupMembers members = list_members();
    const Array<VertexId> ids = graph_.array<VertexId>(group_count());
    Ownership owners = number_groups(members, ids);
    send_edges(members, ids, owners, arrived);
    for (std::size_t v = 0; v < own_; ++v) result.ids[v] = ids[groups_[v]];
    result.graph.reset(new LocalGraph(graph_.engine_, std::move(owners), graph_.messenger_));
  }
  release();
  build_lists(*result.graph, arrived);
  return result;
}

}  // namespace rankfold

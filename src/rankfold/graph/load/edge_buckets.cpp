#include "rankfold/graph/load/edge_buckets.h"

#include <deque>

#include "rankfold/engine/sort/vector_sort.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {

template <class Edge>
EdgeBuckets<Edge>::EdgeBuckets(Engine& engine, const Ownership& vertices)
    : engine_(engine),
      vertices_(vertices),
      source_bits_(static_cast<int>(std::bit_width(vertices.total()))) {
  const auto target_bits = static_cast<int>(std::bit_width(vertices.count()));
  if (source_bits_ + target_bits > 64)
    throw Error("the graph has too many vertices for so few ranks");
  const std::size_t most = std::clamp<std::size_t>(
      engine.pool.share(shares::open_edge_buckets) / engine.pool.block_bytes(), 2, 512);
  const int bucket_bits =
      std::clamp(target_bits - 8, 0, static_cast<int>(std::bit_width(most)) - 1);
  bucket_shift_ = std::min(63, source_bits_ + target_bits - bucket_bits);
  for (int i = 0; i < std::max(2, 1 << bucket_bits); ++i)
    buckets_.push_back(std::make_unique<Spool>(engine.pool));
}

template <class Edge>
void EdgeBuckets<Edge>::drain(FunctionRef<void(std::span<Edge>)> take) {
  std::uint64_t largest = 0;
  for (const auto& bucket : buckets_) {
    bucket->seal();
    largest = std::max(largest, bucket->size());
  }
  const Array<Edge> room(
      engine_.pool,
      std::min<std::uint64_t>(largest, engine_.pool.share(shares::edge_sorter)) / sizeof(Edge));
  for (const auto& bucket : buckets_) drain(*bucket, room.span(), take);
}

// What does not fit the room, such as a hub's edges, is split into ranges first.
template <class Edge>
void EdgeBuckets<Edge>::drain(Spool& edges, std::span<Edge> room,
                              FunctionRef<void(std::span<Edge>)> take) {
  const auto in_chunks = [&](Spool::Reader::Mode mode, auto visit) {
    Spool::Reader reader(edges, mode);
    for (std::size_t left = edges.size() / sizeof(Edge); left > 0; engine_.comm.poll()) {
      const std::span<Edge> some = room.first(std::min(left, room.size()));
      reader.copy_to(reinterpret_cast<char*>(some.data()), some.size_bytes());
      left -= some.size();
      visit(some);
    }
  };
  Edge least = ~Edge{0};
  Edge greatest = 0;
  if (edges.size() > room.size_bytes()) {
    in_chunks(Spool::Reader::keep, [&](std::span<Edge> some) {
      least = std::min(least, *std::min_element(some.begin(), some.end()));
      greatest = std::max(greatest, *std::max_element(some.begin(), some.end()));
    });
  }
  if (least >= greatest) {
    return in_chunks(Spool::Reader::drain, [&](std::span<Edge> some) {
      vector_sort(some);
      take(some);
    });
  }
  constexpr unsigned most_parts = 16;
  int shift = 0;
  while ((greatest - least) >> shift >= most_parts) ++shift;
  std::deque<Spool> parts;
  while (parts.size() < most_parts) parts.emplace_back(engine_.pool);
  in_chunks(Spool::Reader::drain, [&](std::span<Edge> some) {
    for (const Edge& edge : some)
      parts[static_cast<std::size_t>((edge - least) >> shift)].append(bytes_of(&edge));
  });
  std::ranges::for_each(parts, &Spool::seal);
  for (Spool& part : parts) drain(part, room, take);
}

template class EdgeBuckets<std::uint64_t>;
template class EdgeBuckets<Uint128>;

}  // namespace rankfold::detail

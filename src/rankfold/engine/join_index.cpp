// The build side of a hash join: all pairs on every rank for a broadcast join, or one partition.

#include "rankfold/engine/join_index.h"

#include "rankfold/engine/shuffle.h"

namespace rankfold::detail {
std::uint64_t JoinIndex::bytes_for(LocalPairs& own) {
  return own.engine().comm.sum(own.bytes() + own.count() * bytes_for_each_pair) + padding;
}

bool JoinIndex::fits(LocalPairs& own) {
  return bytes_for(own) <= own.engine().pool.share(shares::join_index) &&
         own.engine().comm.sum(own.bytes()) <= most_bytes;
}

JoinIndex::JoinIndex(LocalPairs& own) {
  Engine& engine = own.engine();
  const Phase phase(engine.report, "index");
  copy_from_all(own);
  insert_all(engine, engine.comm.sum(own.count()));
}

JoinIndex::JoinIndex(Engine& engine, Array<char> pairs, std::uint64_t count)
    : pairs_(std::move(pairs)) {
  insert_all(engine, count);
}

void JoinIndex::insert_all(Engine& engine, std::uint64_t count) {
  // Fewer keys collide in a sparser table, which a small one can afford.
  const bool is_small = pairs_.size() + 8 * count * sizeof(IndexSlot) <
                        std::min(16 * mib, engine.pool.share(shares::join_index) / 8);
  slots_ = Array<IndexSlot>(engine.pool, (is_small ? 8 : 2) * count + 1);
  links_ = Array<Link>(engine.pool, count + 1);
  std::array<std::pair<std::uint32_t, std::uint64_t>, 64> batch;
  const char* at = pairs_.data();
  for (std::uint64_t done = 0; done < count; done += batch.size()) {
    const auto some = std::span(batch).first(std::min<std::uint64_t>(batch.size(), count - done));
    for (auto& [place, hash] : some) {
      const EncodedPair pair = pair_at(at);
      place = static_cast<std::uint32_t>(at - pairs_.data());
      hash = start(pair.key);
      at += pair.whole.size();
    }
    for (const auto& [place, hash] : some) insert(place, hash);
    if (done % (1U << 16U) == 0) engine.comm.poll();
  }
}

// In order: each rank sends its bytes to all, behind the place where they belong.
void JoinIndex::copy_from_all(LocalPairs& own) {
  Engine& engine = own.engine();
  std::vector<std::pair<std::uint32_t, std::uint64_t>> sizes;
  OnSegment measurer([&](std::uint32_t number) { sizes.emplace_back(number, 0); });
  own.scan(Spool::Reader::keep, measurer,
           [&](const EncodedPair& pair) { sizes.back().second += pair.whole.size(); });
  const SegmentPlaces places = place_segments(engine.comm, sizes);
  pairs_ = Array<char>(engine.pool, places.total + padding);
  const auto deliver = [&](std::string_view items) {
    for (const char* at = items.data(); at < items.data() + items.size();) {
      const std::size_t place = get_varint(at);
      const std::size_t size = get_varint(at);
      std::memcpy(pairs_.data() + place, at, size);
      at += size;
    }
  };
  Shuffle shuffle(engine, deliver);
  Spool::Reader reader(own.seal(), Spool::Reader::keep);
  for (std::size_t segment = 0; segment < sizes.size(); ++segment) {
    for (std::uint64_t done = 0; done < sizes[segment].second;) {
      const std::string_view bytes = reader.take_some(sizes[segment].second - done);
      const std::uint64_t place = places.starts[segment] + done;
      bytes.copy(pairs_.data() + place, bytes.size());
      for (std::size_t rank = 0; rank < engine.comm.ranks(); ++rank) {
        if (std::cmp_equal(rank, engine.comm.rank())) continue;
        shuffle.add(rank, [&](Bytes& out) {
          out.append_varint(place);
          out.append_varint(bytes.size());
          out.append(bytes);
        });
      }
      done += bytes.size();
      shuffle.consumed(bytes.size());
    }
  }
  shuffle.finish();
}

void JoinIndex::insert(std::uint32_t place, std::uint64_t hash) {
  IndexSlot& slot = slot_for(pair_at(pairs_.data() + place).key, hash);
  if (slot.tag == 0) {
    slot = {tag_of(hash), place};
    return;
  }
  if (slot.place < is_list) {
    links_[links_used_] = {slot.place, links_used_};
    slot.place = is_list + links_used_++;
  }
  Link& last = links_[slot.place - is_list];
  links_[links_used_] = {place, last.next};
  last.next = links_used_;
  slot.place = is_list + links_used_++;
}

}  // namespace rankfold::detail

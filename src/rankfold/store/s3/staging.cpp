// Gathers the ranks' scattered writes into parts that are large enough for a multipart upload.

#include "rankfold/store/s3/staging.h"

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/via_root.h"

namespace rankfold::detail::s3 {
namespace {

using Ranges = std::map<std::string, std::vector<std::pair<std::uint64_t, std::uint64_t>>>;

struct HeldRange {
  std::uint64_t begin;
  std::uint64_t end;
  std::size_t rank;
};

struct Orders {
  std::vector<Part> to_upload;
  std::vector<std::pair<Part, std::size_t>> to_pass_on;  // a piece of a part, and its rank

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& to_upload& to_pass_on;
  }
};

// `held` is in order.
void plan_object(std::uint32_t object, const std::vector<HeldRange>& held,
                 std::vector<Orders>& orders) {
  const std::uint64_t size = held.back().end;
  const std::uint64_t part_bytes = part_bytes_for(size);
  auto first = held.begin();
  for (std::uint64_t begin = 0; begin == 0 || begin < size; begin += part_bytes) {
    const std::uint64_t end = std::min(begin + part_bytes, size);
    while (first->end < begin) ++first;
    std::vector<HeldRange> pieces;
    std::map<std::size_t, std::uint64_t> bytes_by_rank;
    for (auto range = first; range != held.end() && range->begin <= end; ++range) {
      pieces.push_back({std::max(range->begin, begin), std::min(range->end, end), range->rank});
      bytes_by_rank[range->rank] += pieces.back().end - pieces.back().begin;
    }
    // Of ranks that have about as much, the one with the least work so far.
    const auto claim = [&](const auto& entry) {
      return std::pair(entry.second * 3 / part_bytes, ~orders[entry.first].to_upload.size());
    };
    const std::size_t owner =
        bytes_by_rank.empty() ? 0 : std::ranges::max_element(bytes_by_rank, {}, claim)->first;
    const auto number = narrow<std::uint32_t>(begin / part_bytes + 1);
    orders[owner].to_upload.push_back({object, number, begin, end - begin});
    for (const HeldRange& piece : pieces) {
      if (piece.rank != owner)
        orders[piece.rank].to_pass_on.push_back(
            {{object, number, piece.begin, piece.end - piece.begin}, owner});
    }
  }
}

std::vector<Orders> plan_objects(const std::vector<Ranges>& by_rank, const std::string& name,
                                 std::vector<std::string>& members) {
  std::map<std::string, std::vector<HeldRange>> by_member;
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
    for (const auto& [member, ranges] : by_rank[rank]) {
      for (const auto& [begin, end] : ranges) by_member[member].push_back({begin, end, rank});
    }
  }
  std::vector<Orders> orders(by_rank.size());
  for (auto& [member, held] : by_member) {
    std::ranges::sort(held, {}, [](const HeldRange& one) { return std::pair(one.begin, one.end); });
    const auto overlap = [](const HeldRange& a, const HeldRange& b) { return a.end > b.begin; };
    if (std::ranges::adjacent_find(held, overlap) != held.end())
      throw Error(name + member + " was written twice");
    plan_object(narrow<std::uint32_t>(members.size()), held, orders);
    members.push_back(member);
  }
  return orders;
}

}  // namespace

std::uint64_t part_bytes_for(std::uint64_t object_bytes) {
  return std::max<std::uint64_t>(8 * mib, object_bytes / 10'000 + 1);
}

void Staging::write(const std::string& member, std::uint64_t offset, std::string_view bytes) {
  constexpr std::uint64_t harmless_in_memory = 16 * mib;
  auto& staged_ranges = staged_ranges_[member];
  if (bytes.empty()) return;
  if (size_ + bytes.size() > harmless_in_memory) scratch_.check_takes_spills();
  if (!file_) file_ = scratch_.open_file();
  file_.write_at(size_, bytes);
  const auto after = staged_ranges.upper_bound(offset);
  const auto before = after == staged_ranges.begin() ? staged_ranges.end() : std::prev(after);
  const std::uint64_t reached =
      before == staged_ranges.end() ? 0 : before->first + before->second.bytes;
  if (reached > offset) throw Error(name_ + member + " was written twice");
  if (before != staged_ranges.end() && reached == offset &&
      before->second.at + before->second.bytes == size_) {
    before->second.bytes += bytes.size();
  } else {
    staged_ranges[offset] = {bytes.size(), size_};
  }
  size_ += bytes.size();
}

void Staging::read(const std::string& member, std::uint64_t offset, std::span<char> to) const {
  std::ranges::fill(to, '\0');
  const auto& staged_ranges = staged_ranges_.at(member);
  auto next = staged_ranges.upper_bound(offset);
  if (next != staged_ranges.begin()) --next;
  for (; next != staged_ranges.end() && next->first < offset + to.size(); ++next) {
    const std::uint64_t begin = std::max(offset, next->first);
    const std::uint64_t end = std::min(offset + to.size(), next->first + next->second.bytes);
    if (begin < end)
      file_.read_at(next->second.at + begin - next->first, &to[begin - offset], end - begin);
  }
}

Staging::PartsOfRank Staging::share_out(Comm& comm, Exchange exchange) {
  Ranges own;
  for (const auto& [member, staged_ranges] : staged_ranges_) {
    for (const auto& [offset, range] : staged_ranges)
      own[member].emplace_back(offset, offset + range.bytes);
    if (staged_ranges.empty()) own[member].emplace_back(0, 0);
  }
  std::vector<std::string> members;
  const Orders orders = ask_root(
      comm, own, [&](const std::vector<Ranges>& all) { return plan_objects(all, name_, members); });
  members = comm.broadcast(members);
  for (const Part& part : orders.to_upload) staged_ranges_[members[part.object]];

  using Item = std::tuple<std::uint32_t, std::uint64_t, std::string_view>;
  const auto produce = [&](Post post) {
    std::string bytes;
    for (const auto& [piece, rank] : orders.to_pass_on) {
      for (std::uint64_t done = 0; done < piece.bytes; done += bytes.size()) {
        bytes.resize(std::min<std::uint64_t>(piece.bytes - done, 64 * kib));
        read(members[piece.object], piece.offset + done, bytes);
        post(rank, encode_value(Item(piece.object, piece.offset + done, bytes)));
      }
    }
  };
  exchange(produce, [&](std::string_view item) {
    const auto [object, offset, bytes] = decode_value<Item>(item);
    write(members[object], offset, bytes);
  });
  return {std::move(members), orders.to_upload};
}

}  // namespace rankfold::detail::s3

#include "rankfold/comm/chunk_exchange.h"

#include <algorithm>
#include <numeric>

namespace rankfold::detail {
namespace {

std::vector<std::uint64_t> starts_of(const std::vector<std::uint64_t>& sizes) {
  std::vector<std::uint64_t> starts(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), std::uint64_t{0});
  return starts;
}

}  // namespace

// A receiver sees its chunks as one stream, and round n carries the stream's nth window. Each
// sender learns where its chunk lies in that stream, and so knows what to send in every round.
void ChunkExchange::run(std::string_view chunks, const std::vector<std::uint64_t>& sizes,
                        FunctionRef<void(std::string_view)> deliver) {
  const std::vector<std::uint64_t> own_starts = starts_of(sizes);
  const std::vector<std::uint64_t> in_sizes = swap_counts(comm_, sizes);
  const std::vector<std::uint64_t> in_starts = starts_of(in_sizes);
  const std::vector<std::uint64_t> places = swap_counts(comm_, in_starts);
  const std::uint64_t longest_stream = comm_.max(in_starts.back() + in_sizes.back());

  const std::size_t ranks = comm_.ranks();
  std::size_t next_sender = 0;
  received_.clear();
  for (std::uint64_t low = 0; low < longest_stream; low += round_bytes_) {
    const std::uint64_t high = low + round_bytes_;
    const auto below = [](std::uint64_t bound, std::uint64_t start, std::uint64_t size) {
      return std::clamp(bound, start, start + size) - start;
    };
    Spans departing;
    Spans arriving;
    for (std::size_t peer = 0; peer < ranks; ++peer) {
      const std::uint64_t sent = below(low, places[peer], sizes[peer]);
      departing.add(own_starts[peer] + sent, below(high, places[peer], sizes[peer]) - sent);
      arriving.add(arriving.total, below(high, in_starts[peer], in_sizes[peer]) -
                                       below(low, in_starts[peer], in_sizes[peer]));
    }
    char* window = received_.room(arriving.total);
    transfer(comm_, chunks.data(), departing, window, arriving, 1);
    received_.end_at(window + arriving.total);

    std::string_view rest = received_.view();
    for (; next_sender < ranks && in_sizes[next_sender] <= rest.size(); ++next_sender) {
      if (in_sizes[next_sender] > 0) deliver(rest.substr(0, in_sizes[next_sender]));
      rest.remove_prefix(in_sizes[next_sender]);
    }
    if (rest.data() != received_.data()) std::memmove(received_.data(), rest.data(), rest.size());
    received_.truncate(rest.size());
  }
  if (received_.capacity() > 4 * round_bytes_) received_ = Bytes();
}

}  // namespace rankfold::detail

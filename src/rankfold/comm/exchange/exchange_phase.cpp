#include "rankfold/comm/exchange/exchange_phase.h"

#include "rankfold/base/public/integers.h"
#include "rankfold/base/require.h"
#include "rankfold/comm/mpi_calls.h"

namespace rankfold::detail {

char* ExchangePhase::load(const std::vector<std::uint64_t>& sizes) {
  require(is_free() && sizes.size() == peers(),
          "the hop is free, and there is a size for each peer");
  for (std::size_t peer = 0; peer < peers(); ++peer) {
    starts_[peer] = narrow<std::uint32_t>(unsent_);
    sizes_[peer] = narrow<std::uint32_t>(sizes[peer]);
    unsent_ += sizes[peer];
  }
  if (send_buffer_.capacity() > 2 * std::max<std::size_t>(window_, unsent_)) send_buffer_ = Bytes();
  return send_buffer_.room(unsent_);
}

void ExchangePhase::start() {
  if (arrived_.capacity() > 3 * window_) arrived_ = Bytes();
  const std::size_t small = (window_ + window_ / 2) / std::max<std::size_t>(1, peers() - 1);
  size_headers_out_.resize(peers());
  size_headers_in_.resize(peers());
  for (std::size_t peer = 0; peer < peers(); ++peer)
    size_headers_out_[peer] = {sizes_[peer], sizes_[peer] <= small, 0};
  std::size_t granted = 0;
  for (std::size_t tried = 0; tried < peers();
       ++tried, next_granted_ = (next_granted_ + 1) % peers()) {
    const std::size_t bytes = announced_[next_granted_];
    if (granted > 0 && granted + bytes > window_) break;
    size_headers_out_[next_granted_].granted = bytes > 0;
    granted += bytes;
  }
  check_mpi(MPI_Ialltoall(size_headers_out_.data(), sizeof(SizeHeader), MPI_BYTE,
                          size_headers_in_.data(), sizeof(SizeHeader), MPI_BYTE, peers_,
                          &request_));
  awaits_size_headers_ = true;
}

void ExchangePhase::start_bytes() {
  departing_ = arriving_ = {};
  for (std::size_t peer = 0; peer < peers(); ++peer) {
    const SizeHeader& ours = size_headers_out_[peer];
    const SizeHeader& theirs = size_headers_in_[peer];
    const bool goes = ours.goes_at_once != 0 || theirs.granted != 0;
    const bool comes = theirs.goes_at_once != 0 || ours.granted != 0;
    departing_.add(starts_[peer], goes ? ours.bytes : 0);
    arriving_.add(arriving_.total, comes ? theirs.bytes : 0);
    if (goes) sizes_[peer] = 0;
    announced_[peer] = comes ? 0 : theirs.bytes;
  }
  unsent_ -= departing_.total;
  start_transfer(peers_, send_buffer_.data(), departing_, arrived_.room(arriving_.total), arriving_,
                 1, request_);
}

bool ExchangePhase::advance() {
  if (awaits_size_headers_ && has_completed(request_)) {
    awaits_size_headers_ = false;
    start_bytes();
  }
  return !awaits_size_headers_ && has_completed(request_);
}

void ExchangePhase::for_each_arrived(FunctionRef<void(std::string_view)> visit) {
  const Spans chunks = std::exchange(arriving_, {});
  for (std::size_t peer = 0; peer < chunks.counts.size(); ++peer) {
    if (chunks.counts[peer] > 0)
      visit(
          {arrived_.data() + chunks.offsets[peer], static_cast<std::size_t>(chunks.counts[peer])});
  }
}

}  // namespace rankfold::detail

#pragma once

#include <string_view>

#include "rankfold/base/public/bytes.h"
#include "rankfold/base/public/function_ref.h"
#include "rankfold/comm/exchange/transport.h"

namespace rankfold::detail {

// One all-to-all of a shuffle, with flow control. It carries a send buffer that has a chunk for
// each peer, in rounds of two non-blocking collectives: size headers, and then bytes.
//
// Small chunks go at once (eager). A larger one is announced in one round, and goes when its
// receiver grants it (rendezvous). So however many peers send to one rank, it gets at most 2.5
// windows in a round, or one chunk that is larger.
class ExchangePhase : Immovable {
 public:
  ExchangePhase(MPI_Comm peers, std::size_t count, std::size_t window)
      : peers_(peers), window_(window), sizes_(count), starts_(count), announced_(count) {}

  std::size_t peers() const { return sizes_.size(); }
  bool is_free() const { return unsent_ == 0; }
  // Between rounds, if it is free. Returns where the chunks must be put, end to end.
  char* load(const std::vector<std::uint64_t>& sizes);

  void start();
  bool advance();                                                    // true once the round is over
  void for_each_arrived(FunctionRef<void(std::string_view)> visit);  // valid until the next round

 private:
  struct SizeHeader {
    std::uint32_t bytes;  // of the chunk that waits for this peer
    std::uint16_t goes_at_once;
    std::uint16_t granted;  // the peer's own chunk may come
  };

  void start_bytes();

  MPI_Comm peers_;
  std::size_t window_;
  Bytes send_buffer_;
  std::vector<std::uint32_t> sizes_;  // 0 once sent
  std::vector<std::uint32_t> starts_;
  std::uint64_t unsent_ = 0;
  std::vector<std::uint32_t> announced_;
  std::size_t next_granted_ = 0;
  std::vector<SizeHeader> size_headers_out_;
  std::vector<SizeHeader> size_headers_in_;
  Spans departing_;
  Spans arriving_;
  Bytes arrived_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  bool awaits_size_headers_ = false;
};

}  // namespace rankfold::detail

#pragma once

#include <mpi.h>

#include <algorithm>
#include <deque>
#include <list>
#include <optional>
#include <string>

#include "rankfold/base/public/function_ref.h"

namespace rankfold::detail {

enum class Topic {
  alarm = 1,
  still_reading,
  claim_wanted,
  claim,
  block_wanted,
  block,
  baton,
  segment_news,
  segment_offset,
  segment_bytes
};

struct Letter {
  int from;
  Topic topic;
  std::string bytes;
};

// Messages from one rank to another, outside the collectives. Nothing here waits. Letters from one
// rank on one topic keep their order.
class Mailbox : Immovable {
 public:
  Mailbox(MPI_Comm ranks, int own) : ranks_(ranks), own_(own) {}

  void send(int to, Topic topic, std::string bytes = "");
  void collect();  // takes in what has come, and lets go of what has been delivered
  std::optional<Letter> take(Topic topic, FunctionRef<bool(int from)> is_wanted);
  std::optional<Letter> take(Topic topic) {
    return take(topic, [](int) { return true; });
  }

  bool has(Topic topic) const {
    return std::ranges::find(arrived_, topic, &Letter::topic) != arrived_.end();
  }

  // Once no rank's mailbox is busy, no letter is under way anywhere.
  bool is_busy() const { return !leaving_.empty() || !coming_.empty(); }
  std::size_t bytes_leaving() const { return bytes_leaving_; }
  void discard() { arrived_.clear(); }

 private:
  struct UnderWay {
    Letter letter;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  MPI_Comm ranks_;
  int own_;
  std::list<UnderWay> leaving_;
  std::list<UnderWay> coming_;
  std::deque<Letter> arrived_;
  std::size_t bytes_leaving_ = 0;
};

}  // namespace rankfold::detail

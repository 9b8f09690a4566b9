#pragma once

#include <mpi.h>

#include <algorithm>
#include <deque>
#include <list>
#include <optional>
#include <string>

#include "rankfold/base/public/function_ref.h"

namespace rankfold::detail {

enum class MessageTag {
  failure = 1,
  still_reading,
  task_request,
  task_assignment,
  chunk_request,
  chunk,
  carry_over,
  segment_update,
  segment_offset,
  segment_bytes
};

struct Message {
  int from;
  MessageTag tag;
  std::string bytes;
};

// Non-blocking point-to-point messages, beside the collectives. Those from one rank with one tag
// keep their order.
class MessageQueue : Immovable {
 public:
  MessageQueue(MPI_Comm ranks, int own) : ranks_(ranks), own_(own) {}

  void send(int to, MessageTag tag, std::string bytes = "");
  void collect();  // takes in what has come, and lets go of what has been delivered
  std::optional<Message> take(MessageTag tag, FunctionRef<bool(int from)> is_wanted);
  std::optional<Message> take(MessageTag tag) {
    return take(tag, [](int) { return true; });
  }

  bool has(MessageTag tag) const {
    return std::ranges::find(arrived_, tag, &Message::tag) != arrived_.end();
  }

  // Once no rank's queue is busy, no message is under way anywhere.
  bool is_busy() const { return !leaving_.empty() || !coming_.empty(); }
  std::size_t bytes_leaving() const { return bytes_leaving_; }
  void discard() { arrived_.clear(); }

 private:
  struct UnderWay {
    Message message;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  MPI_Comm ranks_;
  int own_;
  std::list<UnderWay> leaving_;
  std::list<UnderWay> coming_;
  std::deque<Message> arrived_;
  std::size_t bytes_leaving_ = 0;
};

}  // namespace rankfold::detail

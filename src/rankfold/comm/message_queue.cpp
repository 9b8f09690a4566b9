#include "rankfold/comm/message_queue.h"

#include <algorithm>

#include "rankfold/base/public/integers.h"
#include "rankfold/comm/mpi_calls.h"

namespace rankfold::detail {
namespace {

// Through shared memory, MPICH moves a few KiB of a message for each call.
bool has_moved(MPI_Request& request, std::size_t bytes) {
  for (std::size_t calls = 1 + bytes / 2048; calls > 0; --calls)
    if (has_completed(request)) return true;
  return false;
}

}  // namespace

void MessageQueue::send(int to, MessageTag tag, std::string bytes) {
  if (to == own_) return arrived_.push_back({own_, tag, std::move(bytes)});
  UnderWay& sent = leaving_.emplace_back(UnderWay{{own_, tag, std::move(bytes)}});
  const std::string& held = sent.message.bytes;
  bytes_leaving_ += held.size();
  check_mpi(MPI_Issend(held.data(), narrow<int>(held.size()), MPI_BYTE, to, static_cast<int>(tag),
                       ranks_, &sent.request));
}

void MessageQueue::collect() {
  // Open MPI looks first and then makes progress, so it takes two looks to be sure.
  for (int misses = 0; misses < 2;) {
    int found = 0;
    MPI_Status status{};
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_, &found, &status));
    misses = found == 0 ? misses + 1 : 0;
    if (found == 0) continue;
    int size = 0;
    check_mpi(MPI_Get_count(&status, MPI_BYTE, &size));
    UnderWay& next =
        coming_.emplace_back(UnderWay{{status.MPI_SOURCE, static_cast<MessageTag>(status.MPI_TAG),
                                       std::string(static_cast<std::size_t>(size), '\0')}});
    check_mpi(MPI_Irecv(next.message.bytes.data(), size, MPI_BYTE, status.MPI_SOURCE,
                        status.MPI_TAG, ranks_, &next.request));
  }
  for (; !coming_.empty(); coming_.pop_front()) {
    UnderWay& first = coming_.front();
    if (!has_moved(first.request, first.message.bytes.size())) break;
    arrived_.push_back(std::move(first.message));
  }
  leaving_.remove_if([this](UnderWay& sent) {
    const bool delivered = has_moved(sent.request, sent.message.bytes.size());
    if (delivered) bytes_leaving_ -= sent.message.bytes.size();
    return delivered;
  });
}

std::optional<Message> MessageQueue::take(MessageTag tag, FunctionRef<bool(int)> is_wanted) {
  const auto found = std::ranges::find_if(arrived_, [&](const Message& message) {
    return message.tag == tag && is_wanted(message.from);
  });
  if (found == arrived_.end()) return std::nullopt;
  Message message = std::move(*found);
  arrived_.erase(found);
  return message;
}

}  // namespace rankfold::detail

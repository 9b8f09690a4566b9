#include "rankfold/comm/failure_broadcast.h"

#include "rankfold/encoding/value_codec.h"

namespace rankfold::detail {

using namespace std::chrono_literals;

void FailureBroadcast::raise(FailedRank own) {
  learn(own);
  if (least_ == own) to_send_ = own;
}

void FailureBroadcast::listen() {
  while (const auto message = messages_.take(MessageTag::failure)) {
    learn(FailedRank::decode(decode_value<std::uint64_t>(message->bytes)));
    to_send_ = least_;
  }
  while (messages_.take(MessageTag::still_reading)) heard_of_reading_ = Clock::now();
  if (to_send_ == sent_ || !to_send_ || Clock::now() < sent_at_ + 50ms) return;
  for (int distance = 1; distance < ranks_; distance *= 2)
    messages_.send((rank_ + distance) % ranks_, MessageTag::failure,
                   encode_value(to_send_->encoded()));
  sent_ = to_send_;
  sent_at_ = Clock::now();
}

void FailureBroadcast::say_still_reading() {
  if (!least_ || Clock::now() < said_at_ + 400ms) return;
  messages_.send(least_->rank, MessageTag::still_reading);
  said_at_ = Clock::now();
}

void FailureBroadcast::reset() { least_ = to_send_ = sent_ = std::nullopt; }

}  // namespace rankfold::detail

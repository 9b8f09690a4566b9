#include "rankfold/comm/failure_broadcast.h"

#include "rankfold/encoding/value_codec.h"

namespace rankfold::detail {

using namespace std::chrono_literals;

void Alarm::raise(Culprit own) {
  learn(own);
  if (least_ == own) to_tell_ = own;
}

void Alarm::listen() {
  while (const auto letter = mailbox_.take(Topic::alarm)) {
    learn(Culprit::of_ballot(decode_value<std::uint64_t>(letter->bytes)));
    to_tell_ = least_;
  }
  while (mailbox_.take(Topic::still_reading)) heard_of_reading_ = Clock::now();
  if (to_tell_ == told_ || !to_tell_ || Clock::now() < told_at_ + 50ms) return;
  for (int distance = 1; distance < ranks_; distance *= 2)
    mailbox_.send((rank_ + distance) % ranks_, Topic::alarm, encode_value(to_tell_->as_ballot()));
  told_ = to_tell_;
  told_at_ = Clock::now();
}

void Alarm::say_still_reading() {
  if (!least_ || Clock::now() < said_at_ + 400ms) return;
  mailbox_.send(least_->rank, Topic::still_reading);
  said_at_ = Clock::now();
}

void Alarm::reset() { least_ = to_tell_ = told_ = std::nullopt; }

}  // namespace rankfold::detail

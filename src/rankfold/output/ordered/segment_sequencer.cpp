#include "rankfold/output/ordered/segment_sequencer.h"

#include "rankfold/encoding/value_codec.h"

namespace rankfold::detail {

SegmentSequencer::SegmentSequencer(Engine& engine, Output& output, std::uint64_t first_offset,
                                   bool is_live)
    : engine_(engine),
      output_(output),
      is_stream_(output.kind() == Output::Kind::stream),
      is_live_(is_live),
      floors_(engine.comm.ranks()),
      all_floors_(floors_.begin(), floors_.end()),
      offset_(first_offset) {}

bool SegmentSequencer::serve() {
  if (is_closed_) return false;
  MessageQueue& messages = engine_.comm.agreement().messages();
  while (const auto message = messages.take(MessageTag::segment_update))
    take_update(message->from, decode_value<SegmentUpdate>(message->bytes));
  while (const auto message = messages.take(MessageTag::segment_bytes)) {
    const std::string_view bytes = std::string_view(message->bytes).substr(sizeof(std::uint64_t));
    take_bytes(load<std::uint64_t>(message->bytes.data()), bytes);
  }
  place_segments();
  if (is_live_ && !has_printed_ && !held_.empty() && seconds_since(start_) > 0.1) print_held();
  return true;
}

void SegmentSequencer::take_update(int rank, const SegmentUpdate& update) {
  std::uint64_t& floor = floors_[static_cast<std::size_t>(rank)];
  all_floors_.erase(all_floors_.find(floor));
  floor = update.order == SegmentUpdate::no_more ? update.order : update.order + 1;
  all_floors_.insert(floor);
  if (update.order != SegmentUpdate::no_more)
    known_.try_emplace(update.order, SegmentState{rank, {}}).first->second.bytes = update.bytes;
}

void SegmentSequencer::place_segments() {
  constexpr std::uint64_t most_early_bytes = 4 * mib;
  for (; !known_.empty(); known_.erase(known_.begin())) {
    auto& [order, segment] = *known_.begin();
    if (!segment.is_placed) {
      if (order != next_order_ && *all_floors_.begin() <= order) return;
      // Bytes that come before their turn wait here, so only small segments may.
      if (is_stream_ && printed_ < offset_ &&
          (!segment.bytes || offset_ + *segment.bytes - printed_ > most_early_bytes))
        return;
      engine_.comm.agreement().messages().send(segment.rank, MessageTag::segment_offset,
                                               std::string(bytes_of(&offset_)));
      segment.is_placed = true;
    }
    if (!segment.bytes) return;
    offset_ += *segment.bytes;
    next_order_ = order + 1;
  }
}

void SegmentSequencer::take_bytes(std::uint64_t offset, std::string_view bytes) {
  if (offset != printed_) return void(early_bytes_.emplace(offset, bytes));
  print(bytes);
  for (; !early_bytes_.empty() && early_bytes_.begin()->first == printed_;
       early_bytes_.erase(early_bytes_.begin()))
    print(early_bytes_.begin()->second);
}

void SegmentSequencer::print(std::string_view bytes) {
  constexpr std::size_t most_held = mib;
  printed_ += bytes.size();
  if (!has_printed_) {
    held_ += bytes;
    if (held_.size() >= most_held) print_held();
    return;
  }
  try {
    if (!failure_) output_.write_stream(bytes);
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
}

void SegmentSequencer::print_held() {
  if (std::exchange(has_printed_, true)) return;
  engine_.report.progress().set_paused(true);
  printed_ -= held_.size();
  print(std::exchange(held_, {}));
}

bool SegmentSequencer::is_done() const {
  return *all_floors_.begin() == SegmentUpdate::no_more && known_.empty() &&
         (!is_stream_ || printed_ == offset_);
}

void SegmentSequencer::rethrow_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace rankfold::detail

// Writes each segment as soon as the sequencer has given it an offset, so that writing overlaps the
// work.

#include <deque>
#include <filesystem>

#include "rankfold/encoding/value_codec.h"
#include "rankfold/memory/spool.h"
#include "rankfold/output/ordered/segment_sequencer.h"
#include "rankfold/output/ordered/segment_store.h"

namespace rankfold::detail {
namespace {

class StreamingStore final : public SegmentStore {
 public:
  StreamingStore(Engine& engine, Output& output, bool is_live)
      : engine_(engine),
        output_(output),
        agreement_(engine.comm.agreement()),
        is_stream_(output.kind() == Output::Kind::stream),
        first_offset_(output.written().value_or(Output::WrittenSize{}).bytes) {
    if (!is_stream_) output.start();
    if (!engine.comm.is_root()) return;
    sequencer_ = std::make_shared<SegmentSequencer>(engine, output, first_offset_, is_live);
    agreement_.add_service(sequencer_);
  }
  ~StreamingStore() override {
    if (sequencer_) sequencer_->close();
  }

  void start(std::uint64_t order, const std::optional<PartName>& /*part*/) override {
    waiting_.push_back({order, std::make_unique<Spool>(engine_.pool)});
    tell({order, std::nullopt});
  }

  void expect(std::uint64_t bytes) override {
    tell({waiting_.back().order, waiting_.back().expected = bytes});
  }

  void append(std::string_view bytes) override {
    progress();
    OpenSegment& segment = waiting_.back();
    segment.bytes += bytes.size();
    segment.offset ? write(*segment.offset, bytes) : segment.held->append(bytes);
  }

  void end() override {
    OpenSegment& segment = waiting_.back();
    require(segment.expected.value_or(segment.bytes) == segment.bytes,
            "a segment has the size that was expected");
    segment.is_whole = true;
    segment.held->seal();
    if (!segment.expected) tell({segment.order, segment.bytes});
    progress();
  }

  // Offsets come in the order of the segments.
  void progress() override {
    if (sequencer_) {
      sequencer_->serve();
      sequencer_->rethrow_failure();
    }
    while (!waiting_.empty()) {
      OpenSegment& first = waiting_.front();
      if (!first.offset) {
        const auto message = agreement_.messages().take(MessageTag::segment_offset);
        if (!message) return;
        write_held(*first.held, first.offset.emplace(load<std::uint64_t>(message->bytes.data())));
      }
      if (!first.is_whole) return;
      waiting_.pop_front();
    }
  }

  void end_all() override {
    if (!std::exchange(has_ended_, true)) tell({SegmentUpdate::no_more, std::nullopt});
  }

  void finish() override {
    write_all();
    if (is_stream_) {
      if (sequencer_) end_stream();
    } else {
      output_.set_written({.bytes = engine_.comm.broadcast(sequencer_ ? sequencer_->end() : 0)});
    }
    engine_.comm.barrier();
  }

  bool take_back() override {
    write_all();
    if (engine_.comm.any(sequencer_ && sequencer_->has_printed())) return false;
    if (const auto path = is_stream_ ? std::nullopt : output_.local_path(); path && sequencer_)
      std::filesystem::resize_file(*path, first_offset_);
    engine_.comm.barrier();
    return true;
  }

 private:
  struct OpenSegment {
    std::uint64_t order;
    std::unique_ptr<Spool> held;
    std::uint64_t bytes = 0;
    std::optional<std::uint64_t> expected = std::nullopt;
    std::optional<std::uint64_t> offset = std::nullopt;  // of its next byte
    bool is_whole = false;
  };

  void tell(const SegmentUpdate& update) {
    agreement_.messages().send(0, MessageTag::segment_update, encode_value(update));
  }

  void write_held(Spool& held, std::uint64_t& offset) {
    std::string some;
    Spool::Reader reader(held, Spool::Reader::drain);
    for (std::uint64_t left = held.size(); left > 0; left -= some.size()) {
      some.resize(std::min<std::uint64_t>(left, 512 * kib));
      reader.copy_to(some.data(), some.size());
      write(offset, some);
      engine_.comm.poll();
    }
  }

  void write(std::uint64_t& offset, std::string_view bytes) {
    if (bytes.empty()) return;
    if (!is_stream_) {
      if (!file_) file_ = output_.open(0);
      file_->write_at(offset, bytes);
    } else if (sequencer_) {
      sequencer_->take_bytes(offset, bytes);
    } else {
      MessageQueue& messages = agreement_.messages();
      agreement_.wait_until([&] { return messages.bytes_leaving() < mib; });
      messages.send(0, MessageTag::segment_bytes, std::string(bytes_of(&offset)).append(bytes));
    }
    offset += bytes.size();
  }

  void write_all() {
    end_all();
    const auto is_done = [this] {
      return waiting_.empty() && (!sequencer_ || sequencer_->is_done());
    };
    for (progress(); !is_done(); progress()) {
      agreement_.wait_until(
          [&] { return is_done() || agreement_.messages().has(MessageTag::segment_offset); });
    }
    if (sequencer_) sequencer_->close();
    if (file_) file_->finish();
  }

  void end_stream() {
    sequencer_->print_held();  // even nothing: a named pipe's reader waits to be opened
    sequencer_->rethrow_failure();
    output_.end_stream();
    engine_.report.progress().set_paused(false);
  }

  Engine& engine_;
  Output& output_;
  Agreement& agreement_;
  bool is_stream_;
  std::uint64_t first_offset_;
  std::shared_ptr<SegmentSequencer> sequencer_;  // on rank 0
  std::deque<OpenSegment> waiting_;
  std::unique_ptr<RangeWriter> file_;
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<SegmentStore> streaming_store(Engine& engine, Output& output, bool is_live) {
  return std::make_unique<StreamingStore>(engine, output, is_live);
}

}  // namespace rankfold::detail

#pragma once

#include <string>
#include <vector>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/require.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/engine/engine.h"
#include "rankfold/input/observer.h"
#include "rankfold/memory/spool.h"

namespace rankfold::detail {

// One rank's part of a dataset: encoded pairs, in segments.
class LocalPairs : public Observer {
 public:
  struct Segment {
    std::uint32_t number;
    std::uint64_t records;
  };

  explicit LocalPairs(Engine& engine) : engine_(engine), spool_(engine.pool) {}

  Engine& engine() const { return engine_; }
  std::uint64_t bytes() const { return spool_.size() + recent_.size(); }
  std::uint64_t count() const;
  const std::vector<Segment>& segments() const { return segments_; }
  std::vector<std::pair<std::uint32_t, std::uint64_t>> segment_sizes() const;  // in pairs
  std::uint32_t segment() const { return segments_.back().number; }

  void start_segment(std::uint32_t number) override {
    require(segments_.empty() || number > segment(), "segments ascend");
    segments_.push_back({number, 0});
  }
  void start_own_segment() { start_segment(static_cast<std::uint32_t>(engine_.comm.rank())); }

  template <class V, class Given>
  void add(std::string_view key, const Given& value) {
    const std::size_t before = recent_.size();
    append_pair<V>(recent_, key, value);
    added(before);
  }
  void add_raw(std::string_view key, std::string_view value) {
    const std::size_t before = recent_.size();
    append_raw_pair(recent_, key, value);
    added(before);
  }
  Spool& seal();  // ends the adding
  void clear();

  template <class Visit>
  void scan(Spool::Reader::Mode mode, Observer& observer, Visit&& visit) {
    const auto local = engine_.comm.agreement().forbid_collectives();
    Spool::Reader reader(seal(), mode);
    std::uint64_t done = 0;
    std::size_t unreported = 0;
    EncodedPair record;
    for (const Segment& segment : segments_) {
      observer.start_segment(segment.number);
      for (std::uint64_t left = segment.records; left > 0 && reader.next(record); --left) {
        visit(record);
        unreported += record.whole.size();
        if (unreported < report_step) continue;
        done += unreported;
        engine_.report.progress().set_fraction(static_cast<double>(done) /
                                               static_cast<double>(bytes()));
        engine_.comm.poll();
        observer.consumed(unreported);
        unreported = 0;
      }
    }
  }

 private:
  static constexpr std::size_t report_step = 32 * kib;

  void added(std::size_t before) {
    require(!segments_.empty(), "a segment has been started");
    ++segments_.back().records;
    if (recent_.size() >= 8 * kib) [[unlikely]]
      flush(recent_.size() - before);
  }
  void flush(std::size_t last_record_bytes);

  Engine& engine_;
  Spool spool_;
  Bytes recent_;
  std::vector<Segment> segments_;
};

// Collective. Where each of this rank's segments starts among those of all ranks.
struct SegmentPlaces {
  std::vector<std::uint64_t> starts;
  std::uint64_t total = 0;
};
SegmentPlaces place_segments(Comm& comm,
                             const std::vector<std::pair<std::uint32_t, std::uint64_t>>& sizes);

}  // namespace rankfold::detail

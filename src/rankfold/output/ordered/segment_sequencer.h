#pragma once

// Tells each rank where its segments go in an output while the ranks are still making them, so that
// bytes wait only for those before them.
//
// A rank's segments ascend. So the lowest one that rank 0 has heard of is next once its number
// follows the last, or once every rank has started a later one. It gets its offset then, and the
// one after it must wait for its size. That is two messages to rank 0 for each segment, and one
// back.

#include <map>
#include <set>

#include "rankfold/comm/agreement.h"
#include "rankfold/output/output.h"

namespace rankfold::detail {

// What a rank tells rank 0.
struct SegmentUpdate {
  static constexpr std::uint64_t no_more = UINT64_MAX;

  std::uint64_t order;
  std::optional<std::uint64_t> bytes;  // once they are known

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& order& bytes;
  }
};

// On rank 0. It also puts a stream's bytes in order, since only one process can write those.
class SegmentSequencer final : public Service {
 public:
  SegmentSequencer(Engine& engine, Output& output, std::uint64_t first_offset, bool is_live);

  bool serve() override;
  void take_bytes(std::uint64_t offset, std::string_view bytes);  // of a stream

  bool is_done() const;
  std::uint64_t end() const { return offset_; }
  bool has_printed() const { return has_printed_; }
  void print_held();
  void close() { is_closed_ = true; }
  void rethrow_failure() const;  // of the stream, since serve() must not throw

 private:
  struct SegmentState {
    int rank;
    std::optional<std::uint64_t> bytes;
    bool is_placed = false;
  };

  void take_update(int rank, const SegmentUpdate& update);
  void place_segments();
  void print(std::string_view bytes);

  Engine& engine_;
  Output& output_;
  bool is_stream_;
  bool is_live_;
  bool is_closed_ = false;

  std::map<std::uint64_t, SegmentState> known_;
  std::vector<std::uint64_t> floors_;  // by rank: the lowest segment that it may still start
  std::multiset<std::uint64_t> all_floors_;
  std::uint64_t next_order_ = 0;
  std::uint64_t offset_;

  std::map<std::uint64_t, std::string> early_bytes_;
  std::uint64_t printed_ = 0;  // or held
  std::string held_;           // the first bytes, so that a job that soon fails prints nothing
  bool has_printed_ = false;
  Clock::time_point start_ = Clock::now();
  std::exception_ptr failure_;
};

}  // namespace rankfold::detail

#pragma once

// Pipes, which only rank 0 reads. The bytes that sniffing has consumed are kept and replayed to the
// first pass. All later bytes can be kept too, for a job that may have to start again.

#include <map>

#include "rankfold/memory/spool.h"
#include "rankfold/store/byte_source.h"

namespace rankfold::detail {

// Those of one input.
struct Pipes {
  struct OpenPipe {
    File file;
    std::string seen;
    std::unique_ptr<Spool> rest;  // if that is kept
    bool has_been_read = false;
    bool has_ended = false;  // a terminal or a named pipe tells so only once
  };

  std::map<std::string, OpenPipe> opened;
  Pool* pool = nullptr;
  std::uint64_t most_kept = 0;
  bool has_lost_bytes = false;
  std::function<bool()> is_abandoned = nullptr;  // set if rows are wanted as they come
};

class ReplayedPipe final : public ByteSource {
 public:
  // `waiting` is called often while no data comes.
  ReplayedPipe(Pipes& pipes, const std::string& path, const std::string& name, bool is_look,
               std::function<void()> waiting);

  std::size_t read(std::span<char> to) override;
  bool has_stalled(std::chrono::steady_clock::time_point since) override;
  void finish(bool was_stopped);  // after a pass
  std::uint64_t position() const { return position_; }

 private:
  std::size_t read_new(std::span<char> to);

  Pipes& pipes_;
  Pipes::OpenPipe& opened_;
  bool is_look_;
  std::optional<PipeSource> source_;
  std::optional<Spool::Reader> kept_;
  std::uint64_t position_ = 0;
  bool is_at_line_start_ = false;
  std::chrono::steady_clock::time_point first_bytes_ = std::chrono::steady_clock::now();
};

}  // namespace rankfold::detail

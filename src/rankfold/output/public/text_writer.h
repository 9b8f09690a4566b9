#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rankfold/engine/engine.h"
#include "rankfold/input/input.h"
#include "rankfold/memory/spool.h"
#include "rankfold/output/output.h"

namespace rankfold {

// Joins the segments of text that the ranks make, in order, into one output. Each segment is
// compressed on its own and spooled, since its place is known only once all sizes are.
class TextWriter : public Listener {
 public:
  // Rank 0's `header` comes first.
  TextWriter(Engine& engine, Output& output, std::string_view header);

  void start_segment(std::uint32_t number) override;
  // Append to text(), and call appended() now and then.
  Bytes& text() { return text_; }
  void appended() {
    if (text_.size() >= 32 * kib) flush();
  }
  void finish();  // collective

 private:
  struct Segment {
    std::uint64_t order;  // 0 is the header
    std::uint64_t bytes;
    std::uint64_t part = 0;
    std::uint64_t offset = 0;  // in its part

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& order& bytes;
    }
  };

  void flush();
  void end_segment();
  std::uint64_t place_segments();
  void write_files();
  void write_stream(std::uint64_t total);

  Engine& engine_;
  Output& output_;
  Bytes text_;
  Spool spool_;
  std::unique_ptr<Compressor> compressor_;
  std::vector<Segment> segments_;
  std::uint64_t order_ = 0;
};

}  // namespace rankfold

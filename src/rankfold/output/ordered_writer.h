#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rankfold/engine/engine.h"
#include "rankfold/input/listener.h"
#include "rankfold/memory/spool.h"
#include "rankfold/output/output.h"
#include "rankfold/output/public/text_writer.h"

namespace rankfold::detail {

// Joins the segments of bytes that the ranks make, in order, into one output. Each segment is
// compressed on its own and spooled, since its place is known only once all sizes are.
class OrderedWriter final : public TextWriter, public Listener {
 public:
  // It follows what `output` holds already. Rank 0's `header` comes first. `lines`, if given,
  // counts the line ends.
  OrderedWriter(Engine& engine, Output& output, std::string_view header, std::uint64_t* lines);

  void start_segment(std::uint32_t number) override;
  // Puts the next segments into this one of the parts that are being added to a directory. It must
  // then be called for all; otherwise parts get about equal sizes.
  void choose_part(std::uint64_t part) { chosen_part_ = part; }
  void finish();  // collective

 private:
  struct Segment {
    std::uint64_t order;  // 0 is the header
    std::uint64_t bytes;
    std::optional<std::uint64_t> chosen_part = std::nullopt;
    std::uint64_t part = 0;
    std::uint64_t offset = 0;  // in its part

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& order& bytes& chosen_part& part& offset;
    }
  };

  void flush() override;
  void end_segment();
  Output::Extent place_segments(Output::Extent before);
  void write_files();
  void write_stream(std::uint64_t total);

  Engine& engine_;
  Output& output_;
  std::uint64_t* lines_;
  Spool spool_;
  std::unique_ptr<Compressor> compressor_;
  std::vector<Segment> segments_;
  std::uint64_t order_ = 0;
  std::optional<std::uint64_t> chosen_part_;
};

// Collective. Appends rank 0's bytes.
void write_from_root(Engine& engine, Output& output, std::string_view bytes,
                     std::uint64_t* lines = nullptr);

}  // namespace rankfold::detail

#pragma once

#include "rankfold/compress/codec.h"
#include "rankfold/input/observer.h"
#include "rankfold/output/ordered/segment_store.h"
#include "rankfold/output/public/text_writer.h"

namespace rankfold::detail {

struct WriteOptions {
  bool is_live = false;            // rows may come slowly, so none waits for others
  bool has_chosen_parts = false;   // each of which gets the header
  std::string extension = {};      // of a directory's parts
  bool has_formula_marks = false;  // where cells need them, which the summary then says
  bool may_be_taken_back = false;  // since the types rest on a guess
};

// Joins the segments of bytes that the ranks make, in order, into one output. Each segment is
// compressed on its own.
class OrderedWriter final : public TextWriter, public Observer {
 public:
  // Collective. It follows what `output` holds already. Rank 0's `header` comes first. `lines`, if
  // given, counts the line ends.
  OrderedWriter(Engine& engine, Output& output, std::string_view header, std::uint64_t* lines,
                WriteOptions options = {});

  void start_segment(std::uint32_t number) override;
  void end_segment() override;
  void consumed(std::size_t bytes) override;

  // The size of the segment that has just started, so that later ones need not wait for its end.
  void expect(std::uint64_t bytes);

  // Puts what follows into this part of a directory. It must then be called for all that is
  // written; otherwise parts get about equal sizes.
  void choose_part(PartName part);

  void end_rows();  // this rank has no more, so others need not wait for it

  // Collective. The second undoes all instead, unless some of a stream has been printed.
  void finish();
  bool take_back();

 private:
  void flush() override;
  void open_segment();

  Engine& engine_;
  Codec codec_;
  std::uint64_t* lines_;
  bool is_live_;
  bool looks_for_marks_;
  std::unique_ptr<SegmentStore> store_;
  std::unique_ptr<Compressor> compressor_;  // once the segment has bytes
  std::uint64_t order_ = 0;
  bool is_open_ = false;
  std::optional<PartName> part_;
  Clock::time_point flushed_ = Clock::now();
};

// Collective. Appends rank 0's bytes.
void write_from_root(Engine& engine, Output& output, std::string_view bytes,
                     std::uint64_t* lines = nullptr);

}  // namespace rankfold::detail

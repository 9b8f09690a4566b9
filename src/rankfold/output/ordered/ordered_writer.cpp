// Buffers and compresses each segment's bytes on their way to a SegmentStore.

#include "rankfold/output/ordered/ordered_writer.h"

#include "rankfold/base/require.h"
#include "rankfold/formats/csv/csv_writer.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail {
namespace {

std::string compressed(std::string_view text, Codec codec) {
  std::string bytes;
  if (text.empty()) return bytes;
  const auto compressor = Compressor::create(codec, [&](std::string_view some) { bytes += some; });
  compressor->write(text);
  compressor->finish();
  return bytes;
}

}  // namespace

OrderedWriter::OrderedWriter(Engine& engine, Output& output, std::string_view header,
                             std::uint64_t* lines, WriteOptions options)
    : engine_(engine),
      codec_(output.codec()),
      lines_(lines),
      is_live_(options.is_live),
      looks_for_marks_(options.has_formula_marks) {
  const bool can_stream = output.kind() == Output::Kind::stream ||
                          (output.kind() == Output::Kind::file && output.is_local());
  store_ = can_stream ? streaming_store(engine, output, is_live_)
                      : spooling_store(engine, output,
                                       compressed(options.has_chosen_parts ? header : "", codec_),
                                       std::move(options.extension));
  if (!engine.comm.is_root()) return;
  open_segment();
  text_.append(header);
  flush();  // even if empty: a compressed file needs one member
  end_segment();
}

void OrderedWriter::open_segment() {
  store_->start(order_, part_);
  is_open_ = true;
}

void OrderedWriter::flush() {
  require(is_open_, "a segment has been started");
  if (!compressor_)
    compressor_ =
        Compressor::create(codec_, [this](std::string_view bytes) { store_->append(bytes); });
  if (lines_ != nullptr) *lines_ += count_line_ends(text_.view());
  if (looks_for_marks_ && has_formula_mark(text_.view())) {
    engine_.report.note(
        "some cells got a leading ' so that no spreadsheet runs them; --raw leaves it out");
    looks_for_marks_ = false;
  }
  compressor_->write(text_.view());
  text_.clear();
  engine_.comm.poll();
}

void OrderedWriter::end_segment() {
  if (!is_open_) return;
  if (!text_.empty()) flush();
  if (compressor_) compressor_->finish();
  compressor_.reset();
  is_open_ = false;
  store_->end();
}

void OrderedWriter::start_segment(std::uint32_t number) {
  end_segment();
  order_ = std::uint64_t{number} + 1;
  open_segment();
}

void OrderedWriter::choose_part(PartName part) {
  if (part_ == part) return;
  end_segment();
  part_ = std::move(part);
  open_segment();
}

void OrderedWriter::expect(std::uint64_t bytes) {
  if (codec_ == Codec::none) store_->expect(bytes);
}

void OrderedWriter::consumed(std::size_t /*bytes*/) {
  if (is_live_ && !text_.empty() && seconds_since(flushed_) > 0.05) {
    flush();
    flushed_ = Clock::now();
  }
  store_->progress();
}

void OrderedWriter::end_rows() {
  end_segment();
  store_->end_all();
}

void OrderedWriter::finish() {
  end_rows();
  store_->finish();
}

bool OrderedWriter::take_back() {
  end_rows();
  return store_->take_back();
}

void write_from_root(Engine& engine, Output& output, std::string_view bytes, std::uint64_t* lines) {
  OrderedWriter(engine, output, bytes, lines).finish();
}

}  // namespace rankfold::detail

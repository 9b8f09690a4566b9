#include "rankfold/output/ordered_writer.h"

#include <map>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/comm/chunk_exchange.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail {

OrderedWriter::OrderedWriter(Engine& engine, Output& output, std::string_view header,
                             std::uint64_t* lines)
    : engine_(engine), output_(output), lines_(lines), spool_(engine.pool) {
  if (!engine.comm.is_root()) return;
  text_.append(header);
  flush();  // even if empty: a compressed file needs one member
}

void OrderedWriter::flush() {
  if (!compressor_) {
    segments_.push_back({order_, 0});
    compressor_ = Compressor::create(output_.codec(), [this](std::string_view bytes) {
      spool_.append(bytes);
      segments_.back().bytes += bytes.size();
    });
  }
  if (lines_ != nullptr) *lines_ += count_line_ends(text_.view());
  compressor_->write(text_.view());
  text_.clear();
  engine_.comm.poll();
}

void OrderedWriter::end_segment() {
  if (!text_.empty()) flush();
  if (compressor_) compressor_->finish();
  compressor_.reset();
}

void OrderedWriter::start_segment(std::uint32_t number) {
  end_segment();
  order_ = std::uint64_t{number} + 1;
}

// A directory gets at most one part for each rank. The header shares the first.
Output::Extent OrderedWriter::place_segments(Output::Extent before) {
  std::map<std::uint64_t, Segment> all;
  for (const auto& of_rank : engine_.comm.all_gather(segments_)) {
    for (const Segment& segment : of_rank) all.emplace(segment.order, segment);
  }
  const std::uint64_t bodies = std::max<std::uint64_t>(1, all.size() - 1);
  const bool has_parts = output_.kind() == Output::Kind::directory;
  const std::uint64_t parts = has_parts ? std::min<std::uint64_t>(bodies, engine_.comm.ranks()) : 1;
  Segment last{.order = 0, .bytes = before.bytes, .part = before.parts};
  std::uint64_t body = 0;
  for (auto& [order, segment] : all) {
    segment.part = before.parts + (order == 0 ? 0 : body++ * parts / bodies);
    segment.offset = segment.part == last.part ? last.offset + last.bytes : 0;
    last = segment;
  }
  for (Segment& segment : segments_) segment = all.at(segment.order);
  if (has_parts) return {.parts = last.part + 1};
  return {.bytes = last.offset + last.bytes};
}

void OrderedWriter::finish() {
  end_segment();
  if (output_.kind() == Output::Kind::stream) {
    write_stream(place_segments({}).bytes);
  } else {
    output_.start();
    const Output::Extent extent = place_segments(output_.written().value_or(Output::Extent{}));
    write_files();
    output_.set_written(extent);
  }
  engine_.comm.barrier();
}

void write_from_root(Engine& engine, Output& output, std::string_view bytes, std::uint64_t* lines) {
  OrderedWriter(engine, output, bytes, lines).finish();
}

void OrderedWriter::write_files() {
  Spool::Reader reader(spool_, Spool::Reader::drain);
  std::unique_ptr<RangeWriter> file;
  std::uint64_t open_part = 0;
  std::vector<char> buffer(std::min<std::uint64_t>(spool_.size(), mib));
  for (const Segment& segment : segments_) {
    if (!file || segment.part != open_part) {
      if (file) file->finish();
      open_part = segment.part;
      file = output_.open(open_part, Draft::Writers::several);
    }
    for (std::uint64_t done = 0; done < segment.bytes;) {
      const std::size_t count = std::min<std::uint64_t>(buffer.size(), segment.bytes - done);
      reader.copy_to(buffer.data(), count);
      file->write_at(segment.offset + done, {buffer.data(), count});
      done += count;
      engine_.comm.poll();
    }
  }
  if (file) file->finish();
}

// Only one process can write to a stream in order, so the text passes through rank 0 a window at
// a time. Each stretch travels behind its offset and its length.
void OrderedWriter::write_stream(std::uint64_t total) {
  Comm& comm = engine_.comm;
  if (comm.is_root()) output_.write_stream("");  // a named pipe's reader waits to be opened
  const std::size_t window_bytes = engine_.round_bytes;
  ChunkExchange exchange(comm, window_bytes);
  Spool::Reader reader(spool_, Spool::Reader::drain);
  std::vector<char> window(comm.is_root() ? window_bytes : 0);
  std::vector<std::uint64_t> sizes(comm.ranks());
  Bytes stretches;
  engine_.report.progress().set_paused(true);
  auto next = segments_.begin();
  for (std::uint64_t low = 0; low < total; low += window_bytes) {
    const std::uint64_t high = std::min(total, low + window_bytes);
    stretches.clear();
    while (next != segments_.end() && next->offset < high) {
      const std::size_t count = std::min(next->bytes, high - next->offset);
      stretches.append_varint(next->offset - low);
      stretches.append_varint(count);
      char* to = stretches.room(count);
      reader.copy_to(to, count);
      stretches.end_at(to + count);
      next->offset += count;
      next->bytes -= count;
      if (next->bytes == 0) ++next;
    }
    sizes[0] = stretches.size();
    exchange.run(stretches.view(), sizes, [&](std::string_view arrived) {
      for (const char* at = arrived.data(); at < arrived.data() + arrived.size();) {
        const std::size_t offset = get_varint(at);
        const std::size_t count = get_varint(at);
        std::copy_n(at, count, window.data() + offset);
        at += count;
      }
    });
    if (comm.is_root()) output_.write_stream({window.data(), high - low});
    if (comm.any(output_.reader_has_gone())) break;
  }
  if (comm.is_root()) output_.end_stream();
  engine_.report.progress().set_paused(false);
}

}  // namespace rankfold::detail

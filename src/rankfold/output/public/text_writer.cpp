#include "rankfold/output/public/text_writer.h"

#include <fcntl.h>

#include <map>

#include "rankfold/comm/transport.h"
#include "rankfold/text/scan.h"

namespace rankfold {

TextWriter::TextWriter(Engine& engine, Output& output, std::string_view header)
    : engine_(engine), output_(output), spool_(engine.pool) {
  if (!engine.comm.is_root()) return;
  text_.append(header);
  flush();  // even if empty: a compressed file needs one member
}

void TextWriter::flush() {
  if (!compressor_) {
    segments_.push_back({order_, 0});
    compressor_ = Compressor::create(output_.codec(), [this](std::string_view bytes) {
      spool_.append(bytes);
      segments_.back().bytes += bytes.size();
    });
  }
  engine_.report.counter("lines_written") += count_line_ends(text_.view());
  compressor_->write(text_.view());
  text_.clear();
  engine_.comm.poll();
}

void TextWriter::end_segment() {
  if (!text_.empty()) flush();
  if (compressor_) compressor_->finish();
  compressor_.reset();
}

void TextWriter::start_segment(std::uint32_t number) {
  end_segment();
  order_ = std::uint64_t{number} + 1;
}

// A directory gets at most one part for each rank. The header shares the first.
std::uint64_t TextWriter::place_segments() {
  std::map<std::uint64_t, Segment> all;
  for (const auto& of_rank : engine_.comm.all_gather(segments_)) {
    for (const Segment& segment : of_rank) all.emplace(segment.order, segment);
  }
  const std::uint64_t bodies = std::max<std::uint64_t>(1, all.size() - 1);
  const std::uint64_t parts = output_.kind() == Output::Kind::directory
                                  ? std::min<std::uint64_t>(bodies, engine_.comm.ranks())
                                  : 1;
  Segment last{0, 0};
  std::uint64_t body = 0;
  for (auto& [order, segment] : all) {
    segment.part = order == 0 ? 0 : body++ * parts / bodies;
    segment.offset = segment.part == last.part ? last.offset + last.bytes : 0;
    last = segment;
  }
  for (Segment& segment : segments_) segment = all.at(segment.order);
  return last.offset + last.bytes;
}

void TextWriter::finish() {
  end_segment();
  const std::uint64_t total = place_segments();
  if (output_.kind() == Output::Kind::stream) {
    write_stream(total);
  } else {
    write_files();
  }
  engine_.comm.barrier();
}

void TextWriter::write_files() {
  const std::string& staged = output_.stage();
  const bool parts = output_.kind() == Output::Kind::directory;
  Spool::Reader reader(spool_, Spool::Reader::drain);
  File file;
  std::uint64_t open_part = 0;
  std::vector<char> buffer(std::min<std::uint64_t>(spool_.size(), mib));
  for (const Segment& segment : segments_) {
    if (!file || segment.part != open_part) {
      if (file) file.sync();
      open_part = segment.part;
      file = parts ? File::open(staged + "/" + part_name(open_part, output_.codec()),
                                O_WRONLY | O_CREAT, output_.name())
                   : File::open(staged, O_WRONLY, output_.name());
    }
    for (std::uint64_t done = 0; done < segment.bytes;) {
      const std::size_t count = std::min<std::uint64_t>(buffer.size(), segment.bytes - done);
      reader.copy_to(buffer.data(), count);
      file.write_shared(segment.offset + done, {buffer.data(), count});
      done += count;
      engine_.comm.poll();
    }
  }
  if (file) file.sync();
}

// Only one process can write to a stream in order, so the text passes through rank 0 a window at
// a time. Each stretch travels behind its offset and its length.
void TextWriter::write_stream(std::uint64_t total) {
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
      if ((next->bytes -= count) == 0) ++next;
    }
    sizes[0] = stretches.size();
    exchange.run(stretches.view(), sizes, [&](std::string_view arrived) {
      for (const char* at = arrived.data(); at < arrived.data() + arrived.size();) {
        const std::size_t offset = get_varint(at);
        const std::size_t count = get_varint(at);
        std::copy_n(std::exchange(at, at + count), count, window.data() + offset);
      }
    });
    if (comm.is_root()) output_.write_stream({window.data(), high - low});
    if (comm.any(output_.reader_has_gone())) break;
  }
  if (comm.is_root()) output_.end_stream();
  engine_.report.progress().set_paused(false);
}

}  // namespace rankfold

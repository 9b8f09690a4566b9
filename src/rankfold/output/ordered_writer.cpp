#include "rankfold/output/ordered_writer.h"

#include <algorithm>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/comm/via_root.h"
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
    segments_.push_back({order_, 0, chosen_part_});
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

// A directory gets at most one part for each rank, of about equal sizes. The header shares the
// first.
Output::Extent OrderedWriter::place_segments(Output::Extent before) {
  const bool has_parts = output_.kind() == Output::Kind::directory;
  const auto place_all = [&](std::vector<std::vector<Segment>>& by_rank) {
    std::vector<Segment*> all;
    std::uint64_t total = 0;
    for (auto& of_rank : by_rank) {
      for (Segment& segment : of_rank) {
        all.push_back(&segment);
        total += segment.order > 0 ? segment.bytes : 0;
      }
    }
    std::ranges::sort(all, {}, &Segment::order);
    Segment last{.order = 0, .bytes = before.bytes, .part = before.parts};
    std::uint64_t done = 0;
    std::uint64_t last_share = 0;
    for (Segment* segment : all) {
      const std::uint64_t bytes = segment->order > 0 ? segment->bytes : 0;
      const auto share = segment->chosen_part.value_or(
          static_cast<std::uint64_t>(Uint128{done + bytes / 2} * by_rank.size() / (total + 1)));
      const bool starts_part = has_parts && done > 0 && share != last_share;
      segment->part = last.part + (starts_part ? 1 : 0);
      segment->offset = starts_part ? 0 : last.offset + last.bytes;
      last = *segment;
      last_share = share;
      done += bytes;
    }
    std::vector<std::pair<std::vector<Segment>, std::uint64_t>> answers;
    answers.reserve(by_rank.size());
    for (auto& of_rank : by_rank)
      answers.emplace_back(std::move(of_rank),
                           has_parts ? last.part + 1 : last.offset + last.bytes);
    return answers;
  };
  std::uint64_t end = 0;
  std::tie(segments_, end) = ask_root(engine_.comm, segments_, place_all);
  return has_parts ? Output::Extent{.parts = end} : Output::Extent{.bytes = end};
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
      file = output_.open(open_part);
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
  const std::size_t window_bytes = std::min<std::uint64_t>(engine_.round_bytes, total);
  Spool::Reader reader(spool_, Spool::Reader::drain);
  std::vector<char> window(comm.is_root() ? window_bytes : 0);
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
    for (const std::string& arrived : comm.gather(std::string(stretches.view()))) {
      for (const char* at = arrived.data(); at < arrived.data() + arrived.size();) {
        const std::size_t offset = get_varint(at);
        const std::size_t count = get_varint(at);
        std::copy_n(at, count, window.data() + offset);
        at += count;
      }
    }
    if (comm.is_root()) output_.write_stream({window.data(), high - low});
    if (comm.any(output_.reader_has_gone())) break;
  }
  if (comm.is_root()) output_.end_stream();
  engine_.report.progress().set_paused(false);
}

}  // namespace rankfold::detail

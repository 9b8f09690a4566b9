#include "rankfold/streaming/io/part_file.h"

#include <fcntl.h>

#include "rankfold/base/public/sizes.h"

namespace rankfold::detail::streaming {

PartFile::PartFile(RankContext& context, std::uint64_t number, bool holds_back)
    : context_(context), number_(number) {
  if (holds_back) held_.emplace(context.engine.pool);
}

void PartFile::finish() {
  if (!context_.spec.writes_parts || (count_ == 0 && context_.spec.arguments.lazy_output)) return;
  if (held_) {
    for (Spool::Reader reader(*held_, Spool::Reader::drain); !reader.done();)
      write(reader.take_some());
  }
  write(lines_.view());
  compressor_->finish();
  file_.sync();
  file_ = File();
  context_.engine.report.counter("lines_written") += count_;
}

void PartFile::flush() {
  if (context_.spec.writes_parts) held_ ? held_->append(lines_.view()) : write(lines_.view());
  lines_.clear();
}

void PartFile::write(std::string_view lines) {
  if (!compressor_) {
    const std::string name = context_.output.name_of_part(number_);
    file_ = File::open(context_.directory / name, O_WRONLY | O_CREAT | O_EXCL,
                       context_.output.name() + name);
    compressor_ = Compressor::create(context_.output.codec(), [this](std::string_view bytes) {
      file_.write_at(written_, bytes);
      written_ += bytes.size();
    });
  }
  compressor_->write(lines);
  context_.engine.comm.poll();
}

}  // namespace rankfold::detail::streaming

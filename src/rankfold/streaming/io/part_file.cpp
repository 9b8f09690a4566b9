#include "rankfold/streaming/io/part_file.h"

#include <fcntl.h>

#include "rankfold/base/public/sizes.h"

namespace rankfold::detail::streaming {

PartFile::PartFile(Site& site, std::uint64_t number, bool holds_back)
    : site_(site), number_(number) {
  if (holds_back) held_.emplace(site.engine.pool);
}

void PartFile::finish() {
  if (!site_.spec.writes_parts || (count_ == 0 && site_.spec.arguments.lazy_output)) return;
  if (held_) {
    for (Spool::Reader reader(*held_, Spool::Reader::drain); !reader.done();)
      write(reader.take_some());
  }
  write(lines_.view());
  compressor_->finish();
  file_.sync();
  file_ = File();
  site_.engine.report.counter("lines_written") += count_;
}

void PartFile::flush() {
  if (site_.spec.writes_parts) held_ ? held_->append(lines_.view()) : write(lines_.view());
  lines_.clear();
}

void PartFile::write(std::string_view lines) {
  if (!compressor_) {
    const std::string name = site_.output.name_of_part(number_);
    file_ =
        File::open(site_.directory / name, O_WRONLY | O_CREAT | O_EXCL, site_.output.name() + name);
    compressor_ = Compressor::create(site_.output.codec(), [this](std::string_view bytes) {
      file_.write_at(written_, bytes);
      written_ += bytes.size();
    });
  }
  compressor_->write(lines);
  site_.engine.comm.poll();
}

}  // namespace rankfold::detail::streaming

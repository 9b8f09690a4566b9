#pragma once

#include "rankfold/compress/codec.h"
#include "rankfold/memory/spool.h"
#include "rankfold/streaming/tasks/task.h"

namespace rankfold::detail::streaming {

// TextOutputFormat. With `holds_back`, nothing reaches the file before finish().
class PartFile final : public PairSink {
 public:
  PartFile(RankContext& context, std::uint64_t number, bool holds_back);

  void add(std::string_view key, std::string_view value) override {
    lines_.append(key);
    lines_.append(context_.spec.output_separator);
    add_key(value);
  }
  void add_key(std::string_view key) override {
    lines_.append(key);
    lines_.push_back('\n');
    ++count_;
    if (lines_.size() >= 256 * kib) flush();
  }
  void finish() override;

 private:
  void flush();
  void write(std::string_view lines);

  RankContext& context_;
  std::uint64_t number_;
  std::uint64_t count_ = 0;
  Bytes lines_;
  std::optional<Spool> held_;
  File file_;
  std::uint64_t written_ = 0;
  std::unique_ptr<Compressor> compressor_;
};

}  // namespace rankfold::detail::streaming

#include "rankfold/output/arrow_writer.h"

#include "rankfold/columns/arrow/array_builder.h"
#include "rankfold/engine/local_pairs.h"

namespace rankfold::detail {
namespace {

class ArrowWriter final : public BatchWriter {
 public:
  ArrowWriter(Engine& engine, Output& output, const Schema& schema, bool may_be_taken_back)
      : engine_(engine), output_(output), builder_(schema) {
    builder_.take_message(message_);
    const FrameHeader header{FrameHeader::Kind::rows, message_.size()};
    first_frame_.append(bytes_of(&header)).append(message_.view());
    may_be_taken_back && !output.reader_can_restart ? void(held_.emplace(engine)) : start_writing();
  }

  void start_segment(std::uint32_t number) override {
    flush();
    next().start_segment(number);
  }
  void end_segment() override {
    flush();
    next().end_segment();
  }
  void consumed(std::size_t bytes) override { next().consumed(bytes); }

  void add(std::span<const ColumnPtr> columns, std::size_t rows) override {
    builder_.add_rows(columns, rows);
    if (builder_.bytes() >= 256 * kib) flush();
  }
  void choose_part(PartName /*part*/) override { throw UsageError("batches have no parts"); }
  void end_rows() override {
    flush();
    if (writer_) writer_->end_rows();
  }

  void finish() override {
    flush();
    if (held_) {
      start_writing();
      held_->scan(Spool::Reader::drain, writer_.value(),
                  [this](const EncodedPair& pair) { write(pair.value); });
    }
    writer_.value().finish();
  }
  bool take_back() override {
    return !writer_ || writer_->take_back() || output_.reader_can_restart;
  }

 private:
  Observer& next() { return held_ ? static_cast<Observer&>(*held_) : writer_.value(); }
  void start_writing() { writer_.emplace(engine_, output_, first_frame_, nullptr); }

  void write(std::string_view message) {
    OrderedWriter& writer = writer_.value();
    writer.text().append_fixed(FrameHeader{FrameHeader::Kind::rows, message.size()});
    writer.text().append(message);
    writer.appended();
  }

  void flush() {
    if (builder_.rows() == 0) return;
    output_.lines_written() += builder_.rows();
    builder_.take_message(message_);
    held_ ? held_->add_raw("", message_.view()) : write(message_.view());
  }

  Engine& engine_;
  Output& output_;
  ArrayBuilder builder_;
  Bytes message_;
  std::string first_frame_;
  std::optional<LocalPairs> held_;  // while a later cell may still change a type
  std::optional<OrderedWriter> writer_;
};

}  // namespace

std::unique_ptr<BatchWriter> arrow_writer(Engine& engine, Output& output, const Schema& schema,
                                          bool may_be_taken_back) {
  return std::make_unique<ArrowWriter>(engine, output, schema, may_be_taken_back);
}

}  // namespace rankfold::detail

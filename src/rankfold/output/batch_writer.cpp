#include "rankfold/output/batch_writer.h"

#include "rankfold/output/arrow_writer.h"
#include "rankfold/output/parquet/parquet_writer.h"
#include "rankfold/output/row_formatter.h"

namespace rankfold::detail {
namespace {

class TextBatchWriter final : public BatchWriter {
 public:
  TextBatchWriter(Engine& engine, Output& output, const RowSyntax& syntax, Schema schema,
                  const std::string& header, WriteOptions options)
      : line_end_bytes_(syntax.line_end.size()),
        formatter_(syntax, std::move(schema)),
        writer_(engine, output, header, &output.lines_written(), std::move(options)) {}

  void start_segment(std::uint32_t number) override { writer_.start_segment(number); }
  void end_segment() override { writer_.end_segment(); }
  void consumed(std::size_t bytes) override { writer_.consumed(bytes); }
  void expect_lines(std::uint64_t lines, std::uint64_t bytes) override {
    writer_.expect(bytes + lines * line_end_bytes_);
  }

  void add(std::span<const ColumnPtr> columns, std::size_t rows) override {
    formatter_.write(writer_, columns, rows);
  }
  void choose_part(PartName part) override { writer_.choose_part(std::move(part)); }
  void end_rows() override { writer_.end_rows(); }
  void finish() override { writer_.finish(); }
  bool take_back() override { return writer_.take_back(); }

 private:
  std::size_t line_end_bytes_;
  RowFormatter formatter_;
  OrderedWriter writer_;
};

}  // namespace

std::unique_ptr<BatchWriter> BatchWriter::open(Engine& engine, Output& output,
                                               const RowSyntax& syntax, Schema schema,
                                               const std::string& header, WriteOptions options) {
  if (syntax.format == RowFormat::parquet) return parquet_writer(engine, output, schema);
  if (syntax.format == RowFormat::batches)
    return arrow_writer(engine, output, schema, options.may_be_taken_back);
  options.has_formula_marks =
      syntax.format == RowFormat::csv && !syntax.is_raw && !syntax.keeps_lines;
  return std::make_unique<TextBatchWriter>(engine, output, syntax, std::move(schema), header,
                                           std::move(options));
}

}  // namespace rankfold::detail

// Has Arrow encode each row group as a file of its own, and keeps its pages and its footer. So
// ranks can write one Parquet file together, which the library does not offer.

#include "rankfold/output/parquet/group_encoder.h"

#include <arrow/io/interfaces.h>
#include <parquet/file_writer.h>

#include "rankfold/columns/convert.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/formats/parquet/arrow_support.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

// Takes a file of one row group: its pages go to a spool, and its footer to a string.
class GroupStream final : public arrow::io::OutputStream {
 public:
  explicit GroupStream(Spool& pages) : pages_(pages) {}

  arrow::Status Write(const void* data, std::int64_t count) override {
    const std::string_view some(static_cast<const char*>(data), static_cast<std::size_t>(count));
    try {
      if (position_ > 0) is_in_footer ? void(footer += some) : pages_.append(some);
    } catch (const Error&) {  // the library would make it its own
      failure = std::current_exception();
    }
    position_ += count;
    return arrow::Status::OK();
  }
  using OutputStream::Write;

  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  bool is_in_footer = false;
  std::string footer;
  std::exception_ptr failure;

 private:
  Spool& pages_;
  std::int64_t position_ = 0;
};

void add_leaf_slices(const parquet::arrow::SchemaField& field, const ColumnSpec& stored,
                     const FileSchema& file, const std::string& output,
                     std::vector<LeafSlice>& slices) {
  if (field.is_leaf()) slices.emplace_back(*file.leaves.Column(field.column_index), stored, output);
  const auto& members = (stored.type.id == TypeId::map ? field.children[0] : field).children;
  for (std::size_t i = 0; i < members.size(); ++i)
    add_leaf_slices(members[i], stored.type.members[i], file, output, slices);
}

}  // namespace

GroupEncoder::GroupEncoder(Engine& engine, const Schema& schema, const Output& output)
    : bytes(engine.pool),
      engine_(engine),
      schema_(schema),
      output_(output.name()),
      lines_written_(output.lines_written()),
      file_(schema, output.name()),
      has_few_repeats_(static_cast<std::size_t>(file_.leaves.num_columns())),
      // The footer has some hundred bytes for each column of each group.
      most_bytes_(std::max(std::min(engine.pool.share(shares::row_group) / 4 * 3, 32 * mib),
                           has_few_repeats_.size() * 32 * kib)),
      for_columns_(engine.pool, std::min(has_few_repeats_.size() * 4 * kib,
                                         engine.pool.share(shares::row_group) / 2)),
      by_leaf_(engine, engine.pool.share(shares::row_group) - for_columns_.bytes()) {
  for (std::size_t i = 0; i < schema.size(); ++i)
    add_leaf_slices(file_.manifest.schema_fields[i], file_.stored[i], file_, output_, slices_);
}

void GroupEncoder::add(std::span<const ColumnPtr> columns, std::size_t rows) {
  constexpr std::size_t most_rows = 1 << 20;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const ColumnPtr column = values_to_write(columns[i], schema_[i], output_);
    const auto& field = file_.manifest.schema_fields[i];
    field.is_leaf() ? slices_[static_cast<std::size_t>(field.column_index)].add_flat(*column)
                    : shred(*column, field, file_.stored[i], slices_);
  }
  Bytes key;
  for (std::size_t leaf = 0; leaf < slices_.size(); ++leaf) {
    if (rows_ == 0) has_few_repeats_[leaf] = slices_[leaf].has_few_repeats();
    const std::string_view slice = slices_[leaf].take_bytes();
    by_leaf_.add(encode_key<std::uint64_t>(key, leaf), slice);
    bytes_held_ += slice.size() + 32;
  }
  rows_ += rows;
  if (rows_ >= most_rows || bytes_held_ >= most_bytes_) end_group();
}

void GroupEncoder::end_group() {
  auto properties = usual_properties();
  for (int leaf = 0; leaf < file_.leaves.num_columns(); ++leaf) {
    if (has_few_repeats_[static_cast<std::size_t>(leaf)])
      properties.disable_dictionary(file_.leaves.Column(leaf)->path());
  }
  const std::uint64_t start = bytes.size();
  const auto stream = std::make_shared<GroupStream>(bytes);
  const auto file = parquet::ParquetFileWriter::Open(
      stream, std::static_pointer_cast<parquet::schema::GroupNode>(file_.leaves.schema_root()),
      properties.build());
  if (rows_ > 0) {
    parquet::RowGroupWriter& group = *file->AppendRowGroup();
    parquet::ColumnWriter* column = nullptr;
    std::string leaf;
    for (EncodedPair slice; by_leaf_.next(slice); leaf = slice.key) {
      if (slice.key != leaf) column = group.NextColumn();
      LeafSlice::write(slice.value, *column);
      engine_.comm.poll();
    }
    group.Close();
  }
  stream->is_in_footer = true;
  file->Close();
  if (stream->failure) std::rethrow_exception(stream->failure);

  EncodedGroup& added = groups.emplace_back(next);
  added.bytes = bytes.size() - start;
  added.footer = stream->footer.substr(
      0, stream->footer.size() - parquet_magic.size() - sizeof(std::uint32_t));
  lines_written_ += std::exchange(rows_, 0);
  bytes_held_ = 0;
}

}  // namespace rankfold::detail

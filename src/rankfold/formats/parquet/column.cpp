#include "rankfold/formats/parquet/column.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <parquet/column_reader.h>

#include "rankfold/formats/parquet/cell_text.h"
#include "rankfold/formats/table/cell_kinds.h"

namespace rankfold::detail {
namespace {

class ConstantColumn final : public ParquetColumn {
 public:
  explicit ConstantColumn(const ColumnSource& source) : value_(source.constant) {}

 private:
  void fill() override {
    cells_.resize(most_cells, value_ ? std::string_view(*value_) : std::string_view());
  }

  std::optional<std::string> value_;
};

// Strings that are in no list. They stay where they lie, in their page or their dictionary.
class StringColumn final : public ParquetColumn {
 public:
  explicit StringColumn(std::shared_ptr<parquet::ColumnReader> reader)
      : reader_(std::move(reader)) {}

 private:
  void fill() override {
    std::int64_t present = 0;
    const std::int64_t rows = static_cast<parquet::ByteArrayReader&>(*reader_).ReadBatch(
        most_cells, levels_.data(), nullptr, values_.data(), &present);
    cells_.resize(static_cast<std::size_t>(rows));
    const std::int16_t full_level = reader_->descr()->max_definition_level();
    const parquet::ByteArray* next = values_.data();
    const auto take = [&next] {
      const parquet::ByteArray value = *next++;
      return std::string_view(value.len == 0 ? "" : reinterpret_cast<const char*>(value.ptr),
                              value.len);
    };
    if (present == rows) return std::generate(cells_.begin(), cells_.end(), take);
    for (std::size_t i = 0; i < cells_.size(); ++i)
      cells_[i] = levels_[i] == full_level ? take() : std::string_view();
  }

  std::shared_ptr<parquet::ColumnReader> reader_;
  std::array<std::int16_t, most_cells> levels_;
  std::array<parquet::ByteArray, most_cells> values_;
};

// Any other, which Arrow puts together, and which is then spelled out.
class SpelledColumn final : public ParquetColumn {
 public:
  SpelledColumn(ParquetFile& file, int group, const ColumnSource& source)
      : file_(file), group_(group), source_(source) {
    source.add_leaves_to(leaves_);
  }

 private:
  void fill() override {
    if (!array_ || next_ == array_->length()) read_batch();
    text_.clear();
    text_.room(1);
    ends_.clear();
    const std::int64_t start = next_;
    const auto append = source_.joins_strings ? append_joined_strings : append_cell_text;
    const bool has_nulls = array_->null_count() > 0;
    for (; next_ < array_->length() && text_.size() < 64 * kib; ++next_) {
      if (!has_nulls || array_->IsValid(next_)) append(text_, *array_, next_);
      ends_.push_back(text_.size());
    }
    cells_.resize(ends_.size());
    for (std::size_t i = 0, begin = 0; i < ends_.size(); begin = ends_[i++]) {
      const bool is_null = has_nulls && array_->IsNull(start + static_cast<std::int64_t>(i));
      cells_[i] =
          is_null ? std::string_view() : std::string_view(text_.data() + begin, ends_[i] - begin);
    }
  }

  // Nothing tells how large lists are. If a batch is too large, it starts over with smaller ones.
  void read_batch() {
    while (true) {
      try {
        return skip_to_unread();
      } catch (const std::exception&) {
        if (!file_.has_run_out_of_memory() || batch_rows_ == 1) throw;
      }
      file_.pool().refused = 0;
      batches_.reset();
      batch_rows_ = std::max<std::int64_t>(1, batch_rows_ / 16);
    }
  }

  void skip_to_unread() {
    if (!batches_) {
      file_.reader().set_batch_size(batch_rows_);
      batches_ = checked_by_arrow(file_.reader().GetRecordBatchReader({group_}, leaves_));
      rows_read_ = 0;
    }
    do {
      array_.reset();
      const auto batch = checked_by_arrow(batches_->Next());
      if (!batch) throw ArrowFailure("a column has too few values");
      checked_by_arrow(batch->Validate());
      array_ = batch->column(0);
      next_ = static_cast<std::int64_t>(first_) - rows_read_;
      rows_read_ += array_->length();
    } while (next_ >= array_->length());
    for (std::size_t level = 0; level < source_.depth; ++level)
      array_ = checked_by_arrow(
          static_cast<const arrow::StructArray&>(*array_).GetFlattenedField(0, &file_.pool()));
  }

  ParquetFile& file_;
  int group_;
  const ColumnSource& source_;
  std::vector<int> leaves_;
  std::int64_t batch_rows_ = most_cells;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::int64_t rows_read_ = 0;
  std::shared_ptr<arrow::Array> array_;
  std::int64_t next_ = 0;
  Bytes text_;
  std::vector<std::size_t> ends_;
};

class DateAndClock final : public ParquetColumn {
 public:
  DateAndClock(std::unique_ptr<ParquetColumn> date, std::unique_ptr<ParquetColumn> clock)
      : date_(std::move(date)), clock_(std::move(clock)) {}

 private:
  void fill() override {
    cells_ = {join_date_and_clock(date_->from(first_)[0], clock_->from(first_)[0], false, text_)};
  }

  std::unique_ptr<ParquetColumn> date_;
  std::unique_ptr<ParquetColumn> clock_;
  std::string text_;
};

}  // namespace

std::unique_ptr<ParquetColumn> ParquetColumn::open(ParquetFile& file,
                                                   const ParquetFile::Group& group,
                                                   const ColumnSource& source) {
  if (const auto& parts = source.date_and_clock; !parts.empty())
    return std::make_unique<DateAndClock>(open(file, group, parts[0]), open(file, group, parts[1]));
  if (source.field == nullptr) return std::make_unique<ConstantColumn>(source);
  const int leaf = source.field->column_index;
  if (source.field->is_leaf() && source.type != CellType::decimal &&
      file.metadata().schema()->Column(leaf)->physical_type() == parquet::Type::BYTE_ARRAY)
    return std::make_unique<StringColumn>(
        file.reader().parquet_reader()->RowGroup(group.number)->Column(leaf));
  return std::make_unique<SpelledColumn>(file, group.number, source);
}

}  // namespace rankfold::detail

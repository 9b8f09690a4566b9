#pragma once

#include <arrow/array/builder_base.h>
#include <parquet/properties.h>

#include "rankfold/input/listener.h"
#include "rankfold/memory/spool.h"
#include "rankfold/output/parquet/column_sink.h"

namespace rankfold::detail {

inline constexpr std::string_view parquet_magic = "PAR1";

// A row group that has been encoded as if it were a whole file.
struct EncodedGroup {
  std::uint32_t segment;
  std::uint64_t bytes;  // between the first magic and the footer
  std::string footer;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& segment& bytes& footer;
  }
};

std::shared_ptr<parquet::WriterProperties> writer_properties(std::int64_t rows_at_once = 1024);

// Turns one rank's rows into row groups, none of which spans a gap between its segments.
class GroupEncoder final : public ColumnSink, public Listener {
 public:
  GroupEncoder(Engine& engine, const Output& output, const RowPlan& plan,
               std::shared_ptr<arrow::Schema> schema);

  void start_segment(std::uint32_t number) override;
  void end_group();  // even if it has no rows
  bool has_rows() const { return rows_ > 0; }

  Spool bytes;
  std::vector<EncodedGroup> groups;

 private:
  void take(std::size_t column, CellType type, std::string_view cell) override;
  void take(std::size_t column, std::int64_t cell) override;
  void take(std::size_t column, double cell) override;
  void take(std::size_t column, float cell) override;
  void take_row_end(std::size_t cells) override;
  template <class Builder>
  void take_number(std::size_t column, CellType type, typename Builder::value_type cell);

  Comm& comm_;
  std::shared_ptr<arrow::Schema> schema_;
  std::size_t most_bytes_;
  Lease memory_;
  std::vector<std::unique_ptr<arrow::ArrayBuilder>> builders_;
  std::vector<arrow::Type::type> ids_;
  std::uint32_t segment_ = 0;
  std::int64_t rows_ = 0;
  std::size_t bytes_held_ = 0;
  std::size_t longest_cell_ = 0;
  Bytes spelled_;
};

}  // namespace rankfold::detail

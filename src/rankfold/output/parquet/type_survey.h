#pragma once

#include <arrow/type_fwd.h>

#include "rankfold/output/parquet/column_sink.h"

namespace rankfold::detail {

// What a column's cells have shown. The order in which they did has no effect.
struct ColumnFacts {
  std::uint32_t types = 0;  // a bit for each CellType
  std::uint32_t types_of_nulls = 0;
  std::uint32_t whole_digits = 0;
  std::uint32_t fraction_digits = 0;  // of decimals, or of seconds
  bool has_negative = false;
  bool exceeds_double = false;
  bool exceeds_signed = false;
  bool exceeds_unsigned = false;

  void add(const ColumnFacts& other);
  // The narrowest that holds every cell exactly, and else text.
  std::shared_ptr<arrow::DataType> arrow_type() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& types& types_of_nulls& whole_digits& fraction_digits& has_negative& exceeds_double&
        exceeds_signed& exceeds_unsigned;
  }
};

class TypeSurvey final : public ColumnSink {
 public:
  TypeSurvey(const Output& output, const RowPlan& plan)
      : ColumnSink(output, plan), columns(plan.names.size()) {}

  std::vector<ColumnFacts> columns;
  std::uint64_t rows = 0;

 private:
  void take(std::size_t column, CellType type, std::string_view cell) override;
  void take(std::size_t column, std::int64_t cell) override;
  void take(std::size_t column, double cell) override;
  void take(std::size_t column, float cell) override;
  void take_row_end(std::size_t /*cells*/) override { ++rows; }
};

}  // namespace rankfold::detail

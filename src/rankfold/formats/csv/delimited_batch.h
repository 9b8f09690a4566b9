#pragma once

#include "rankfold/formats/csv/table_rows.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail {

// Rows of delimited text. Where they all have the usual width and are strictly as in RFC 4180, a
// batch is just the positions at which their cells end, and a column is read off those. Other rows
// are split one at a time, which takes about three times as long.
class DelimitedBatch final : public CellBatch {
 public:
  DelimitedBatch(TableRequest& request, TableRows& rows, ShardReader& of_shard,
                 VisitSourceBatch visit);

  void read_all(RowState state);

  Schema columns_of_file() const override;
  std::string_view line(std::size_t row) const override;
  ColumnPtr lines() const override;
  void cells_of(std::size_t row, std::vector<CellView>& cells) override;
  ColumnPtr read_as_written(std::size_t slot) override;
  bool has_width(std::size_t cells) const override;
  ColumnPtr cells_past(std::size_t width) const override;

 private:
  std::size_t take_regular_rows(std::string_view text);
  std::size_t count_regular_rows(const CellEnds& ends) const;
  std::string_view regular_line(std::size_t row) const;
  std::shared_ptr<Column> regular_cells(std::size_t column) const;
  ColumnPtr read_column(std::size_t column) override;
  void forget_rows() override;

  TableRows& table_rows_;
  Dialect dialect_;
  std::size_t width_;
  std::size_t block_bytes_;

  const char* text_ = nullptr;  // null unless these rows are regular
  Bytes ends_;                  // 32 bits each; the first stands for the byte before the text
  bool has_doubled_quotes_ = false;

  std::vector<std::vector<std::string_view>> written_;  // by row, once any is asked for
  std::deque<Bytes> unquoted_;
};

}  // namespace rankfold::detail

#pragma once

#include "rankfold/columns/arrow/message.h"
#include "rankfold/columns/column.h"

namespace rankfold::detail {

// Collects columns into one Arrow array, with the type that Parquet would give them.
class ArrayBuilder {
 public:
  explicit ArrayBuilder(ColumnSpec spec);
  explicit ArrayBuilder(const Schema& columns);  // of whole rows

  void add_rows(std::span<const ColumnPtr> columns, std::size_t rows);
  std::size_t rows() const { return rows_; }
  std::size_t bytes() const;
  void take_message(Bytes& out);

 private:
  void add(const ColumnPtr& cells);
  template <class Stored>
  void add_exact(const Column& values, std::int32_t scale, std::int64_t divisor = 1);
  void add_texts(const Column& texts);
  void add_nested(const ColumnPtr& values);
  ArrowNode node();
  void clear();

  ColumnSpec spec_;
  Type type_;
  std::string format_;
  std::size_t rows_ = 0;
  std::size_t nulls_ = 0;
  BitmapBuilder validity_;
  BitmapBuilder truths_;
  Bytes offsets_;
  Bytes values_;
  std::vector<ArrayBuilder> members_;  // a map has one, for its entries
};

}  // namespace rankfold::detail

#pragma once

#include "rankfold/columns/column.h"
#include "rankfold/input/observer.h"
#include "rankfold/output/ordered/ordered_writer.h"
#include "rankfold/output/row_syntax.h"

namespace rankfold::detail {

// Writes the batches that the ranks give it, in the order of their segments.
class BatchWriter : public Observer {
 public:
  // Collective. `header` is for a text format.
  static std::unique_ptr<BatchWriter> open(Engine& engine, Output& output, const RowSyntax& syntax,
                                           Schema schema, const std::string& header,
                                           WriteOptions options = {});

  // Each column as the schema describes it.
  virtual void add(std::span<const ColumnPtr> columns, std::size_t rows) = 0;

  // The segment that has just started will have so many lines, of so many bytes without their ends.
  virtual void expect_lines(std::uint64_t /*lines*/, std::uint64_t /*bytes*/) {}
  virtual void choose_part(PartName part) = 0;  // see OrderedWriter
  virtual void end_rows() {}

  // Collective; see OrderedWriter.
  virtual void finish() = 0;
  virtual bool take_back() = 0;
};

}  // namespace rankfold::detail

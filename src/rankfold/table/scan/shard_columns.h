#pragma once

#include "rankfold/table/plan/plan.h"
#include "rankfold/table/scan/table_files.h"

namespace rankfold::detail {

// Makes a scan's columns of the batches of one shard, whose file may be written otherwise than the
// table's first.
class ShardColumns {
 public:
  // Throws an Error if the shard's lines are wanted, and cannot stand among those of the first
  // file.
  ShardColumns(const TableFiles& files, SourceBatch& batch, const ScanNode& scan,
               const RowSyntax& output);

  ColumnPtr make(const ScanColumn& column, RowFaults& faults);
  ColumnPtr places(const ScanColumn& column, RowNumbers rows);  // for just these rows

  void check_declared_type(std::size_t slot, RowFaults& faults);
  void check_widths(RowNumbers rows, RowFaults& faults);  // if further cells would be lost

 private:
  bool is_rewritten(std::size_t slot) const;
  bool keeps_bytes(std::size_t slot) const;
  bool is_whole_line(const std::vector<std::size_t>& slots) const;
  ColumnPtr values(std::size_t slot, RowFaults& faults);
  ColumnPtr written(const std::vector<std::size_t>& slots, RowFaults& faults);
  ColumnPtr json_lines() const;
  ColumnPtr beside_cell(const ScanColumn& column, RowFaults& faults);
  ColumnPtr record_ids() const;
  ColumnPtr row_keys(const std::vector<std::size_t>& slots, RowFaults& faults);

  const TableFiles& files_;
  SourceBatch& batch_;
  const RowSyntax& output_;
  bool has_output_dialect_;
  bool copies_lines_ = false;
  bool refuses_long_rows_;
};

}  // namespace rankfold::detail

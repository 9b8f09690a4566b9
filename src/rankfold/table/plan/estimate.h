#pragma once

#include "rankfold/table/plan/catalog.h"

namespace rankfold::detail {

// How many rows a part of a plan gives. Its expressions are tried on a sample of each table, and
// what cannot be tried gets a fixed share. It depends on the input alone.
class Estimate {
 public:
  Estimate(Catalog& catalog, const PlanNode& node);  // collective

  double rows = 1;
  double rows_read = 1;  // from its largest table

  double distinct_values(ColumnId column) const;  // before any filter

 private:
  struct SampledTable {
    Batch sample;
    double rows;
    std::vector<std::uint32_t> kept;  // by the filters so far
  };

  void scan(Catalog& catalog, const ScanNode& scan);
  void project(ColumnId column, const Expr& expr);
  void filter(const Expr& condition);
  void aggregate(const AggregateNode& groups);
  SampledTable* table_with(const ColumnIds& columns);

  std::vector<SampledTable> tables_;
};

}  // namespace rankfold::detail

#pragma once

#include "rankfold/table/plan.h"
#include "rankfold/table/public/table.h"

namespace rankfold::detail {

class Condition;

SharedPlan plan_files(Engine& engine, Input& input, const TableFormat& format);
std::unique_ptr<OpenTable> open_files(Engine& engine, Input& input, TableRequest request);
SharedPlan plan_where(const SharedPlan& from, Condition condition);
SharedPlan plan_select(const SharedPlan& from, const Table::Fields& chosen);
SharedPlan plan_sort(Engine& engine, const SharedPlan& from, const Table::Fields& by,
                     std::uint64_t top);
SharedPlan plan_distinct(Engine& engine, const SharedPlan& from, const Table::Fields& by);

struct Sampling {
  std::optional<std::uint64_t> size;
  double fraction;
  std::uint64_t seed;
};
SharedPlan plan_sample(Engine& engine, const SharedPlan& from, Sampling sampling);
SharedPlan plan_group(Engine& engine, const SharedPlan& from, const Table::Fields& by,
                      const std::vector<Aggregate>& aggregates);
SharedPlan plan_join(Engine& engine, const SharedPlan& left, const SharedPlan& right,
                     const std::vector<JoinKey>& keys, JoinType type);

// For fields that may have periods.
std::unique_ptr<OpenTable> open_table(const TablePlan& plan, std::vector<Field> fields);

}  // namespace rankfold::detail

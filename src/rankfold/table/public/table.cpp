#include "rankfold/table/public/table.h"

#include "rankfold/formats/table/cell_kinds.h"
#include "rankfold/table/condition.h"
#include "rankfold/table/steps.h"
#include "rankfold/table/write_table.h"

namespace rankfold {

using namespace detail;

Table::Table(Job& job, Input& input, const TableFormat& format)
    : Table(job.engine(), plan_files(job.engine(), input, format)) {}

Table Table::where(const std::string& condition) const {
  return condition.empty() ? *this : Table(*engine_, plan_where(plan_, Condition(condition)));
}

Table Table::select(const Fields& fields) const {
  return fields.empty() ? *this : Table(*engine_, plan_select(plan_, fields));
}

Table Table::sort_by(const Fields& fields, std::optional<std::uint64_t> top) const {
  return {*engine_, plan_sort(*engine_, plan_, fields, top.value_or(UINT64_MAX))};
}

Table Table::distinct(const Fields& fields) const {
  return {*engine_, plan_distinct(*engine_, plan_, fields)};
}

Table Table::sample(std::uint64_t size, std::uint64_t seed) const {
  return {*engine_, plan_sample(*engine_, plan_, {size, 1, seed})};
}

Table Table::sample_fraction(double fraction, std::uint64_t seed) const {
  if (!(fraction >= 0 && fraction <= 1))
    throw UsageError("a sample's fraction must be from 0 to 1");
  return {*engine_, plan_sample(*engine_, plan_, {std::nullopt, fraction, seed})};
}

Table Table::group(const Fields& by, const std::vector<Aggregate>& aggregates,
                   std::optional<std::uint64_t> top) const {
  const std::vector<Aggregate> usual{{Aggregate::Kind::count}};
  const Table groups(*engine_,
                     plan_group(*engine_, plan_, by, aggregates.empty() ? usual : aggregates));
  return top ? groups.sort_by({std::to_string(by.size() + 1) + ":desc"}, top) : groups;
}

Table Table::join(const Table& other, const std::vector<JoinKey>& keys, JoinType type) const {
  if (keys.empty()) throw UsageError("a join needs a key");
  return {*engine_, plan_join(*engine_, plan_, other.plan_, keys, type)};
}

Source<Row> Table::rows(const std::vector<Field>& fields, bool keep_empty) const {
  const auto operation = engine_->comm.agreement().operation("rows()");
  const std::shared_ptr<OpenTable> table = open_table(*plan_, fields);
  const RowPass pass = table->pass({});
  const auto read = [table, pass, fields, keep_empty, engine = engine_](Listener& listener,
                                                                        auto visit) {
    std::uint64_t& skipped = engine->report.job_counter("empty cells");
    pass.run(listener, [&](const Row& row, RowSpeller& /*speller*/) {
      for (std::size_t i = 0; i < fields.size() && !keep_empty; ++i) {
        const std::string_view cell = row.text(i);
        if (cell.empty() || (fields[i].use != Field::Use::text && marks_missing(cell)))
          return void(++skipped);
      }
      visit(row);
    });
  };
  return {*engine_, read, pass.conclude};
}

void Table::write(Output& output) const {
  const auto operation = engine_->comm.agreement().operation("write()");
  write_table(*engine_, *plan_, output);
}

}  // namespace rankfold

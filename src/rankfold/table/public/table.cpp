// Each operation adds a step to a query, which the binder turns into a plan.

#include "rankfold/table/public/table.h"

#include "rankfold/table/corpus/cleaning_request.h"
#include "rankfold/table/execution.h"

namespace rankfold {

using namespace detail;

Table::Table(Engine& engine, Query query)
    : engine_(engine), query_(std::make_shared<Query>(std::move(query))) {}

Table::Table(Job& job, Input& input, const TableFormat& format)
    : Table(job.engine(), {ReadStep{&input, {format, {}}}}) {
  for (const auto& [name, type] : format.types) DeclaredType::named(type);
  if (!format.zone.empty()) Zone{format.zone};
}

Table Table::where(const std::string& condition) const {
  return condition.empty() ? *this
                           : Table(*engine_, {WhereStep{parse_condition(condition)}, {query_}});
}

Table Table::select(const Fields& fields) const {
  return fields.empty() ? *this : Table(*engine_, {SelectStep{fields}, {query_}});
}

Table Table::with_column(const std::string& name, const std::string& expression) const {
  return {*engine_, {ColumnStep{name, parse_condition(expression)}, {query_}}};
}

Table Table::extract(const Fields& fields) const {
  return {*engine_, {SelectStep{fields, true}, {query_}}};
}

Table Table::values(const Field& field) const { return {*engine_, {ValuesStep{field}, {query_}}}; }

Table Table::sort_by(const Fields& fields, std::optional<std::uint64_t> top) const {
  return {*engine_, {SortStep{fields, top}, {query_}}};
}

Table Table::distinct(const Fields& fields) const {
  return {*engine_, {DistinctStep{fields}, {query_}}};
}

Table Table::sample(std::uint64_t size, std::uint64_t seed) const {
  return {*engine_, {SampleStep{size, 1, seed}, {query_}}};
}

Table Table::sample_fraction(double fraction, std::uint64_t seed) const {
  if (!(fraction >= 0 && fraction <= 1))
    throw UsageError("a sample's fraction must be from 0 to 1");
  return {*engine_, {SampleStep{std::nullopt, fraction, seed}, {query_}}};
}

Table Table::group(const Fields& by, const std::vector<Aggregate>& aggregates,
                   std::optional<std::uint64_t> top) const {
  const std::vector<Aggregate> usual{{Aggregate::Kind::count}};
  return {*engine_, {GroupStep{by, aggregates.empty() ? usual : aggregates, top}, {query_}}};
}

Table Table::join(const Table& other, const std::vector<JoinKey>& keys, JoinType type) const {
  if (keys.empty()) throw UsageError("a join needs a key");
  return {*engine_, {JoinStep{keys, type}, {query_, other.query_}}};
}

Table Table::describe() const { return {*engine_, {DescribeStep{}, {query_}}}; }

Table Table::dedup(Job& job, const Deduplication& deduplication,
                   const DocumentFields& fields) const {
  return {*engine_,
          {CleaningStep{std::make_shared<CleaningRequest>(job, deduplication, fields)}, {query_}}};
}

Table Table::clean(Job& job, const Cleaning& cleaning, const DocumentFields& fields) const {
  return {*engine_,
          {CleaningStep{std::make_shared<CleaningRequest>(job, cleaning, fields)}, {query_}}};
}

void Table::run() const {
  const auto operation = engine_->comm.agreement().operation("run()");
  run_query(*engine_, query_);
}

Source<Row> Table::rows(const std::vector<Field>& fields, bool keep_empty) const {
  const auto operation = engine_->comm.agreement().operation("rows()");
  const QueryRows rows = open_rows(*engine_, query_, fields, keep_empty);
  return {*engine_, rows.read, rows.conclude};
}

std::string Table::explain(Output& output) const {
  const auto operation = engine_->comm.agreement().operation("explain()");
  return explain_query(*engine_, *query_, output);
}

void Table::write(Output& output) const {
  const auto operation = engine_->comm.agreement().operation("write()");
  write_query(*engine_, query_, output);
}

void Table::write(Output& output, Columns columns) const {
  const auto operation = engine_->comm.agreement().operation("write()");
  write_query(*engine_, query_, output, std::move(columns));
}

}  // namespace rankfold

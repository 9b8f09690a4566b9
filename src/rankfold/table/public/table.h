#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/job/public/job.h"
#include "rankfold/table/public/cleaning.h"

namespace rankfold {
namespace detail {
struct Query;
}

struct Aggregate {
  enum class Kind { count, sum, mean, min, max, sd, median, distinct };

  Kind kind;
  std::string field = {};  // none for count
};

struct JoinKey {
  std::string left;
  std::string right;
};

enum class JoinType { inner, left, outer, semi, anti };

// Rows whose columns are known only at run time. An operation describes a new table, and reads
// nothing: the work is done by write(), or by an operation on rows().
//
// A field is a name or a number from 1, which may end in :minute, :hour, :day, :week, :month,
// :quarter or :year.
class Table {
 public:
  using Fields = std::vector<std::string>;

  // Collective. The command line's inputs, or others.
  explicit Table(Job& job, const TableFormat& format = {}) : Table(job, job.input(), format) {}
  Table(Job& job, Input& input, const TableFormat& format = {});

  // An empty condition keeps all rows, and no fields keep all columns.
  Table where(const std::string& condition) const;
  Table select(const Fields& fields) const;
  // With one more column, or one that replaces its namesake. The expression is as in a condition.
  Table with_column(const std::string& name, const std::string& expression) const;
  // The fields' cells as they were written, under these names, and with nothing of their file's
  // layout.
  Table extract(const Fields& fields) const;
  // One column, "value", of text, numbers or times, as the field's `use` says. Rows without a value
  // are counted and skipped.
  Table values(const Field& field) const;
  // A field may end in :desc. Ties keep their order.
  Table sort_by(const Fields& fields, std::optional<std::uint64_t> top = std::nullopt) const;
  Table distinct(const Fields& fields = {}) const;  // the first row of each
  Table sample(std::uint64_t size, std::uint64_t seed) const;
  Table sample_fraction(double fraction, std::uint64_t seed) const;
  // In order of the keys; or the `top` ones by the first aggregate, largest first.
  Table group(const Fields& by, const std::vector<Aggregate>& aggregates,
              std::optional<std::uint64_t> top = std::nullopt) const;
  Table join(const Table& other, const std::vector<JoinKey>& keys,
             JoinType type = JoinType::inner) const;
  Table describe() const;  // a row for each column
  // As the jobs of these names. Both are collective: they add the outputs that the options name,
  // and read the test sets.
  Table dedup(Job& job, const Deduplication& deduplication = {},
              const DocumentFields& fields = {}) const;
  Table clean(Job& job, const Cleaning& cleaning = {}, const DocumentFields& fields = {}) const;

  // All are collective.
  // Unless `keep_empty`, rows with an empty field are counted and skipped.
  Source<Row> rows(const std::vector<Field>& fields, bool keep_empty = false) const;
  // In the format that the output's name or --output-format says, or else in the one it was read
  // in.
  void write(Output& output) const;
  void run() const;  // for the lists that dedup() or clean() write, without the rows
  std::string explain(Output& output) const;  // the plan for write(), a line for each operator
  // As a dataset is written: with these names, or else the job's.
  void write(Output& output, Columns columns) const;

 private:
  friend class Job;
  friend class Corpus;
  Table(Engine& engine, detail::Query query);

  detail::EngineRef engine_;
  std::shared_ptr<const detail::Query> query_;
};

}  // namespace rankfold

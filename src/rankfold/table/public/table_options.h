#pragma once

#include "rankfold/table/public/table.h"

namespace rankfold {

namespace detail {
void declare_types(Options& options, TableFormat& format);  // --type and --zone
}  // namespace detail

// The options of a job that reads a table: its format, --where, --type and --zone.
struct TableSource {
  TableFormat format;
  std::string where;

  void declare(Options& options, Field::Use use = Field::Use::text);

  // All are collective, and give the rows of the command line's inputs that meet the condition.
  Table table(Job& job) const { return Table(job, format).where(where); }
  Source<Row> rows(Job& job, const std::vector<Field>& fields, bool keep_empty = false) const;
  Source<Row> values(Job& job, const Field& field) const;  // as Job::values()
};

// Binds an option such as "--by F,..." to a list of fields. It may be given many times.
Option& add_fields(Options& options, const std::string& name, Table::Fields& fields,
                   const std::string& help);

// Adds --count, --sum and the others, which append in the order given.
void declare_options(Options& options, std::vector<Aggregate>& aggregates);

}  // namespace rankfold

#include "rankfold/table/public/table_options.h"

#include "rankfold/table/condition.h"
#include "rankfold/table/group/aggregates.h"
#include "rankfold/table/periods.h"

namespace rankfold {
using detail::has_period;

namespace {

Option& add_list(Options& options, const std::string& name, const std::string& help,
                 std::function<void(std::string)> add) {
  Option& option = options.add_parsed(name, help, [add = std::move(add)](const std::string& list) {
    const std::string with_end = list + ",";
    for (const std::string_view field : split(with_end, ",")) {
      if (trim(field).empty())
        throw UsageError(excerpt(list) + " is not a list of fields, such as a,b");
      add(std::string(trim(field)));
    }
  });
  option.repeats = true;
  return option;
}

}  // namespace

void TableSource::declare(Options& options, Field::Use use) {
  options.add_parsed("--where CONDITION",
                     "Only the rows that meet it, as in \"status >= 400 and path like '/a%'\"",
                     [this](const std::string& text) {
                       const detail::Condition parsed_to_check(text);
                       where = text;
                     });
  declare_options(options, format, use);
}

Source<Row> TableSource::rows(Job& job, const std::vector<Field>& fields, bool keep_empty) const {
  return where.empty() && std::ranges::none_of(fields, has_period)
             ? job.rows(format, fields, keep_empty)
             : table(job).rows(fields, keep_empty);
}

Source<Row> TableSource::values(Job& job, const Field& field) const {
  return where.empty() && !has_period(field) ? job.values(format, field) : rows(job, {field});
}

Option& add_fields(Options& options, const std::string& name, Table::Fields& fields,
                   const std::string& help) {
  return add_list(options, name, help,
                  [&fields](std::string field) { fields.push_back(std::move(field)); });
}

void declare_options(Options& options, std::vector<Aggregate>& aggregates) {
  using enum Aggregate::Kind;
  const auto add_count = [&aggregates](const std::string&) { aggregates.push_back({count}); };
  Option& counting =
      options.add_parsed("--count", "The number of rows, which is the default", add_count);
  counting.value_name.clear();
  counting.repeats = true;
  for (const auto& [kind, help] : {std::pair{sum, "Exact sums"},
                                   {mean, "Means"},
                                   {min, "The least number or time"},
                                   {max, "The greatest number or time"},
                                   {sd, "Standard deviations, of a sample"},
                                   {median, "Exact medians"},
                                   {distinct, "How many different values there are"}}) {
    add_list(options, "--" + detail::name_of(kind) + " F,...", help,
             [&aggregates, kind = kind](std::string field) {
               aggregates.push_back({kind, std::move(field)});
             });
  }
}

}  // namespace rankfold

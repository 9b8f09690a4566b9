#include "rankfold/table/public/table_options.h"

#include "rankfold/columns/text/type_inference.h"
#include "rankfold/expression/functions/periods.h"
#include "rankfold/table/plan/query.h"

namespace rankfold {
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
                       detail::parse_condition(text);
                       where = text;
                     });
  declare_options(options, format, use);
  detail::declare_types(options, format);
}

void detail::declare_types(Options& options, TableFormat& format) {
  const auto add_type = [&format](const std::string& item) {
    const std::size_t sign = item.rfind('=');
    const std::string type(trim(item.substr(sign + 1)));
    const bool is_text = detail::DeclaredType::named(type).id == detail::TypeId::text;
    if (sign == 0 || (sign == npos && !is_text))
      throw UsageError(excerpt(item) + " names no column; write NAME=" + type);
    format.types.emplace_back(trim(item.substr(0, sign == npos ? 0 : sign)), type);
  };
  add_list(options, "--type NAME=TYPE,...",
           "Read columns as text, integer, decimal, float, boolean, date, time, timestamp, "
           "interval or size. --type text is for all",
           add_type)
      .yields = true;
  options
      .add_parsed("--zone ZONE",
                  "Where times with an offset are cut to periods, such as Europe/Berlin (UTC)",
                  [&format](const std::string& name) { Zone{format.zone = name}; })
      .yields = true;
}

Source<Row> TableSource::rows(Job& job, const std::vector<Field>& fields, bool keep_empty) const {
  return table(job).rows(fields, keep_empty);
}

Source<Row> TableSource::values(Job& job, const Field& field) const {
  const bool is_plain =
      where.empty() && format.types.empty() && detail::split_period(field.name).period.empty();
  return is_plain ? job.values(format, field) : rows(job, {field});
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

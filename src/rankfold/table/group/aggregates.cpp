#include "rankfold/table/group/aggregates.h"

#include "rankfold/table/plan.h"

namespace rankfold::detail {

std::string name_of(Aggregate::Kind kind) {
  return std::array{"count", "sum", "mean", "min", "max", "sd", "median", "distinct"}.at(
      static_cast<std::size_t>(kind));
}

GroupSpec::GroupSpec(const Table::Fields& by, std::vector<Aggregate> asked)
    : keys(by.size()),
      aggregates(std::move(asked)),
      fields(fields_named(by, Field::Use::text, "--by")) {
  using enum Aggregate::Kind;
  for (const Aggregate& aggregate : aggregates) {
    const Aggregate::Kind kind = aggregate.kind;
    const auto add_field = [&](Field::Use use) {
      fields.push_back({aggregate.field, use, "--" + name_of(kind)});
      return fields.size() - 1;
    };
    if (kind == count || kind == distinct) {
      sources.push_back(counted_fields.size());
      if (kind == distinct) counted_fields.push_back(add_field(Field::Use::text));
      continue;
    }
    const auto is_same = [&](const Measure& one) {
      return fields[one.field].name == aggregate.field;
    };
    sources.push_back(
        static_cast<std::size_t>(std::ranges::find_if(measures, is_same) - measures.begin()));
    if (sources.back() == measures.size()) measures.push_back({add_field(Field::Use::number)});
    Measure& measure = measures[sources.back()];
    measure.has_sum |= kind == sum || kind == mean || kind == sd;
    measure.has_squares |= kind == sd;
    measure.has_extremes |= kind == min || kind == max;
    measure.has_values |= kind == median;
  }
}

}  // namespace rankfold::detail

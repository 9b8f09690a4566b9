#include "rankfold/table/operators/write.h"

#include <algorithm>

namespace rankfold::detail {
namespace {

enum NumberShape : std::uint8_t {
  whole_digits_of_number,
  scale_of_number,
  is_long_number,
  is_no_decimal,
  number_shapes
};

void add_shapes(const Column& numbers, std::span<std::uint64_t> most) {
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const Decimal number = numbers.decimal_at(row).trimmed();
    const auto raise = [&](NumberShape shape, int value) {
      most[shape] = std::max(most[shape], static_cast<std::uint64_t>(std::max(value, 0)));
    };
    raise(is_no_decimal, number.is_finite() ? 0 : 1);
    if (!number.is_finite()) continue;
    raise(whole_digits_of_number, count_digits(number.digits) - number.scale);
    raise(scale_of_number, number.scale);
    const auto whole = number.at_scale(0);
    raise(is_long_number, whole && Decimal{*whole}.is_short() ? 0 : 1);
  }
}

Type type_that_holds(Type type, std::span<const std::uint64_t> most) {
  if (type == widest_type(Family::number)) type = Type::integer();
  const int whole_digits = static_cast<int>(most[whole_digits_of_number]);
  const int scale = static_cast<int>(most[scale_of_number]);
  if (type.id == TypeId::real) return type;
  if (most[is_no_decimal] != 0) return Type::real();
  const bool holds = type.id == TypeId::integer
                         ? most[is_long_number] == 0
                         : scale <= type.scale && whole_digits <= type.precision - type.scale;
  return holds ? type : Type::decimal(whole_digits, std::max<int>(scale, type.scale));
}

}  // namespace

void fit_types_to_values(PlanContext& context, Operator& rows) {
  QueryPlan& plan = context.plan;
  const std::vector<std::size_t> columns = columns_that_may_outgrow(plan);
  if (columns.empty()) return;
  std::vector<std::uint64_t> most(columns.size() * number_shapes);
  Observer no_observer;
  rows.run(no_observer, [&](const Batch& batch) {
    for (std::size_t i = 0; i < columns.size(); ++i)
      add_shapes(*batch.columns[plan.result[columns[i]]],
                 std::span(most).subspan(i * number_shapes));
  });
  context.engine.comm.max(most);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    Type& type = plan.schema[columns[i]].type;
    type = type_that_holds(type, std::span(most).subspan(i * number_shapes));
  }
}

std::vector<std::size_t> columns_that_may_outgrow(const QueryPlan& plan) {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; plan.syntax.is_typed() && i < plan.schema.size(); ++i) {
    if (plan.may_outgrow_type[i] && plan.schema[i].type.family() == Family::number)
      columns.push_back(i);
  }
  return columns;
}

std::unique_ptr<BatchWriter> open_writer(PlanContext& context, Output& output, WriteOptions options,
                                         bool takes_lines) {
  const QueryPlan& plan = context.plan;
  RowSyntax syntax = plan.syntax;
  const std::string header = header_for(output, syntax, plan.header);
  takes_lines |= plan.is_formatted;
  syntax.keeps_lines |= takes_lines;
  const ColumnSpec line{.storage = Storage::formatted};
  Schema schema = takes_lines ? Schema(1, line) : plan.schema;
  return BatchWriter::open(context.engine, output, syntax, std::move(schema), header,
                           std::move(options));
}

}  // namespace rankfold::detail

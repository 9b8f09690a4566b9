// Binds the tables of WITH, and VALUES and the set operations, whose columns take a type that holds
// all their values.

#include "rankfold/sql/binder/bind_statement.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/checkpoint/journal.h"
#include "rankfold/sql/binder/group_binder.h"

namespace rankfold::detail {
namespace {

Relation without_table(const BindingContext& context, PlanNode source) {
  Relation rows(context.catalog, std::move(source), {});
  rows.zone = context.inputs.zone();
  return rows;
}

Expr column_for(Catalog& catalog, std::string name, ColumnSpec spec, std::vector<Expr> values) {
  spec.name = std::move(name);
  return catalog.add_result_of(call("either", std::move(values), std::move(spec)));
}

Relation bind_values(const Statement& list, const BindingContext& context) {
  Relation rows = without_table(context, {ValuesNode{list.rows.size()}});
  RowsBinder binder(context.catalog, rows);
  std::vector<Expr> columns;
  for (std::size_t place = 0; place < list.rows[0].size(); ++place) {
    std::vector<Expr> values;
    for (const Statement::Nodes& row : list.rows) {
      refuse_fields(row[place]);
      values.push_back(binder.bind(row[place]));
    }
    const ColumnSpec spec =
        list.rows[0][place].place.guard([&] { return binder.common_spec(values); });
    for (Expr& value : values) value = binder.converted(std::move(value), spec);
    columns.push_back(column_for(context.catalog, fmt::format("col{}", place), spec, {}));
    std::get<ValuesNode>(rows.node.step)
        .columns.emplace_back(columns.back().column, std::move(values));
  }
  rows.set_columns(std::move(columns));
  return rows;
}

// With `numbers_inputs`, a last column tells which input a row is from.
Relation union_of(const Statement& operation, const BindingContext& context, bool numbers_inputs) {
  std::vector<Relation> inputs;
  std::vector<std::vector<Expr>> given;
  for (const StatementPtr& input : operation.inputs) {
    Relation rows = bind_statement(*input, context);
    if (!given.empty() && rows.columns().size() + (numbers_inputs ? 1 : 0) != given[0].size())
      input->place.refuse(fmt::format("this has {}, and the first has {}",
                                      show_count(rows.columns().size(), "column"),
                                      inputs[0].columns().size()));
    given.push_back(rows.columns());
    if (numbers_inputs) given.back().push_back(constant(std::ssize(inputs)));
    inputs.push_back(std::move(rows));
  }
  UnionNode all{{}, std::vector<ColumnIds>(inputs.size())};
  std::vector<Expr> columns;
  for (std::size_t place = 0; place < given[0].size(); ++place) {
    std::vector<Expr> values;
    values.reserve(given.size());
    for (const std::vector<Expr>& of_input : given) values.push_back(of_input[place]);
    const ColumnSpec spec = operation.place.guard(
        [&] { return RowsBinder(context.catalog, inputs[0]).common_spec(values); });
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      RowsBinder binder(context.catalog, inputs[i]);
      values[i] = binder.compute(binder.converted(values[i], spec));
      all.of_inputs[i].push_back(values[i].column);
    }
    all.columns.push_back(
        columns.emplace_back(column_for(context.catalog, given[0][place].spec.name, spec, values))
            .column);
  }
  Relation rows = without_table(context, {std::move(all)});
  for (Relation& input : inputs) {
    rows.node.inputs.push_back(std::move(input.node));
    rows.bytes_of_input += input.bytes_of_input;
  }
  rows.set_columns(std::move(columns));
  return rows;
}

Relation bind_set_operation(const Statement& operation, const BindingContext& context) {
  using enum Statement::Kind;
  const bool compares = operation.kind == intersect || operation.kind == except;
  Relation rows = union_of(operation, context, compares);
  RowsBinder binder(context.catalog, rows);
  std::vector<Expr> columns = rows.columns();
  if (operation.kind == union_distinct) keep_distinct(binder, columns);
  if (!compares) return rows;

  const Expr input = columns.back();
  columns.pop_back();
  GroupBinder groups(binder, columns);
  const auto kind =
      operation.kind == except ? GroupBinder::CallKind::max : GroupBinder::CallKind::distinct;
  const Expr found = groups.add(kind, input, input.spec);
  groups.finish();
  rows.add_node(FilterNode{binder.comparison(
      "=", found, constant(operation.kind == except ? 0 : std::ssize(operation.inputs)))});
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = groups.key(i);
  rows.set_columns(std::move(columns));
  return rows;
}

bool holds_rows_back(const Statement& statement) {
  bool holds = !statement.from || statement.is_distinct || statement.groups_by_all ||
               !statement.groups.empty() || statement.having || !statement.order.empty() ||
               statement.limit || statement.offset;
  statement.for_each_node([&](const ParsedExpression& node) {
    holds |= node.clause("over") != nullptr || node.is_call("random") || is_aggregate(node);
  });
  return holds;
}

// A query that only names columns of files computes nothing that could be shared.
bool is_shared(const Statement& query, const QueryInputs& inputs) {
  const auto is_name = [](const SelectItem& item) {
    return item.value.kind == Tree::Kind::field || item.value.kind == Tree::Kind::star;
  };
  const bool only_names = !holds_rows_back(query) && !query.from->query &&
                          query.from->sides.empty() && !query.where &&
                          std::ranges::all_of(query.items, is_name);
  return inputs.is_used_again(query) && !only_names;
}

}  // namespace

Relation bind_table_of_query(const Statement& query, const BindingContext& context) {
  if (!is_shared(query, context.inputs)) return bind_statement(query, context);
  Catalog& catalog = context.catalog;
  if (!context.shared_tables.contains(&query)) {
    Relation rows = bind_statement(query, context);
    catalog.shared.push_back(std::move(rows.node));
    context.shared_tables.emplace(&query, SharedTable{catalog.shared.size() - 1, std::move(rows)});
  }
  SharedTable& table = context.shared_tables.at(&query);
  const SharedNode use = catalog.use_shared(table.plan);
  std::vector<Expr> columns;
  for (const Expr& column : table.rows.columns())
    columns.push_back(catalog.copy_of(column, use.use));
  Relation rows = without_table(context, {use});
  rows.set_columns(std::move(columns));
  rows.bytes_of_input = table.rows.bytes_of_input;
  rows.has_unknown_columns = table.rows.has_unknown_columns;
  return rows;
}

void keep_distinct(RowsBinder& binder, std::span<const Expr> keys) {
  KeyParts key;
  for (const Expr& given : keys) {
    const Expr value = binder.group_key(given);
    key.push_back(binder.compute(value.spec.holds_bytes() ? KeyExprs{.texts = value}
                                                          : KeyExprs{.values = value}));
  }
  binder.rows.add_node(DistinctNode{std::move(key)});
  binder.rows.is_stored = true;
}

Relation bind_statement(const Statement& statement, const BindingContext& context) {
  Relation rows = statement.kind == Statement::Kind::select ? bind_select(statement, context)
                  : statement.kind == Statement::Kind::values
                      ? bind_values(statement, context)
                      : bind_set_operation(statement, context);
  rows.is_of_query = true;
  return rows;
}

FrontEndStep sql_query(Job& job, const std::string& query, const SqlOptions& options, Views views) {
  const auto operation = job.comm().agreement().operation("sql()");
  const StatementPtr statement = parse_statement(query, options.parameters);
  // The plan's text lacks how the files are read.
  if (Journal* const journal = job.engine().journal)
    journal->follows_plan(encode_value(std::pair(query, options.parameters)));
  const auto inputs = std::make_shared<QueryInputs>(job, options, std::move(views), *statement);
  const auto bind = [statement, inputs](Catalog& catalog, OpenTable open_table) {
    std::map<const Statement*, SharedTable> shared_tables;
    return bind_statement(*statement, {catalog, *inputs, open_table, shared_tables});
  };
  return {bind, streamed_input_of(*statement, *inputs)};
}

Input* streamed_input_of(const Statement& statement, const QueryInputs& inputs) {
  if (holds_rows_back(statement)) return nullptr;
  const TableReference* first = &statement.from.value();
  for (; !first->sides.empty(); first = first->sides.data()) {
    if (first->join == WrittenJoin::right || first->join == WrittenJoin::full) return nullptr;
  }
  if (!first->query) return inputs.of(*first).input;
  return is_shared(*first->query, inputs) ? nullptr : streamed_input_of(*first->query, inputs);
}

}  // namespace rankfold::detail

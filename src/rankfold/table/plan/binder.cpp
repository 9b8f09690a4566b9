// The binder: walks a Query from its scans upward, resolves names, and adds the plan's nodes.

#include "rankfold/table/plan/binder.h"

#include <algorithm>

#include "rankfold/base/require.h"
#include "rankfold/formats/table/show_names.h"
#include "rankfold/table/corpus/bind_cleaning.h"

namespace rankfold::detail {
namespace {

// What the steps above need of some rows. A file's reader must know it before it looks for a
// header.
struct WantedOfRows {
  std::vector<Field> fields = {};
  bool whole_rows = false;

  WantedOfRows with(const std::vector<Field>& more) const {
    WantedOfRows both = *this;
    both.fields.insert(both.fields.end(), more.begin(), more.end());
    return both;
  }
};

bool stays_in_files(const Query& query) {
  const auto& step = query.step;
  const bool passes_rows_on = std::holds_alternative<WhereStep>(step) ||
                              std::holds_alternative<SelectStep>(step) ||
                              std::holds_alternative<ValuesStep>(step);
  return query.inputs.empty() || (passes_rows_on && stays_in_files(*query.inputs[0]));
}

Expr has_text(const Expr& cells) {
  return predicate("not", {predicate("=", {as_text(cells), constant("")})});
}

class QueryBinder {
 public:
  QueryBinder(Engine& engine, Catalog& catalog) : engine_(engine), catalog_(catalog) {}

  Relation bind(const Query& query, const WantedOfRows& wanted) {
    return std::visit([&](const auto& step) { return this->bind_step(step, query.inputs, wanted); },
                      query.step);
  }

  void fill_scans(PlanNode& node) {
    if (auto* const scan = std::get_if<ScanNode>(&node.step))
      scan->columns = catalog_.columns_of_scan(scan->table);
    if (auto* const shared = std::get_if<SharedNode>(&node.step))
      shared->columns = catalog_.columns_of_use(shared->use);
    for (PlanNode& input : node.inputs) fill_scans(input);
  }

  // JSON's later records may have any member.
  void check_declared_types() const {
    for (const auto& [name, type] : declared_) {
      const auto may_have_it = [&name = name](const TableFiles& files) {
        return files.is_json() || !files.head().stored.kind ||
               NameIndex(files.head().names).find_by_name_or_number(name) ||
               NameIndex(files.names_of_slots()).find(name) ||
               NameIndex(files.head().folder_keys).find(name);
      };
      if (name.empty() || std::ranges::any_of(catalog_.tables, may_have_it)) continue;
      throw Error("the table has no field " + excerpt(name) + " for --type; its fields are " +
                  show_names(catalog_.tables[0].head().names));
    }
  }

 private:
  using Inputs = std::vector<std::shared_ptr<const Query>>;

  std::size_t open_table(const ReadStep& read, const WantedOfRows& wanted) {
    if (catalog_.tables_bound == catalog_.tables.size()) {
      TableRequest request = read.request;
      std::ranges::transform(wanted.fields, std::back_inserter(request.fields), field_in_file);
      catalog_.tables.emplace_back(engine_, *read.input, std::move(request), wanted.whole_rows);
    }
    require(&catalog_.tables[catalog_.tables_bound].input() == read.input,
            "each binding opens the same tables");
    std::ranges::copy(read.request.format.types, std::back_inserter(declared_));
    catalog_.skips_bad = read.input->options().skip_bad;
    return catalog_.tables_bound++;
  }

  Relation bind_step(const ReadStep& read, const Inputs& /*inputs*/, const WantedOfRows& wanted) {
    return {catalog_, open_table(read, wanted), read.request.format};
  }

  Relation bind_step(const DocumentsStep& documents, const Inputs& /*inputs*/,
                     const WantedOfRows& /*wanted*/) {
    const std::vector<Expr> columns{catalog_.add({.name = "id"}, {}),
                                    catalog_.add({.name = "text"}, {})};
    const Expr line_end = catalog_.add({.name = "line end"}, {});
    catalog_.skips_bad = documents.input->options().skip_bad;
    Relation rows(catalog_,
                  {DocumentsNode{documents.input,
                                 documents.format,
                                 {columns[0].column, columns[1].column, line_end.column},
                                 true,
                                 documents.has_lines}},
                  columns);
    rows.bytes_of_input = documents.input->facts().bytes;
    rows.stored.kind = TableKind::json;
    if (documents.has_lines) rows.line_ends = line_end;
    return rows;
  }

  Relation bind_step(const CleaningStep& cleaning, const Inputs& inputs,
                     const WantedOfRows& wanted) {
    Relation rows = bind(*inputs[0], wanted.with(fields_of(cleaning)));
    bind_cleaning(catalog_, rows, cleaning);
    return rows;
  }

  Relation bind_step(const FrontEndStep& query, const Inputs& /*inputs*/,
                     const WantedOfRows& /*wanted*/) {
    return query.bind(
        catalog_, [this](const ReadStep& read) { return open_table(read, {.whole_rows = true}); });
  }

  Relation bind_step(const ColumnStep& column, const Inputs& inputs,
                     const WantedOfRows& /*wanted*/) {
    Relation rows = bind(*inputs[0], {.whole_rows = true});
    std::vector<Expr> columns = rows.columns();
    const auto place = NameIndex(names_of(columns)).find(column.name);
    Expr added = rows.compute(ExpressionBinder(rows, Grammar::condition).bind(column.value));
    added.spec.name = column.name;
    (place ? columns[*place] : columns.emplace_back()) = std::move(added);
    rows.set_columns(std::move(columns));
    return rows;
  }

  Relation bind_step(const WhereStep& where, const Inputs& inputs, const WantedOfRows& wanted) {
    Relation rows = bind(*inputs[0], wanted.with(fields_in(where.condition)));
    rows.add_node(
        FilterNode{ExpressionBinder(rows, Grammar::condition).bind_condition(where.condition)});
    return rows;
  }

  Relation bind_step(const SelectStep& select, const Inputs& inputs,
                     const WantedOfRows& /*wanted*/) {
    const std::vector<Field> fields = fields_named(select.fields, "--fields");
    Relation rows = bind(*inputs[0], {fields});
    std::vector<Expr> chosen;
    for (const Field& field : fields) {
      Expr& column = chosen.emplace_back(rows.resolve(field));
      if (!select.extracts) continue;
      if (column.spec.storage == Storage::json) column = call("plain_json", {column}, column.spec);
      column.spec.name = field.name;
    }
    chosen = rows.compute(chosen);
    rows.set_columns(select.extracts ? chosen : with_different_names(chosen));
    rows.is_as_written |= select.extracts;
    return rows;
  }

  Relation bind_step(const ValuesStep& values, const Inputs& inputs,
                     const WantedOfRows& /*wanted*/) {
    const Field& field = values.field;
    Relation rows = bind(*inputs[0], {{field}});
    const Expr cells = rows.compute(rows.resolve(field));
    Expr column = call("text", {cells}, {});
    if (field.use == Field::Use::time)
      column = rows.values_of(cells, Family::time, Strictness::strict, rows.zone);
    if (field.use == Field::Use::number) {
      const Expr numbers = rows.values_of(cells, Family::number, Strictness::strict, "");
      column = call("cast", {numbers}, {.type = numbers.spec.type, .style = Style::shortest});
    }
    column = rows.compute(column);
    column.spec.name = "value";
    const bool is_printed = field.use == Field::Use::text && !cells.spec.holds_bytes();
    if (is_printed && cells.spec.type.id != TypeId::real) rows.printed_from[column.column] = cells;
    const Expr has_value =
        field.use == Field::Use::text && !is_printed
            ? has_text(column)
            : predicate("not", {predicate("is null", {is_printed ? cells : column})});
    rows.add_node(FilterNode{has_value, "empty cells"});
    rows.set_columns({column});
    return rows;
  }

  Relation bind_step(const SortStep& sort, const Inputs& inputs, const WantedOfRows& wanted) {
    Relation rows = bind(*inputs[0], wanted.with(fields_of(sort)));
    bind_sort(rows, sort);
    return rows;
  }

  Relation bind_step(const DistinctStep& distinct, const Inputs& inputs,
                     const WantedOfRows& wanted) {
    WantedOfRows with_keys = wanted.with(fields_named(distinct.by, "--by"));
    with_keys.whole_rows |= distinct.by.empty();
    Relation rows = bind(*inputs[0], with_keys);
    bind_distinct(catalog_, rows, distinct);
    return rows;
  }

  Relation bind_step(const SampleStep& sample, const Inputs& inputs, const WantedOfRows& wanted) {
    Relation rows = bind(*inputs[0], wanted);
    rows.add_node(sample);
    rows.is_stored = true;
    return rows;
  }

  Relation bind_step(const ExceptStep& except, const Inputs& inputs, const WantedOfRows& wanted) {
    Relation rows = bind(*inputs[0], wanted);
    if (except.required) rows.add_node(FilterNode{has_text(rows.resolve(*except.required))});
    rows.add_node(except);
    rows.is_stored = true;
    return rows;
  }

  Relation bind_step(const GroupStep& group, const Inputs& inputs, const WantedOfRows& /*wanted*/) {
    Relation rows = bind(*inputs[0], {fields_of(group)});
    bind_group(catalog_, rows, group);
    return rows;
  }

  Relation bind_step(const DescribeStep& /*describe*/, const Inputs& inputs,
                     const WantedOfRows& /*wanted*/) {
    Relation rows = bind(*inputs[0], {.whole_rows = true});
    bind_describe(catalog_, rows);
    return rows;
  }

  Relation bind_step(const JoinStep& join, const Inputs& inputs, const WantedOfRows& wanted) {
    const bool adds_columns = join.type != JoinType::semi && join.type != JoinType::anti;
    std::array<WantedOfRows, 2> of_sides{WantedOfRows{.whole_rows = adds_columns},
                                         {.whole_rows = adds_columns}};
    for (const JoinKey& key : join.keys) {
      of_sides[0].fields.push_back({key.left, Field::Use::text, "--on"});
      of_sides[1].fields.push_back({key.right, Field::Use::text, "--on"});
    }
    const ColumnId first_of_left = catalog_.next_id();
    Relation left = bind(*inputs[0], adds_columns ? of_sides[0] : wanted.with(of_sides[0].fields));
    if (adds_columns) left.columns();
    const ColumnId first_of_right = catalog_.next_id();
    Relation right = bind(*inputs[1], of_sides[1]);
    if (adds_columns) right.columns();
    if (join.type == JoinType::left || join.type == JoinType::outer)
      catalog_.make_nullable(join.type == JoinType::outer ? left.first_table : right.first_table,
                             catalog_.tables_bound,
                             join.type == JoinType::outer ? first_of_left : first_of_right,
                             catalog_.next_id());
    bind_join(catalog_, left, std::move(right), join);
    return left;
  }

  Engine& engine_;
  Catalog& catalog_;
  std::vector<std::pair<std::string, std::string>> declared_;
};

// A job gets its fields, and then the whole row if that is no longer in a file.
void bind_fields(Relation& rows, const std::vector<Field>& fields, QueryPlan& plan,
                 Catalog& catalog) {
  std::vector<Expr> columns;
  for (const Field& field : fields) {
    const Expr& cells = columns.emplace_back(rows.resolve(field));
    if (field.use != Field::Use::text && rows.is_stored) catalog.conform(cells);
  }
  if (rows.is_stored) std::ranges::copy(rows.columns(), std::back_inserter(columns));
  for (const Expr& column : rows.compute(columns)) {
    plan.result.push_back(column.column);
    plan.schema.push_back(column.spec);
  }
}

QueryPlan bind_once(Engine& engine, const Query& query, const Destination& destination,
                    std::deque<TableFiles>& tables) {
  for (TableFiles& files : tables) files.forget_uses();
  QueryPlan plan;
  Catalog catalog(tables, plan);
  QueryBinder binder(engine, catalog);
  Relation rows = binder.bind(
      query, {destination.fields, destination.takes_whole_rows() || !stays_in_files(query)});
  binder.check_declared_types();
  if (destination.takes_whole_rows())
    bind_output(catalog, rows, destination, plan);
  else if (!destination.takes_nothing)
    bind_fields(rows, destination.fields, plan, catalog);
  plan.skips_bad = catalog.skips_bad;
  plan.is_streaming = !rows.is_stored;
  plan.root = std::move(rows.node);
  binder.fill_scans(plan.root);
  for (PlanNode& shared : plan.shared) binder.fill_scans(shared);
  rewrite(plan);
  plan.columns.shrink_to_fit();
  plan.schema.shrink_to_fit();
  return plan;
}

}  // namespace

std::vector<Field> fields_named(const Table::Fields& names, const std::string& option) {
  std::vector<Field> fields;
  for (const std::string& name : names) fields.push_back({name, Field::Use::text, option});
  return fields;
}

QueryPlan bind_query(Engine& engine, const Query& query, const Destination& destination,
                     std::deque<TableFiles>& tables) {
  while (true) {
    try {
      return bind_once(engine, query, destination, tables);
    } catch (const BindAgain&) {
      continue;
    }
  }
}

}  // namespace rankfold::detail

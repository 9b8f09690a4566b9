// Resolves names among several tables. A column of USING is one column, and any other name must be
// that of one table alone.

#include "rankfold/sql/binder/from_clause.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/base/scoped_value.h"

namespace rankfold::detail {
namespace {

bool hides_right_side(const TableReference& join) {
  return join.join == WrittenJoin::semi || join.join == WrittenJoin::anti;
}

Tree merged_column(const TableReference& join, Tree left, Tree right) {
  if (join.join != WrittenJoin::full)
    return join.join == WrittenJoin::right ? std::move(right) : std::move(left);
  const TextPlace place = left.place;
  return Tree::of(Tree::Kind::call, "coalesce", {std::move(left), std::move(right)}, place);
}

void for_each_field_within(const Statement& statement, FunctionRef<void(const Tree&)> visit) {
  statement.for_each_node([&](const Tree& node) {
    if (node.kind == Tree::Kind::field) visit(node);
  });
}

}  // namespace

FromClause::FromClause(const Statement& select, const BindingContext& context)
    : select_(select), context_(context), scope_{select.from ? &*select.from : &no_table_} {
  open(*scope_.tables, false);
  choose_fields();
}

void FromClause::open(const TableReference& table, bool may_be_absent) {
  if (table.sides.empty()) {
    numbers_[&table] = tables_.size();
    tables_.emplace_back(select_.from ? &table : nullptr, select_, context_, may_be_absent);
    return;
  }
  may_be_absent |= table.join == WrittenJoin::full;
  open(table.sides[0], may_be_absent || table.join == WrittenJoin::right);
  open(table.sides[1], may_be_absent || table.join == WrittenJoin::left);
}

std::vector<std::size_t> FromClause::tables_in(NameScope scope) const {
  const TableReference& table = *scope.tables;
  if (table.sides.empty()) return {numbers_.at(&table)};
  std::vector<std::size_t> all = tables_in({table.sides.data()});
  if (scope.is_of_on || !hides_right_side(table))
    std::ranges::copy(tables_in({&table.sides[1]}), std::back_inserter(all));
  return all;
}

// The table that its alias names, or else the only one that could have it.
std::optional<std::size_t> FromClause::table_for_unknown(const std::string& name,
                                                         NameScope scope) const {
  std::vector<std::size_t> all = tables_in(scope);
  const auto named = std::ranges::find_if(
      all, [&](std::size_t table) { return tables_[table].names().qualifies(name); });
  if (named != all.end()) return *named;
  std::erase_if(all, [this](std::size_t table) { return !tables_[table].may_have_other_names(); });
  return all.size() == 1 ? std::optional(all[0]) : std::nullopt;
}

// A reader must know its fields before it settles whether a first row is a header.
void FromClause::choose_fields() {
  std::set<std::string> other_names{"filename"};
  for (const SelectItem& item : select_.items) {
    if (item.has_alias) other_names.insert(ascii_lower(item.name));
  }
  std::vector<std::vector<std::string>> wanted(tables_.size());
  const auto add = [&](const Tree& field, const std::vector<std::size_t>& among, NameScope scope) {
    const auto is_named = [&](std::size_t table) {
      return tables_[table].names().qualifies(field.text);
    };
    const bool has_alias = std::ranges::any_of(among, is_named);
    bool is_found = false;
    for (const std::size_t table : among) {
      if ((has_alias && !is_named(table)) || !tables_[table].names().find(field.text)) continue;
      wanted[table].push_back(field.text);
      is_found = true;
    }
    const auto table = is_found ? std::nullopt : table_for_unknown(field.text, scope);
    if (table && tables_[*table].may_have_other_names() &&
        !other_names.contains(ascii_lower(tables_[*table].names().without_alias(field.text))) &&
        (has_alias || !context_.find_outer(field)))
      wanted[*table].push_back(field.text);
  };
  std::vector<std::size_t> all;
  for (const auto& entry : numbers_) all.push_back(entry.second);
  scope_.tables->for_each_table([&](const TableReference& join) {
    for (const Tree& name : join.shared_columns) {
      for (const TableReference& side : join.sides) add(name, tables_in({&side}), {&side});
    }
  });
  for_each_field_within(select_, [&](const Tree& field) { add(field, all, scope_); });
  for (const StatementPtr& subquery : select_.subqueries()) {
    for_each_field_within(*subquery, [&](const Tree& field) {
      for (std::size_t table = 0; table < tables_.size(); ++table) {
        const auto found = tables_[table].names().find(field.text);
        if (found && found->member.empty()) wanted[table].push_back(field.text);
      }
    });
  }
  for (std::size_t table = 0; table < tables_.size(); ++table)
    tables_[table].choose_fields(wanted[table]);
}

Tree FromClause::column_of_table(Expr column, std::size_t table, const TextPlace& place) {
  for (const ColumnId id : column.columns()) table_of_column_[id] = TableSet{1} << table;
  return bound_node(std::move(column), place);
}

bool FromClause::is_qualified(const Tree& field) const {
  return std::ranges::any_of(tables_in(scope_), [&](std::size_t table) {
    return tables_[table].names().qualifies(field.text);
  });
}

std::optional<Tree> FromClause::find(const Tree& field) {
  std::optional<Tree> found;
  for (const std::size_t table : tables_in(scope_)) {
    if (!tables_[table].names().qualifies(field.text)) continue;
    auto column = field.place.guard([&] { return tables_[table].find(field.text); });
    if (column && found) field.place.refuse("two tables have this name; give each its own with AS");
    if (column) found = column_of_table(std::move(*column), table, field.place);
  }
  return found || is_qualified(field) ? found : find(field, scope_);
}

std::optional<Tree> FromClause::find(const Tree& field, NameScope scope) {
  const TableReference& table = *scope.tables;
  if (table.sides.empty()) {
    const std::size_t number = numbers_.at(&table);
    auto column = field.place.guard([&] { return tables_[number].find(field.text); });
    return column ? std::optional(column_of_table(std::move(*column), number, field.place))
                  : std::nullopt;
  }
  if (std::ranges::any_of(table.shared_columns, [&](const Tree& name) {
        return ascii_lower(name.text) == ascii_lower(field.text);
      }))
    return merged_column(table, shared_column(field, table.sides[0]),
                         shared_column(field, table.sides[1]));
  std::optional<Tree> left = find(field, {table.sides.data()});
  if (hides_right_side(table) && !scope.is_of_on) return left;
  std::optional<Tree> right = find(field, {&table.sides[1]});
  if (left && right)
    field.place.refuse("several tables have a column " + excerpt(field.text) +
                       "; put the table's name and a dot before it");
  return left ? std::move(left) : std::move(right);
}

Tree FromClause::shared_column(const Tree& name, const TableReference& side) {
  std::optional<Tree> found = find(name, {&side});
  return found ? std::move(*found) : resolve_unknown(name, {}, {&side});
}

Tree FromClause::resolve_unknown(const Tree& field, std::vector<std::string> aliases) {
  return resolve_unknown(field, std::move(aliases), scope_);
}

Tree FromClause::resolve_unknown(const Tree& field, std::vector<std::string> aliases,
                                 NameScope scope) {
  const std::vector<std::size_t> all = tables_in(scope);
  const std::optional<std::size_t> only = table_for_unknown(field.text, scope);
  if (!only && std::ranges::any_of(all, [this](std::size_t table) {
        return tables_[table].may_have_other_names();
      }))
    field.place.refuse("no table starts with a column " + excerpt(field.text) +
                       "; if one has it, put its name and a dot before it");
  const std::size_t table = only.value_or(all[0]);
  for (const std::size_t other : all) {
    if (other != table && !tables_[table].names().qualifies(field.text))
      std::ranges::copy(tables_[other].names().names(), std::back_inserter(aliases));
  }
  return column_of_table(tables_[table].resolve_unknown(field, std::move(aliases)), table,
                         field.place);
}

std::vector<FromClause::StarColumn> FromClause::columns_of(const TableReference& table,
                                                           const TextPlace& place) {
  std::vector<StarColumn> all;
  if (table.sides.empty()) {
    const std::size_t number = numbers_.at(&table);
    for (const Expr& column : tables_[number].columns())
      all.push_back({column_of_table(column, number, place), column.spec.name, number, all.size()});
    return all;
  }
  all = columns_of(table.sides[0], place);
  if (hides_right_side(table)) return all;
  std::vector<StarColumn> right = columns_of(table.sides[1], place);
  for (const Tree& name : table.shared_columns) {
    const auto is_shared = [&](const StarColumn& one) {
      return ascii_lower(one.name) == ascii_lower(name.text);
    };
    if (const auto left = std::ranges::find_if(all, is_shared); left != all.end())
      left->value = find(name, {&table}).value();
    std::erase_if(right, is_shared);
  }
  std::ranges::move(right, std::back_inserter(all));
  return all;
}

std::vector<FromClause::StarColumn> FromClause::of_star(const Tree& star) {
  const TableReference* table = scope_.tables;
  if (!star.text.empty()) {
    const std::vector<std::size_t> visible = tables_in(scope_);
    const auto named = std::ranges::find_if(numbers_, [&](const auto& entry) {
      return std::ranges::count(visible, entry.second) > 0 &&
             tables_[entry.second].names().has_alias(star.text);
    });
    if (named == numbers_.end()) star.place.refuse("there is no table " + excerpt(star.text));
    table = named->first;
  }
  std::vector<StarColumn> all = columns_of(*table, star.place);
  for (const Tree& field : star.arguments) {
    const auto is_excluded = [&](const StarColumn& one) {
      const auto found = field.kind == Tree::Kind::field
                             ? tables_[one.table].names().find(field.text)
                             : std::nullopt;
      return found && found->member.empty() && found->place == one.place;
    };
    if (std::erase_if(all, is_excluded) == 0) resolve_unknown(field, {});
  }
  return all;
}

JoinTree FromClause::tree_of(const TableReference& table,
                             FunctionRef<Conjuncts(const Tree&)> bind_on) {
  if (table.sides.empty())
    return {TableSet{1} << numbers_.at(&table), tables_[numbers_.at(&table)].take_rows()};
  JoinTree join{.tables = 0, .kind = table.join};
  for (const TableReference& side : table.sides)
    join.tables |= join.sides.emplace_back(tree_of(side, bind_on)).tables;
  const ScopedValue<NameScope> of_on(scope_, {&table, true});
  if (table.on) join.on = bind_on(*table.on);
  for (const Tree& name : table.shared_columns)
    join.on.push_back({Tree::of(
        Tree::Kind::call, "=",
        {shared_column(name, table.sides[0]), shared_column(name, table.sides[1])}, name.place)});
  return join;
}

Relation FromClause::plan(Conjuncts where, FunctionRef<Conjuncts(const Tree&)> bind_on) {
  return plan_joins(context_.catalog, tree_of(*scope_.tables, bind_on), std::move(where),
                    table_of_column_);
}

}  // namespace rankfold::detail

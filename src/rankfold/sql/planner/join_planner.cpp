// Places each condition as low as it can go, turns equalities into keys, and orders each group of
// inner joins. Outer, semi and anti joins stay where they were written.

#include "rankfold/sql/planner/join_planner.h"

#include <bit>

#include "rankfold/sql/planner/join_order.h"
#include "rankfold/table/plan/estimate.h"

namespace rankfold::detail {
namespace {

bool is_within(TableSet part, TableSet whole) { return (part & ~whole) == 0; }

template <class Test>
Conjuncts take_conjuncts(Conjuncts& all, Test is_taken) {
  Conjuncts taken;
  Conjuncts left;
  for (Conjunct& one : all) (is_taken(one) ? taken : left).push_back(std::move(one));
  all = std::move(left);
  return taken;
}

bool is_same_condition(const Tree& a, const Tree& b) {
  return a == b || (a.is_call("=") && b.is_call("=") && a.arguments[0] == b.arguments[1] &&
                    a.arguments[1] == b.arguments[0]);
}

// Where the condition is just whether a subquery has a row, its join can drop the others itself.
bool make_semi_or_anti(Conjunct& conjunct) {
  const bool is_negated = conjunct.tree.is_call("not");
  const auto& tested = (is_negated ? conjunct.tree.arguments[0] : conjunct.tree).bound;
  JoinNode& last = conjunct.subqueries.back().join;
  if (!tested || !tested->is_column() || tested->column != last.mark) return false;
  last.type = is_negated ? JoinType::anti : JoinType::semi;
  last.mark.reset();
  return true;
}

struct JoinedRows {
  Relation rows;
  TableSet tables;
  std::vector<TableSet> order;  // of the tables by which its rows are ordered
};

class JoinPlanner {
 public:
  JoinPlanner(Catalog& catalog, const std::map<ColumnId, TableSet>& table_of_column, TableSet all)
      : catalog_(catalog),
        table_of_column_(table_of_column),
        has_joins_(!std::has_single_bit(all)) {}

  Relation plan(JoinTree from, Conjuncts where) {
    JoinedRows all = plan_inner_joins(from, std::move(where));
    if (std::ranges::is_sorted(all.order)) return std::move(all.rows);
    std::ranges::sort(all.order);
    SortNode sort{{}, std::nullopt, true};
    for (const TableSet table : all.order) sort.key.push_back({.values = row_ids_.at(table)});
    all.rows.add_node(std::move(sort));
    return std::move(all.rows);
  }

 private:
  TableSet tables_of(const ColumnIds& columns) const {
    TableSet all = 0;
    for (const ColumnId column : columns) {
      if (const auto found = table_of_column_.find(column); found != table_of_column_.end())
        all |= found->second;
    }
    return all;
  }
  TableSet tables_of(const Tree& tree) const { return tables_of(columns_in(tree)); }
  TableSet tables_of(const Conjunct& conjunct) const {
    TableSet all = tables_of(conjunct.tree);
    for (const RightSide& subquery : conjunct.subqueries) all |= tables_of(subquery.columns_used());
    return all;
  }

  Conjuncts take_within(Conjuncts& all, TableSet tables, bool with_subqueries = false) const {
    return take_conjuncts(all, [&](const Conjunct& one) {
      return (with_subqueries || one.subqueries.empty()) && is_within(tables_of(one), tables);
    });
  }

  void apply(Conjuncts conjuncts, Relation& rows) {
    std::vector<Tree> tests;
    for (Conjunct& one : conjuncts) {
      const bool is_done_by_join = !one.subqueries.empty() && make_semi_or_anti(one);
      if (!one.subqueries.empty()) filter(std::exchange(tests, {}), rows);
      for (RightSide& subquery : one.subqueries) add_join(catalog_, rows, std::move(subquery));
      if (!is_done_by_join) tests.push_back(std::move(one.tree));
    }
    filter(std::move(tests), rows);
  }

  void filter(std::vector<Tree> tests, Relation& rows) {
    if (!tests.empty())
      rows.add_node(FilterNode{
          RowsBinder(catalog_, rows).bind_condition(connected("and", std::move(tests)))});
  }

  // What all alternatives of an OR ask for is taken out of it, so that it can be a key. What each
  // asks of one table gives a further condition, which that table's scan can test.
  void expand_alternatives(Conjuncts& all) const {
    for (std::size_t count = all.size(), i = 0; i < count; ++i) {
      const TableSet tables = tables_of(all[i]);
      if (!all[i].tree.is_call("or") || !all[i].subqueries.empty() || std::popcount(tables) < 2)
        continue;
      std::vector<std::vector<Tree>> alternatives;
      for (const Tree& one : operands_of("or", all[i].tree))
        alternatives.push_back(operands_of("and", one));
      for (const Tree& part : std::vector(alternatives[0])) {
        const auto is_it = [&](const Tree& other) { return is_same_condition(part, other); };
        const auto has_it = [&](const std::vector<Tree>& parts) {
          return std::ranges::any_of(parts, is_it);
        };
        if (!std::ranges::all_of(alternatives, has_it)) continue;
        all.push_back({part});
        for (std::vector<Tree>& parts : alternatives) std::erase_if(parts, is_it);
      }
      all[i].tree = implied_by(alternatives, tables)
                        .value_or(Tree{Tree::Kind::boolean, "true", {}, all[i].tree.place});
      const TableSet left = tables_of(all[i].tree);
      for (TableSet rest = std::popcount(left) > 1 ? left : 0; rest != 0; rest &= rest - 1) {
        if (auto implied = implied_by(alternatives, rest & ~(rest - 1)))
          all.push_back({std::move(*implied)});
      }
    }
  }

  std::optional<Tree> implied_by(std::vector<std::vector<Tree>> alternatives,
                                 TableSet tables) const {
    std::vector<Tree> any;
    for (std::vector<Tree>& parts : alternatives) {
      std::erase_if(parts, [&](const Tree& part) { return !is_within(tables_of(part), tables); });
      if (parts.empty()) return std::nullopt;
      any.push_back(connected("and", std::move(parts)));
    }
    return connected("or", std::move(any));
  }

  // The columns of an equality between the two, which are computed here unless they have been.
  std::optional<std::array<Expr, 2>> keys_for(const Conjunct& conjunct, JoinedRows& left,
                                              JoinedRows& right) {
    if (!conjunct.tree.is_call("=") || !conjunct.subqueries.empty()) return std::nullopt;
    std::vector<Tree> operands = conjunct.tree.arguments;
    if (!is_within(tables_of(operands[0]), left.tables)) std::swap(operands[0], operands[1]);
    const std::array sides{&left, &right};
    for (std::size_t i = 0; i < 2; ++i) {
      const TableSet tables = tables_of(operands[i]);
      if (tables == 0 || !is_within(tables, sides.at(i)->tables)) return std::nullopt;
    }
    std::array keys = conjunct.tree.place.guard([&] {
      return as_join_keys(catalog_,
                          {RowsBinder(catalog_, left.rows).bind(operands[0]),
                           RowsBinder(catalog_, right.rows).bind(operands[1])},
                          {left.rows.is_stored, right.rows.is_stored});
    });
    for (std::size_t i = 0; i < 2; ++i) {
      // An outer join changes the values of a key that was computed below it.
      const auto [entry, is_new] = keys_.try_emplace({sides.at(i)->tables, to_string(keys.at(i))});
      keys.at(i) = is_new ? entry->second = sides.at(i)->rows.compute(keys.at(i)) : entry->second;
    }
    return keys;
  }

  // The equalities among `conjuncts` become keys of the join.
  RightSide side_with_keys(JoinedRows& left, JoinedRows& right, JoinType type,
                           Conjuncts& conjuncts) {
    std::vector<std::array<Expr, 2>> keys;
    take_conjuncts(conjuncts, [&](const Conjunct& one) {
      const auto found = keys_for(one, left, right);
      if (found) keys.push_back(*found);
      return found.has_value();
    });
    RightSide side = right_side(catalog_, std::move(right.rows), type);
    for (const auto& [of_left, of_right] : keys) {
      side.left_keys.push_back(of_left);
      side.join.keys[1].push_back(key_part(of_right));
    }
    return side;
  }

  void join(JoinedRows& left, const JoinedRows& right, RightSide side) {
    if (side.join.takes_partners()) {
      Relation both = stored_rows(catalog_, left.rows.zone);
      both.node = std::move(left.rows.node);
      both.bytes_of_input = left.rows.bytes_of_input;
      both.has_unknown_columns = left.rows.has_unknown_columns || side.rows.has_unknown_columns;
      left.rows = std::move(both);
      left.order.insert(left.order.end(), right.order.begin(), right.order.end());
    }
    left.tables |= right.tables;
    add_join(catalog_, left.rows, std::move(side));
  }

  JoinedRows plan_table(JoinTree& table, Conjuncts conjuncts) {
    JoinedRows one{std::move(table.rows.value()), table.tables, {table.tables}};
    apply(std::move(conjuncts), one.rows);
    // Pruning drops this unless the joins must be put back in order.
    if (has_joins_)
      one.rows.add_node(NumberNode{
          row_ids_[table.tables] = catalog_.add({.type = Type::integer()}, {}).column, false});
    return one;
  }

  JoinedRows plan_other_join(JoinTree& tree, Conjuncts above) {
    if (tree.kind == WrittenJoin::right) std::swap(tree.sides[0], tree.sides[1]);
    const bool keeps_both = tree.kind == WrittenJoin::full;
    expand_alternatives(tree.on);
    JoinedRows left = plan_inner_joins(
        tree.sides[0], keeps_both ? Conjuncts() : take_within(above, tree.sides[0].tables));
    JoinedRows right = plan_inner_joins(
        tree.sides[1], keeps_both ? Conjuncts() : take_within(tree.on, tree.sides[1].tables, true));
    const JoinType type = keeps_both                       ? JoinType::outer
                          : tree.kind == WrittenJoin::semi ? JoinType::semi
                          : tree.kind == WrittenJoin::anti ? JoinType::anti
                                                           : JoinType::left;
    RightSide side = side_with_keys(left, right, type, tree.on);
    std::vector<Tree> tests;
    for (Conjunct& one : tree.on) {
      if (!one.subqueries.empty())
        one.tree.place.refuse(
            "this join's ON cannot have such a subquery; put it into one of the tables");
      tests.push_back(std::move(one.tree));
    }
    Relation scope = stored_rows(catalog_, left.rows.zone);
    if (!tests.empty())
      side.join.condition =
          RowsBinder(catalog_, scope).bind_condition(connected("and", std::move(tests)));
    join(left, right, std::move(side));
    apply(std::move(above), left.rows);
    return left;
  }

  static void collect_inputs(JoinTree& tree, std::vector<JoinTree*>& inputs, Conjuncts& conjuncts) {
    if (tree.rows || tree.kind != WrittenJoin::inner) return inputs.push_back(&tree);
    for (JoinTree& side : tree.sides) collect_inputs(side, inputs, conjuncts);
    std::ranges::move(tree.on, std::back_inserter(conjuncts));
  }

  JoinedRows plan_inner_joins(JoinTree& tree, Conjuncts above) {
    std::vector<JoinTree*> trees;
    Conjuncts conjuncts;
    collect_inputs(tree, trees, conjuncts);
    std::ranges::move(above, std::back_inserter(conjuncts));
    expand_alternatives(conjuncts);
    std::vector<JoinedRows> inputs;
    for (JoinTree* const input : trees) {
      Conjuncts own = take_within(conjuncts, input->tables);
      inputs.push_back(input->rows ? plan_table(*input, std::move(own))
                                   : plan_other_join(*input, std::move(own)));
    }
    if (inputs.size() > 1) join_in_best_order(inputs, conjuncts);
    apply(std::move(conjuncts), inputs[0].rows);
    return std::move(inputs[0]);
  }

  JoinGraph graph_of(std::vector<JoinedRows>& inputs, Conjuncts& conjuncts) {
    JoinGraph graph;
    std::vector<std::array<JoinGraph::KeyColumnOfInput, 2>> equalities;
    take_conjuncts(conjuncts, [&](const Conjunct& one) {
      const TableSet tables = tables_of(one);
      InputSet set = 0;
      for (std::size_t i = 0; i < inputs.size(); ++i)
        set |= (inputs[i].tables & tables) != 0 ? InputSet{1} << i : 0;
      const auto first = static_cast<std::size_t>(std::countr_zero(set));
      const auto last = static_cast<std::size_t>(std::bit_width(set)) - 1;
      const auto keys =
          std::popcount(set) == 2 ? keys_for(one, inputs[first], inputs[last]) : std::nullopt;
      if (keys)
        equalities.push_back({{{first, (*keys)[0].column, 0}, {last, (*keys)[1].column, 0}}});
      if (!keys && one.subqueries.empty()) graph.add_condition(set);
      return keys.has_value();
    });
    std::vector<Estimate> estimates;
    for (const JoinedRows& input : inputs) {
      const Estimate& estimate = estimates.emplace_back(catalog_, input.rows.node);
      graph.inputs.push_back({estimate.rows, estimate.rows_read});
    }
    for (auto& both : equalities) {
      for (auto& key : both) key.distinct_values = estimates[key.input].distinct_values(key.column);
      graph.add_equality(both[0], both[1]);
    }
    return graph;
  }

  // It leaves one input, and the conditions with subqueries that are best tested last.
  void join_in_best_order(std::vector<JoinedRows>& inputs, Conjuncts& conjuncts) {
    JoinGraph graph = graph_of(inputs, conjuncts);
    const double rows_of_all = graph.rows_of(~InputSet{0});
    std::vector<InputSet> sets;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      sets.push_back(InputSet{1} << i);
      if (graph.inputs[i].rows > rows_of_all) continue;
      Conjuncts early = take_within(conjuncts, inputs[i].tables, true);
      if (early.empty()) continue;
      apply(std::move(early), inputs[i].rows);
      graph.inputs[i].rows = Estimate(catalog_, inputs[i].rows.node).rows;
    }
    while (inputs.size() > 1) {
      const auto [first, second] = graph.next_join(sets);
      // The smaller becomes the hash table. The written order may save a sort, so it wins if it is
      // near.
      if (graph.rows_of(sets[second]) > 2 * graph.rows_of(sets[first])) {
        std::swap(inputs[first], inputs[second]);
        std::swap(sets[first], sets[second]);
      }
      RightSide side = side_with_keys(inputs[first], inputs[second], JoinType::inner, conjuncts);
      for (const auto& [of_left, of_right] : graph.keys_between(sets[first], sets[second])) {
        side.left_keys.push_back(catalog_.column(of_left));
        side.join.keys[1].push_back(key_part(catalog_.column(of_right)));
      }
      side.join.estimates = {{graph.rows_of(sets[first]), graph.rows_of(sets[second])},
                             graph.rows_of(sets[first] | sets[second])};
      join(inputs[first], inputs[second], std::move(side));
      sets[first] |= sets[second];
      apply(take_within(conjuncts, inputs[first].tables), inputs[first].rows);
      inputs.erase(inputs.begin() + static_cast<std::ptrdiff_t>(second));
      sets.erase(sets.begin() + static_cast<std::ptrdiff_t>(second));
    }
  }

  Catalog& catalog_;
  const std::map<ColumnId, TableSet>& table_of_column_;
  bool has_joins_;
  std::map<TableSet, ColumnId> row_ids_;
  std::map<std::pair<TableSet, std::string>, Expr> keys_;
};

}  // namespace

Relation plan_joins(Catalog& catalog, JoinTree from, Conjuncts where,
                    const std::map<ColumnId, TableSet>& table_of_column) {
  JoinPlanner planner(catalog, table_of_column, from.tables);
  return planner.plan(std::move(from), std::move(where));
}

}  // namespace rankfold::detail

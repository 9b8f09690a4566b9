// Binds a SELECT, clause by clause. Names are resolved first, so that equal trees mean equal
// values. Each later step then replaces what it computes, such as an aggregate, by a node that is
// already bound.

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/sql/binder/bind_statement.h"
#include "rankfold/sql/binder/correlation_binder.h"
#include "rankfold/sql/binder/from_clause.h"
#include "rankfold/sql/binder/group_binder.h"

namespace rankfold::detail {
namespace {

bool is_draw(const Tree& node) { return node.is_call("random"); }

class SelectBinder : Immovable {
 public:
  SelectBinder(const Statement& select, const BindingContext& context, Correlation* correlation)
      : select_(select),
        context_(context),
        from_(select, context),
        rows_(stored_rows(context.catalog, context.inputs.zone())),
        binder_(context.catalog, rows_),
        correlation_(binder_, correlation) {}

  Relation bind() {
    resolve_items();
    join_and_filter();
    resolve_clauses();
    if (select_.groups_by_all || !select_.groups.empty() || having_ || has_later(is_aggregate))
      group();
    if (group_keys_ && group_keys_->empty() && correlation_.is_correlated()) return bind_totals();
    for (Tree* const node : later_nodes()) *node = with_draws(*node);
    join_subqueries();
    if (having_) filter(*std::exchange(having_, std::nullopt));
    add_windows();
    join_subqueries();
    if (qualify_) filter(*std::exchange(qualify_, std::nullopt));
    add_unnest();

    std::vector<Expr> result;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      result.push_back(binder_.compute(binder_.bind(items_[i])));
      result.back().spec.name = names_[i];
    }
    if (select_.is_distinct && distinct_on_.empty()) keep_distinct_by(result);
    sort();
    limit();
    const bool is_unchanged = !group_keys_ && !from_.has_joins() && select_.items.size() == 1 &&
                              select_.items[0].value.kind == Tree::Kind::star &&
                              select_.items[0].value.arguments.empty();
    if (!is_unchanged) rows_.set_columns(with_different_names(std::move(result)));
    return std::move(rows_);
  }

 private:
  std::optional<std::size_t> item_named(const std::string& name) const {
    const auto found = aliases_.find(ascii_lower(name));
    return found == aliases_.end() ? std::nullopt : std::optional(found->second);
  }

  // A column goes before an alias, and that before a column of an outer query.
  Tree resolved(const Tree& node) {
    if (node.kind == Tree::Kind::clause && node.text == "over") return resolved_window(node, 0);
    if (node.kind != Tree::Kind::field)
      return with_arguments(node, [this](const Tree& argument) { return resolved(argument); });
    if (auto column = from_.find(node)) return std::move(*column);
    if (const auto item = item_named(node.text)) return items_[*item];
    if (auto outer = from_.is_qualified(node) ? std::nullopt : context_.find_outer(node))
      return correlation_.note_outer_column(std::move(*outer), is_in_where_);
    return from_.resolve_unknown(node, names_);
  }

  std::optional<Tree> find_for_subquery(const Tree& field) {
    std::optional<Tree> column = from_.find(field);
    if (!column && from_.is_qualified(field)) column = from_.resolve_unknown(field, {});
    if (!column && context_.find_outer(field))
      field.place.refuse("a subquery can name only the columns of the query just around it");
    if (!column || !group_keys_) return column;
    const auto key = std::ranges::find(*group_keys_, *column, &std::pair<Tree, Expr>::first);
    if (key == group_keys_->end()) field.place.refuse(excerpt(field.text) + " must be in GROUP BY");
    return bound_node(key->second, field.place);
  }

  // With `pending`, the planner places the joins. A subquery waits for a window in its sought
  // value.
  Replacer subquery_replacer(std::vector<RightSide>* pending = nullptr,
                             const Tree* condition = nullptr) {
    return {[](const Tree& node) { return is_subquery(node) && !contains(node, is_window); },
            [=, this](const Tree& node) {
              BindingContext inner = context_;
              inner.find_outer = [this](const Tree& field) { return find_for_subquery(field); };
              const Tree whole = with_arguments(
                  node, [&](const Tree& sought) { return subquery_replacer(pending)(sought); });
              std::vector<RightSide> own;
              Expr value = bind_subquery(whole, &node == condition, inner,
                                         pending != nullptr ? *pending : own);
              for (RightSide& join : own) add_join(context_.catalog, rows_, std::move(join));
              return value;
            }};
  }

  void join_subqueries() {
    Replacer over_subqueries = subquery_replacer();
    for (Tree* const node : later_nodes()) *node = over_subqueries(*node);
  }

  Conjuncts with_subqueries(std::span<const Tree> conditions) {
    Conjuncts all;
    for (const Tree& condition : conditions) {
      std::vector<RightSide> joins;
      Tree tree = subquery_replacer(&joins, &condition)(condition);
      all.push_back({std::move(tree), std::move(joins)});
    }
    return all;
  }

  // A row's draw goes by its position, which for one table is that before WHERE.
  void join_and_filter() {
    std::vector<Tree> early;
    std::vector<Tree> late;
    if (select_.where) {
      const ScopedValue<bool> of_where(is_in_where_, true);
      const Tree where = resolved(*select_.where);
      const bool is_all_late = !from_.has_joins() && contains(where, is_draw);
      for (Tree& condition : operands_of("and", where)) {
        if (!correlation_.take_if_correlated(condition))
          (is_all_late || contains(condition, is_draw) ? late : early)
              .push_back(std::move(condition));
      }
    }
    rows_ = from_.plan(with_subqueries(early), [this](const Tree& on) {
      return with_subqueries(operands_of("and", resolved(on)));
    });
    if (!late.empty()) filter(of_each_row(connected("and", std::move(late))));
    correlation_.bind_conditions();
  }

  Tree resolved_window(Tree over, std::size_t depth) {
    if (over.arguments.empty() || over.arguments[0].kind != Tree::Kind::text) {
      if (std::ranges::any_of(over.arguments, [](const Tree& clause) {
            return contains(clause, [](const Tree& one) { return one.clause("over") != nullptr; });
          }))
        over.place.refuse("a window cannot hold another window function");
      return with_arguments(over, [this](const Tree& clause) { return resolved(clause); });
    }
    const auto named = select_.windows.find(ascii_lower(over.arguments[0].text));
    if (named == select_.windows.end() || depth > select_.windows.size())
      over.arguments[0].place.refuse("there is no window " + excerpt(over.arguments[0].text));
    over.arguments.erase(over.arguments.begin());
    for (const Tree& clause : named->second) {
      if (clause.kind == Tree::Kind::clause && over.clause(clause.text) != nullptr)
        over.place.refuse("the named window already has such a clause");
    }
    over.arguments.insert(over.arguments.begin(), named->second.begin(), named->second.end());
    return resolved_window(std::move(over), depth + 1);
  }

  void add_item(Tree value, std::string name, bool is_alias) {
    if ((size_of_items_ += value.size) > 4 * largest_expression)
      value.place.refuse("a select list may have 200,000 parts");
    items_.push_back(std::move(value));
    if (is_alias) aliases_[ascii_lower(name)] = names_.size();
    names_.push_back(std::move(name));
  }

  void resolve_items() {
    for (const auto& [value, name, has_alias] : select_.items) {
      if (value.kind != Tree::Kind::star) {
        Tree item = resolved(value);
        const bool is_column = !has_alias && value.kind == Tree::Kind::field && item.bound &&
                               !item.bound->spec.name.empty();
        std::string shown = is_column ? item.bound->spec.name : name;
        add_item(std::move(item), std::move(shown), has_alias);
        continue;
      }
      if (!select_.from) value.place.refuse("a star needs FROM");
      for (auto& column : from_.of_star(value))
        add_item(std::move(column.value), std::move(column.name), false);
    }
    if (items_.empty() && !select_.items[0].value.arguments.empty())
      select_.place.refuse("no column is left");
  }

  // A number is an item's position.
  Tree resolved_key(const Tree& key, bool prefers_alias) {
    if (key.kind == Tree::Kind::text)
      key.place.refuse(
          "this is a value, and the same in every row; a name with spaces goes in \"double "
          "quotes\"");
    if (const auto item =
            key.kind == Tree::Kind::field && prefers_alias ? item_named(key.text) : std::nullopt)
      return items_[*item];
    if (key.kind != Tree::Kind::number) return resolved(key);
    const auto position = parse_exactly<std::size_t>(key.text).value_or(0);
    if (position < 1 || position > items_.size())
      key.place.refuse(fmt::format("a position is from 1 to {}", items_.size()));
    return items_[position - 1];
  }

  void resolve_clauses() {
    if (select_.having) having_ = resolved(*select_.having);
    if (select_.qualify) qualify_ = resolved(*select_.qualify);
    for (const Tree& key : select_.distinct_on) distinct_on_.push_back(resolved_key(key, true));
    for (const Tree& item : select_.order) {
      const Tree& key = item.arguments[0];
      for (const Tree& one :
           key.kind == Tree::Kind::star ? items_ : std::vector{resolved_key(key, true)})
        order_.push_back(Tree::of(item.kind, item.text, {one}, item.place));
    }
  }

  // Those that come after GROUP BY, and the select list first.
  std::vector<Tree*> later_nodes() {
    std::vector<Tree*> nodes;
    for (std::vector<Tree>* const list : {&items_, &distinct_on_, &order_}) {
      for (Tree& node : *list) nodes.push_back(&node);
    }
    for (std::optional<Tree>* const condition : {&having_, &qualify_}) {
      if (*condition) nodes.push_back(&**condition);
    }
    return nodes;
  }

  bool has_later(FunctionRef<bool(const Tree&)> is_sought) {
    return std::ranges::any_of(later_nodes(),
                               [&](const Tree* node) { return contains(*node, is_sought); });
  }

  Tree of_each_row(const Tree& node) { return subquery_replacer()(with_draws(node)); }

  Tree with_draws(const Tree& node) {
    return Replacer(is_draw, [this](const Tree& call_of) {
      if (call_of.arguments.size() != 1)
        throw UsageError("no result depends on chance; give it a seed, as in random(1)");
      const auto seed = static_cast<std::int64_t>(binder_.bind_count(call_of.arguments[0]));
      return call("draw", exprs_of(constant(seed), binder_.position()), {.type = Type::real()});
    })(node);
  }

  void filter(const Tree& condition) {
    rows_.add_node(FilterNode{binder_.bind_condition(condition)});
  }

  void group() {
    std::vector<Tree> keys;
    for (const Tree& key : select_.groups) keys.push_back(resolved_key(key, false));
    for (const Tree& item : std::span(items_).first(select_.groups_by_all ? items_.size() : 0)) {
      const auto is_later = [](const Tree& node) { return is_aggregate(node) || is_window(node); };
      if (!contains(item, is_later) &&
          contains(item, [](const Tree& node) { return node.kind >= Tree::Kind::bound; }))
        keys.push_back(item);
    }
    std::vector<Expr> values;
    values.reserve(keys.size());
    for (const Tree& key : keys) values.push_back(binder_.bind(of_each_row(key)));
    if (select_.rollup.second > 0) correlation_.refuse("ROLLUP");
    std::ranges::copy(correlation_.keys_for("aggregates"), std::back_inserter(values));
    GroupBinder groups(binder_, values, select_.rollup);

    const auto place_of = [&](const Tree& node) {
      // A key that also follows the ROLLUP is never left out.
      const auto later = std::find(
          keys.begin() + static_cast<std::ptrdiff_t>(select_.rollup.second), keys.end(), node);
      return static_cast<std::size_t>(
          (later != keys.end() ? later : std::ranges::find(keys, node)) - keys.begin());
    };
    const auto is_key = [&](const Tree& node) {
      return node.kind >= Tree::Kind::call && place_of(node) < keys.size();
    };
    bool is_item = true;
    Replacer over_groups(
        [&](const Tree& node) {
          return node.kind == Tree::Kind::bound || is_aggregate(node) || is_key(node);
        },
        [&](const Tree& node) -> Expr {
          if (is_key(node)) return groups.key(place_of(node));
          if (node.is_call("grouping")) {
            if (node.arguments.size() != 1 || !is_key(node.arguments[0]))
              throw UsageError("grouping takes one key of GROUP BY");
            return groups.is_left_out(place_of(node.arguments[0]));
          }
          if (is_aggregate(node)) return groups.bind(of_each_row(node));
          // A column that no group has may be hidden by an alias, as in sum(x) AS x.
          if (const auto item = is_item ? std::nullopt : item_named(node.bound->spec.name))
            return binder_.bind(items_[*item]);
          throw UsageError(excerpt(node.bound->spec.name) +
                           " must be in GROUP BY or in an aggregate, such as any_value()");
        });
    for (std::size_t count = 0; Tree* const node : later_nodes()) {
      is_item = count++ < items_.size();
      *node = over_groups(*node);
    }
    groups.finish();
    group_keys_.emplace();
    for (const Tree& key : keys) group_keys_->emplace_back(key, groups.key(place_of(key)));
    for (std::size_t i = keys.size(); i < values.size(); ++i) values[i] = groups.key(i);
    correlation_.set_keys(std::span(values).subspan(keys.size()));
  }

  Relation bind_totals() {
    if (select_.limit || select_.offset || has_later(is_subquery) || has_later(is_window))
      correlation_.refuse("aggregates and also LIMIT, a window or a further subquery");
    correlation_.set_totals(items_, having_);
    return std::move(rows_);
  }

  void keep_distinct_by(std::vector<Expr> values) {
    std::ranges::copy(correlation_.keys_for("DISTINCT"), std::back_inserter(values));
    keep_distinct(binder_, values);
  }

  void add_windows() {
    if (has_later(is_window)) correlation_.refuse("a window function");
    WindowBinder windows(binder_);
    Replacer over_windows(is_window, [&](const Tree& call_of) { return windows.bind(call_of); });
    for (Tree* const node : later_nodes()) *node = over_windows(*node);
    windows.finish();
  }

  void add_unnest() {
    std::vector<std::pair<Expr, ColumnId>> lists;
    Replacer over_items([](const Tree& node) { return node.is_call("unnest"); },
                        [&](const Tree& call_of) {
                          Expr list = binder_.as_list(binder_.bind(
                              completed_call(call_of, *find_function("unnest")).arguments[0]));
                          Expr item = binder_.catalog.add(spec_of_items(list), {});
                          lists.emplace_back(std::move(list), item.column);
                          return item;
                        });
    for (Tree* const node : later_nodes()) *node = over_items(*node);
    if (lists.empty()) return;
    UnnestNode unnest;
    if (lists.size() == 1) unnest.separator = separator_of_split(lists[0].first);
    for (const auto& [list, item] : lists)
      unnest.lists_and_items.emplace_back(
          binder_.compute(unnest.separator ? list.arguments[0] : list).column, item);
    rows_.add_node(std::move(unnest));
  }

  // Parts between single bytes can stay views into their text, and need no list.
  static std::optional<char> separator_of_split(const Expr& list) {
    if (list.function != "string_split") return std::nullopt;
    const Expr& separator = list.arguments[1];
    if (!separator.is_quoted() || separator.text().size() != 1) return std::nullopt;
    return separator.text()[0];
  }

  void sort() {
    KeyParts key;
    for (const Tree& item : order_)
      key.push_back(item.place.guard([&] {
        return binder_.compute(binder_.order_key(binder_.bind(item.arguments[0]), item.text));
      }));
    std::vector<Expr> distinct_on;
    for (const Tree& node : distinct_on_)
      distinct_on.push_back(binder_.compute(binder_.group_key(binder_.bind(node))));
    if (!key.empty()) {
      rows_.add_node(SortNode{std::move(key), std::nullopt});
      rows_.is_stored = true;
    }
    if (!distinct_on.empty()) keep_distinct_by(distinct_on);
  }

  void limit() {
    if (!select_.limit && !select_.offset) return;
    const auto count_in = [this](const std::optional<Tree>& node, std::uint64_t otherwise) {
      if (node) refuse_fields(*node);
      return node && node->kind != Tree::Kind::null ? binder_.bind_count(*node) : otherwise;
    };
    const LimitNode limit{count_in(select_.offset, 0),
                          count_in(select_.limit, std::uint64_t{1} << 62U)};
    correlation_.is_correlated() ? limit_each_key(limit) : rows_.add_node(limit);
    rows_.is_stored = true;
  }

  // A window takes the place of the sort, so that it can drop most rows before it sorts.
  void limit_each_key(const LimitNode& limit) {
    KeyParts order;
    if (auto* const sort = std::get_if<SortNode>(&rows_.node.step)) {
      order = std::move(sort->key);
      rows_.node = PlanNode(std::move(rows_.node.inputs[0]));
    }
    WindowBinder windows(binder_);
    const Expr number = windows.row_number(correlation_.keys_for("LIMIT"), std::move(order));
    windows.finish();
    rows_.add_node(FilterNode{binder_.formula(
        "a > b AND a <= c", {number, constant(static_cast<std::int64_t>(limit.offset)),
                             constant(static_cast<std::int64_t>(limit.offset + limit.count))})});
  }

  const Statement& select_;
  const BindingContext& context_;
  FromClause from_;
  Relation rows_;
  RowsBinder binder_;
  CorrelationBinder correlation_;
  bool is_in_where_ = false;
  std::optional<std::vector<std::pair<Tree, Expr>>> group_keys_;  // once the rows are groups

  std::vector<Tree> items_;
  std::vector<std::string> names_;
  std::map<std::string, std::size_t> aliases_;  // in lower case
  std::size_t size_of_items_ = 0;
  std::vector<Tree> distinct_on_;
  std::vector<Tree> order_;
  std::optional<Tree> having_;
  std::optional<Tree> qualify_;
};

}  // namespace

Relation bind_select(const Statement& select, const BindingContext& context,
                     Correlation* correlation) {
  SelectBinder binder(select, context, correlation);
  return select.place.guard([&] { return binder.bind(); });
}

}  // namespace rankfold::detail

// Binds a SELECT, clause by clause. Names are resolved first, so that equal trees mean equal
// values. Each later step then replaces what it computes, such as an aggregate, by a node that is
// already bound.

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/sql/binder/bind_statement.h"
#include "rankfold/sql/binder/column_names.h"
#include "rankfold/sql/binder/group_binder.h"

namespace rankfold::detail {
namespace {

using Tree = ParsedExpression;

bool contains(const Tree& node, FunctionRef<bool(const Tree&)> is_sought) {
  return is_sought(node) || std::ranges::any_of(node.arguments, [&](const Tree& argument) {
           return contains(argument, is_sought);
         });
}

bool is_aggregate(const Tree& node) {
  return function_of_kind(node, Function::Kind::aggregate) != nullptr;
}
bool is_window(const Tree& node) {
  return function_of_kind(node, Function::Kind::window) != nullptr;
}

// Replaces the outermost nodes that are sought, and equal ones by the same.
class Replacer {
 public:
  Replacer(std::function<bool(const Tree&)> is_sought, std::function<Expr(const Tree&)> bind)
      : is_sought_(std::move(is_sought)), bind_(std::move(bind)) {}

  Tree operator()(const Tree& node) {
    if (!is_sought_(node))
      return with_arguments(node, [this](const Tree& argument) { return (*this)(argument); });
    const auto known =
        std::ranges::find(done_, node, [](const auto& one) -> const Tree& { return one.first; });
    if (known != done_.end()) return known->second;
    Tree bound = bound_node(node.place.guard([&] { return bind_(node); }), node.place);
    return done_.emplace_back(node, std::move(bound)).second;
  }

 private:
  std::function<bool(const Tree&)> is_sought_;
  std::function<Expr(const Tree&)> bind_;
  std::vector<std::pair<Tree, Tree>> done_;
};

struct FromTable {
  Relation rows;
  std::optional<Expr> file_name = std::nullopt;
  bool is_of_files = false;
};

FromTable open_files(const Statement& select, const BindingContext& context) {
  Catalog& catalog = context.catalog;
  const auto& [input, format, is_corpus] = context.inputs.of(select.from.value());
  if (is_corpus) {
    const std::vector<Expr> columns{catalog.add({.name = "id"}, {}),
                                    catalog.add({.name = "text"}, {})};
    const Expr file_name = catalog.add({.name = "filename"}, {});
    catalog.skips_bad = input->options().skip_bad;
    Relation rows(
        catalog,
        {DocumentsNode{input, format, {columns[0].column, columns[1].column, file_name.column}}},
        columns);
    rows.bytes_of_input = input->facts().bytes;
    return {std::move(rows), file_name};
  }
  const std::size_t table =
      context.open_table({input, {.format = format.table, .fields = {}, .awaits_fields = true}});
  ColumnNames::choose_fields(catalog.tables[table], select);
  return {{catalog, table, format.table},
          catalog.scanned(table, {0, ScanColumn::Kind::file_name}, {.name = "filename"}),
          true};
}

FromTable bind_from(const Statement& select, const BindingContext& context) {
  FromTable from = !select.from         ? FromTable{{context.catalog, {ValuesNode{1}}, {}}}
                   : select.from->query ? FromTable{bind_statement(*select.from->query, context)}
                                        : open_files(select, context);
  from.rows.zone = context.inputs.zone();
  if (!select.from || select.from->column_names.empty()) return from;
  const std::vector<std::string>& names = select.from->column_names;
  std::vector<Expr> columns = from.rows.columns();
  if (names.size() > columns.size())
    select.from->place.refuse(fmt::format("this has {}, and gets {} names",
                                          show_count(columns.size(), "column"), names.size()));
  for (std::size_t i = 0; i < names.size(); ++i) columns[i].spec.name = names[i];
  from.rows.set_columns(std::move(columns));
  from.is_of_files = false;
  return from;
}

class SelectBinder : Immovable {
 public:
  SelectBinder(const Statement& select, Catalog& catalog, FromTable& from)
      : select_(select),
        rows_(from.rows),
        binder_(catalog, from.rows),
        columns_(binder_, select, from.file_name, from.is_of_files) {}

  void bind() {
    resolve_items();
    if (select_.where) filter(with_draws(resolved(*select_.where)));
    resolve_clauses();
    const bool is_grouped = select_.groups_by_all || !select_.groups.empty() || having_ ||
                            std::ranges::any_of(later_nodes(), [](const Tree* node) {
                              return contains(*node, is_aggregate);
                            });
    if (is_grouped) group();
    for (Tree* const node : later_nodes()) *node = with_draws(*node);
    if (having_) filter(*std::exchange(having_, std::nullopt));
    add_windows();
    if (qualify_) filter(*std::exchange(qualify_, std::nullopt));
    add_unnest();

    std::vector<Expr> result;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      result.push_back(binder_.compute(binder_.bind(items_[i])));
      result.back().spec.name = names_[i];
    }
    if (select_.is_distinct && distinct_on_.empty()) keep_distinct(binder_, result);
    sort();
    limit();
    const bool is_unchanged = !is_grouped && select_.items.size() == 1 &&
                              select_.items[0].value.kind == Tree::Kind::star &&
                              select_.items[0].value.arguments.empty();
    if (!is_unchanged) rows_.set_columns(with_different_names(std::move(result)));
  }

 private:
  std::optional<std::size_t> item_named(const std::string& name) const {
    const auto found = aliases_.find(ascii_lower(name));
    return found == aliases_.end() ? std::nullopt : std::optional(found->second);
  }

  // A column goes before an alias.
  Tree resolved(const Tree& node) {
    if (node.kind == Tree::Kind::clause && node.text == "over") return resolved_window(node, 0);
    if (node.kind != Tree::Kind::field)
      return with_arguments(node, [this](const Tree& argument) { return resolved(argument); });
    if (auto column = node.place.guard([&] { return columns_.find(node.text); }))
      return bound_node(std::move(*column), node.place);
    if (const auto item = item_named(node.text)) return items_[*item];
    return bound_node(columns_.resolve_unknown(node, names_), node.place);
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
      for (const Expr& column : columns_.of_star(value))
        add_item(bound_node(column, value.place), column.spec.name, false);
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

  Tree with_draws(const Tree& node) {
    return Replacer(
        [](const Tree& one) { return one.is_call("random"); },
        [this](const Tree& call_of) {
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
          contains(item, [](const Tree& node) { return node.kind == Tree::Kind::bound; }))
        keys.push_back(item);
    }
    std::vector<Expr> values;
    values.reserve(keys.size());
    for (const Tree& key : keys) values.push_back(binder_.bind(with_draws(key)));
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
          if (is_aggregate(node)) return groups.bind(with_draws(node));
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
  }

  void add_windows() {
    WindowBinder windows(binder_);
    Replacer over_windows(is_window, [&](const Tree& call_of) { return windows.bind(call_of); });
    for (Tree* const node : later_nodes()) *node = over_windows(*node);
    windows.finish();
  }

  void add_unnest() {
    UnnestNode unnest;
    Replacer over_items([](const Tree& node) { return node.is_call("unnest"); },
                        [&](const Tree& call_of) {
                          const Expr list = binder_.compute(binder_.as_list(binder_.bind(
                              completed_call(call_of, *find_function("unnest")).arguments[0])));
                          Expr item = binder_.catalog.add(spec_of_items(list), {});
                          unnest.lists_and_items.emplace_back(list.column, item.column);
                          return item;
                        });
    for (Tree* const node : later_nodes()) *node = over_items(*node);
    if (!unnest.lists_and_items.empty()) rows_.add_node(std::move(unnest));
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
    if (!distinct_on.empty()) keep_distinct(binder_, distinct_on);
  }

  void limit() {
    if (!select_.limit && !select_.offset) return;
    const auto count_in = [this](const std::optional<Tree>& node, std::uint64_t otherwise) {
      if (node) refuse_fields(*node);
      return node && node->kind != Tree::Kind::null ? binder_.bind_count(*node) : otherwise;
    };
    rows_.add_node(
        LimitNode{count_in(select_.offset, 0), count_in(select_.limit, std::uint64_t{1} << 62U)});
    rows_.is_stored = true;
  }

  const Statement& select_;
  Relation& rows_;
  RowsBinder binder_;
  ColumnNames columns_;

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

Relation bind_select(const Statement& select, const BindingContext& context) {
  FromTable from = bind_from(select, context);
  select.place.guard([&] { SelectBinder(select, context.catalog, from).bind(); });
  return std::move(from.rows);
}

}  // namespace rankfold::detail

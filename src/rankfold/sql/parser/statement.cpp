// A recursive-descent parser for the clauses of a query. Expressions are left to ExpressionParser.

#include "rankfold/sql/parser/statement.h"

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

using StatementKind = Statement::Kind;

void visit_tree(const ParsedExpression& node, FunctionRef<void(const ParsedExpression&)> visit) {
  visit(node);
  for (const ParsedExpression& argument : node.arguments) visit_tree(argument, visit);
}

StatementPtr finished(Statement statement) {
  std::vector<StatementPtr> read = statement.inputs;
  std::ranges::copy(statement.subqueries(), std::back_inserter(read));
  if (statement.from)
    statement.from->for_each_table([&](const TableReference& table) {
      if (table.query) read.push_back(table.query);
    });
  for (const StatementPtr& input : read) {
    statement.selects += input->selects;
    statement.depth = std::max(statement.depth, input->depth + 1);
  }
  if (statement.depth > 100) statement.place.refuse("queries may be nested 100 deep");
  if (statement.selects > 2000)
    statement.place.refuse(
        "a query may have 2,000 SELECTs, counting those of WITH each time they are used");
  return std::make_shared<const Statement>(std::move(statement));
}

SelectItem star_at(const TextPlace& place) {
  return {{ParsedExpression::Kind::star, "", {}, place}, "*"};
}

Statement all_rows_of(Statement inner) {
  const TextPlace place = inner.place;
  return {.place = place,
          .from = TableReference{.place = place, .query = finished(std::move(inner))},
          .items = {star_at(place)}};
}

// So that EXISTS (SELECT * ...) reads no column for its star.
Statement without_star(Statement select) {
  if (select.items.size() == 1 && select.items[0].value.kind == ParsedExpression::Kind::star &&
      select.from && !select.is_distinct && !select.groups_by_all && select.groups.empty() &&
      select.order.empty())
    select.items[0].value = {ParsedExpression::Kind::number, "1", {}, select.place};
  return select;
}

class StatementParser : Immovable {
 public:
  StatementParser(const std::string& text, const QueryParameters& parameters)
      : parser_(text, Grammar::sql, &parameters) {
    parser_.parse_subquery = [this](bool needs_columns) {
      Statement inner = in_brackets();
      return finished(needs_columns ? std::move(inner) : without_star(std::move(inner)));
    };
  }

  StatementPtr parse() {
    Statement root = statement();
    const bool has_ended = lexer_.take_if(";");
    if (lexer_.next().kind != Lexer::Kind::end)
      lexer_.refuse(has_ended ? "a job runs one query; WITH names the steps of a longer one"
                              : "this cannot follow here");
    return finished(std::move(root));
  }

 private:
  Statement statement() {
    const std::size_t outer_tables = named_.size();
    if (lexer_.take_if("with")) named_tables();
    Statement body = set_operation(false);
    named_.erase(named_.begin() + static_cast<std::ptrdiff_t>(outer_tables), named_.end());
    if (lexer_.next_is("fetch")) lexer_.refuse("there is no FETCH; write LIMIT 10");
    if (!lexer_.next().is_among("order limit offset")) return body;
    if (body.kind != StatementKind::select || !body.order.empty() || body.limit || body.offset)
      body = all_rows_of(std::move(body));
    if (lexer_.take_if("order")) {
      lexer_.expect("by");
      do {
        const TextPlace place = lexer_.place();
        body.order.push_back(lexer_.take_if("all") ? parser_.order_of(star_at(place).value)
                                                   : parser_.order_item());
      } while (lexer_.take_if(","));
    }
    if (lexer_.take_if("offset")) body.offset = parser_.expression();
    if (lexer_.take_if("limit") && !lexer_.take_if("all")) body.limit = parser_.expression();
    if (!body.offset && lexer_.take_if("offset")) body.offset = parser_.expression();
    return body;
  }

  void named_tables() {
    if (lexer_.next_is("recursive"))
      lexer_.refuse("there is no WITH RECURSIVE; `rankfold paths` and `components` follow links");
    do {
      TableReference table{
          .place = lexer_.place(), .alias = parser_.name(), .column_names = column_names()};
      lexer_.expect("as");
      lexer_.take_if("not");
      lexer_.take_if("materialized");
      table.query = finished(in_brackets());
      named_.push_back(std::move(table));
    } while (lexer_.take_if(","));
  }

  Statement in_brackets() {
    const auto nested = parser_.nest();
    lexer_.expect("(");
    Statement inner = statement();
    lexer_.expect(")");
    return inner;
  }

  // INTERSECT binds more tightly than the others.
  Statement set_operation(bool is_tight) {
    const auto operand = [&] { return is_tight ? simple_statement() : set_operation(true); };
    Statement left = operand();
    while (lexer_.next().is_among(is_tight ? "intersect" : "union except")) {
      const TextPlace place = lexer_.place();
      StatementKind kind = is_tight                  ? StatementKind::intersect
                           : lexer_.next_is("union") ? StatementKind::union_distinct
                                                     : StatementKind::except;
      lexer_.take();
      if (lexer_.next_is("all") && kind != StatementKind::union_distinct)
        lexer_.refuse("only UNION has ALL");
      if (lexer_.take_if("all"))
        kind = StatementKind::union_all;
      else
        lexer_.take_if("distinct");
      if (lexer_.next_is("by")) lexer_.refuse("there is no BY NAME; list the columns in one order");
      if (left.kind != kind)
        left = {.kind = kind, .place = place, .inputs = {finished(std::move(left))}};
      left.inputs.push_back(finished(operand()));
    }
    return left;
  }

  Statement simple_statement() {
    if (lexer_.next_is("(")) return in_brackets();
    Statement select{.place = lexer_.place()};
    if (lexer_.take_if("values")) return values(std::move(select));
    if (lexer_.take_if("from")) select.from = tables();
    if (lexer_.take_if("select"))
      select_list(select);
    else if (select.from)
      select.items.push_back(star_at(select.place));
    else
      lexer_.refuse(
          "a query starts with SELECT, FROM, WITH or VALUES; -o writes its result, and `rankfold "
          "describe` shows a table's columns");
    if (!select.from && lexer_.take_if("from")) select.from = tables();
    if (lexer_.take_if("where")) select.where = parser_.expression();
    if (lexer_.take_if("group")) groups(select);
    if (lexer_.take_if("having")) select.having = parser_.expression();
    for (bool more = lexer_.take_if("window"); more; more = lexer_.take_if(",")) {
      const std::string name = ascii_lower(parser_.name());
      lexer_.expect("as");
      select.windows[name] = parser_.window();
    }
    if (lexer_.take_if("qualify")) select.qualify = parser_.expression();
    return select;
  }

  Statement values(Statement list) {
    list.kind = StatementKind::values;
    do {
      const TextPlace place = lexer_.place();
      if (list.rows.emplace_back(expressions_in_brackets()).size() != list.rows[0].size())
        place.refuse("this row has another number of values than the first");
    } while (lexer_.take_if(","));
    return list;
  }

  Statement::Nodes expressions_in_brackets() {
    Statement::Nodes all;
    lexer_.expect("(");
    do {
      all.push_back(parser_.expression());
    } while (lexer_.take_if(","));
    lexer_.expect(")");
    return all;
  }

  void select_list(Statement& select) {
    select.is_distinct = !lexer_.take_if("all") && lexer_.take_if("distinct");
    if (select.is_distinct && lexer_.take_if("on")) select.distinct_on = expressions_in_brackets();
    if (lexer_.next_is("top") && lexer_.after_next().kind == Lexer::Kind::number)
      lexer_.refuse("there is no TOP; write LIMIT at the end");
    do {
      const TextPlace place = lexer_.place();
      SelectItem& item = select.items.emplace_back(
          lexer_.take_if("*") ? star_at(place) : SelectItem{parser_.expression(), ""});
      item.name = lexer_.text_since(place);
      if (item.value.kind == ParsedExpression::Kind::star) {
        exclusions(item.value);
      } else if (lexer_.take_if("as") || parser_.next_is_name()) {
        item.name = lexer_.next().kind == Lexer::Kind::text ? lexer_.take().text : parser_.name();
        item.has_alias = true;
      }
    } while (lexer_.take_if(",") && !lexer_.next_is("from"));
  }

  void exclusions(ParsedExpression& star) {
    if (lexer_.next_is("except") && lexer_.after_next().is("("))
      lexer_.refuse("to leave columns out, write * EXCLUDE (a, b)");
    if (lexer_.take_if("exclude"))
      star.arguments =
          lexer_.next_is("(") ? expressions_in_brackets() : Statement::Nodes{parser_.expression()};
    if (lexer_.next().is_among("replace rename"))
      lexer_.refuse("a star has only EXCLUDE; write * EXCLUDE (a), a + 1 AS a");
  }

  void groups(Statement& select) {
    lexer_.expect("by");
    if (lexer_.take_if("all")) return void(select.groups_by_all = true);
    do {
      const bool is_call = lexer_.after_next().is_among("( sets");
      if (is_call && (lexer_.next().is_among("cube grouping") ||
                      (lexer_.next_is("rollup") && select.rollup.second > 0)))
        lexer_.refuse(
            "GROUP BY may have one ROLLUP, and no CUBE or GROUPING SETS; UNION ALL joins several "
            "groupings");
      if (!is_call || !lexer_.take_if("rollup")) {
        select.groups.push_back(parser_.expression());
        continue;
      }
      select.rollup.first = select.groups.size();
      std::ranges::move(expressions_in_brackets(), std::back_inserter(select.groups));
      select.rollup.second = select.groups.size();
    } while (lexer_.take_if(","));
  }

  std::vector<std::string> column_names() {
    std::vector<std::string> names;
    if (!lexer_.take_if("(")) return names;
    do {
      names.push_back(parser_.name());
    } while (lexer_.take_if(","));
    lexer_.expect(")");
    return names;
  }

  static TableReference join_of(TableReference left, TableReference right, const TextPlace& place) {
    TableReference both{.place = place};
    both.sides.push_back(std::move(left));
    both.sides.push_back(std::move(right));
    std::size_t count = 0;
    both.for_each_table([&](const TableReference& one) { count += one.sides.empty() ? 1U : 0U; });
    if (count > most_joined_tables) place.refuse("one FROM may join 64 tables");
    return both;
  }

  // A comma binds more loosely than JOIN.
  TableReference tables() {
    TableReference all = joined_tables();
    for (TextPlace place = lexer_.place(); lexer_.take_if(","); place = lexer_.place())
      all = join_of(std::move(all), joined_tables(), place);
    return all;
  }

  TableReference joined_tables() {
    static constexpr std::array<std::string_view, 6> kinds{"inner", "left", "right",
                                                           "full",  "semi", "anti"};
    TableReference all = table();
    while (lexer_.next().is_among("join cross inner left right full semi anti")) {
      const TextPlace place = lexer_.place();
      const auto* const kind = std::ranges::find_if(
          kinds, [this](std::string_view word) { return lexer_.next_is(word); });
      const bool is_cross = lexer_.take_if("cross");
      if (kind != kinds.end() && lexer_.take().is_among("left right full")) lexer_.take_if("outer");
      lexer_.expect("join");
      all = join_of(std::move(all), table(), place);
      if (kind != kinds.end()) all.join = static_cast<WrittenJoin>(kind - kinds.begin());
      if (!is_cross) join_condition(all);
    }
    if (lexer_.next().is_among("natural asof positional"))
      lexer_.refuse("there is no such join; write JOIN with USING or ON");
    return all;
  }

  void join_condition(TableReference& join) {
    if (lexer_.take_if("on")) return void(join.on = parser_.expression());
    if (!lexer_.take_if("using"))
      lexer_.refuse("ON or USING is missing here; CROSS JOIN gives all pairs of rows");
    join.shared_columns = expressions_in_brackets();
    for (const ParsedExpression& name : join.shared_columns) {
      if (name.kind != ParsedExpression::Kind::field)
        name.place.refuse("a column's name is needed here");
    }
  }

  // Or else the bracket holds a join, which may itself start with a query in brackets.
  bool next_is_query() const {
    Lexer ahead = lexer_;
    std::size_t depth = 0;
    while (ahead.take_if("(")) ++depth;
    if (!ahead.next().is_among("select with from values")) return false;
    if (depth == 1) return true;
    for (; depth > 1 && ahead.next().kind != Lexer::Kind::end; ahead.take()) {
      if (ahead.next().is_among("( )")) ahead.next_is("(") ? ++depth : --depth;
    }
    return ahead.next().is_among(") union intersect except order limit offset");
  }

  TableReference table() {
    if (lexer_.next_is("lateral"))
      lexer_.refuse("there is no LATERAL; a subquery in an expression can name outer columns");
    if (lexer_.next_is("(") && !next_is_query()) {
      const auto nested = parser_.nest();
      lexer_.take();
      TableReference inner = joined_tables();
      lexer_.expect(")");
      return inner;
    }
    TableReference table{.place = lexer_.place()};
    if (auto path = parser_.take_quoted_value()) {
      table.paths.push_back(std::move(*path));
    } else if (lexer_.next_is("(")) {
      table.query = finished(in_brackets());
    } else if (lexer_.after_next().is("(")) {
      read_call(table);
    } else {
      named_table(table);
    }
    if (lexer_.take_if("as") || parser_.next_is_name()) {
      table.alias = parser_.name();
      if (lexer_.next_is("(")) table.column_names = column_names();
    }
    if (lexer_.next_is("tablesample") ||
        (lexer_.next_is("using") && lexer_.after_next().is("sample")))
      lexer_.refuse("there is no SAMPLE; write WHERE random(1) < 0.1");
    if (lexer_.next().is_among("pivot unpivot"))
      lexer_.refuse("there is no PIVOT; write sum(x) FILTER (WHERE kind = 'a')");
    return table;
  }

  void named_table(TableReference& table) {
    if (!parser_.next_is_name()) lexer_.refuse("a table is needed here, such as 'sales.csv'");
    const bool is_quoted = lexer_.next().kind == Lexer::Kind::quoted_name;
    table.alias = parser_.name();
    if (lexer_.next().is_among(". / -"))
      table.place.refuse("a path goes in single quotes, as in FROM 'sales.csv'");
    const auto named = std::find_if(named_.rbegin(), named_.rend(), [&](const TableReference& one) {
      return ascii_lower(one.alias) == ascii_lower(table.alias);
    });
    if (named != named_.rend()) {
      table.query = named->query;
      table.column_names = named->column_names;
    } else if (is_quoted && table.alias.find_first_of("./") != npos) {
      table.paths.push_back(std::exchange(table.alias, ""));
    } else {
      table.name = table.alias;
    }
  }

  void read_call(TableReference& table) {
    if (!lexer_.next().is_among(
            "read read_csv read_csv_auto read_json read_json_auto read_parquet"))
      lexer_.refuse(lexer_.next_is("unnest")
                        ? "unnest stands in the select list"
                        : "the one function that gives a table is read('path', ...)");
    lexer_.take();
    lexer_.expect("(");
    const bool is_list = lexer_.take_if("[");
    do {
      const auto path = parser_.take_quoted_value();
      if (!path) lexer_.refuse("a path in single quotes is needed here");
      table.paths.push_back(*path);
    } while (is_list && lexer_.take_if(","));
    if (is_list) lexer_.expect("]");
    while (lexer_.take_if(",")) {
      const TextPlace place = lexer_.place();
      const std::string name = ascii_lower(parser_.name());
      lexer_.expect("=");
      const ParsedExpression value = parser_.expression();
      if (value.kind == ParsedExpression::Kind::field || value.kind >= ParsedExpression::Kind::null)
        value.place.refuse("a value is needed here, such as ';' or true");
      table.options.push_back({name, value.text, place});
    }
    lexer_.expect(")");
  }

  ExpressionParser parser_;
  Lexer& lexer_ = parser_.lexer;
  std::vector<TableReference> named_;  // by the WITH clauses around this place
};

}  // namespace

void Statement::for_each_node(FunctionRef<void(const ParsedExpression&)> visit) const {
  for (const SelectItem& item : items) visit_tree(item.value, visit);
  std::vector<const Nodes*> lists{&distinct_on, &groups, &order};
  for (const auto& window : windows) lists.push_back(&window.second);
  for (const Nodes* const list : lists) {
    for (const ParsedExpression& node : *list) visit_tree(node, visit);
  }
  for (const auto* const condition : {&where, &having, &qualify}) {
    if (*condition) visit_tree(**condition, visit);
  }
  if (!from) return;
  from->for_each_table([&](const TableReference& table) {
    if (table.on) visit_tree(*table.on, visit);
    for (const ParsedExpression& name : table.shared_columns) visit(name);
  });
}

std::vector<StatementPtr> Statement::subqueries() const {
  std::vector<StatementPtr> all;
  for_each_node([&](const ParsedExpression& node) {
    if (node.query) all.push_back(node.query);
  });
  return all;
}

void TableReference::for_each_table(FunctionRef<void(const TableReference&)> visit) const {
  visit(*this);
  for (const TableReference& side : sides) side.for_each_table(visit);
}

StatementPtr parse_statement(const std::string& text, const QueryParameters& parameters) {
  return StatementParser(text, parameters).parse();
}

}  // namespace rankfold::detail

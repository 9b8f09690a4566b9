// The plan of dedup() and of clean(): rules, store, repeated lines, overlap, dedup, tally, and then
// an ordinary filter and sort.

#include "rankfold/table/corpus/bind_cleaning.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rankfold/table/corpus/cleaning_request.h"

namespace rankfold::detail {
namespace {

Expr add_integer_column(Catalog& catalog, std::string name) {
  return catalog.add({.name = std::move(name), .type = Type::integer()}, {});
}

Expr add_positions(Catalog& catalog, Relation& rows) {
  Expr position = add_integer_column(catalog, "position");
  rows.add_node(NumberNode{position.column, true});
  return position;
}

Expr ids_of_documents(Catalog& catalog, Relation& rows, const CleaningRequest& request) {
  if (request.id) return as_text(rows.resolve(*request.id));
  if (const auto table = rows.table()) {
    catalog.tables[*table].number_lines();
    return catalog.scanned(*table, {0, ScanColumn::Kind::record_id}, {.name = "id"});
  }
  if (const auto place = NameIndex(names_of(rows.columns())).find("id"))
    return as_text(rows.columns()[*place]);
  const Expr position = add_positions(catalog, rows);
  return as_text(call("+", {position, constant(std::int64_t{1})}, position.spec));
}

void bind_steps_of_clean(Catalog& catalog, Relation& rows, CorpusNode node, const Expr& text) {
  using enum CorpusNode::Kind;
  const CleaningRequest& request = *node.request;
  const Expr reason = add_integer_column(catalog, "reason");
  const Expr new_text = catalog.add({.name = "new text"}, {});
  node.verdicts = {reason.column, new_text.column, add_integer_column(catalog, "bytes read").column,
                   add_integer_column(catalog, "bytes after rules").column,
                   add_integer_column(catalog, "bytes kept").column};
  const auto add = [&](CorpusNode::Kind kind, bool is_wanted) {
    node.kind = kind;
    if (is_wanted) rows.add_node(node);
  };
  add(rules, true);
  node.condition.reset();
  add(store, !request.streams());
  add(repeated_lines, request.repeated_lines.has_value());
  add(overlap, request.test_ngrams.has_value());
  add(dedup, request.dedup.has_value());
  add(tally, true);

  const auto position =
      request.shuffle_seed ? std::optional(add_positions(catalog, rows)) : std::nullopt;
  rows.add_node(FilterNode{predicate("=", {reason, constant(std::int64_t{0})})});
  if (request.may_rewrite()) rows.replace_text(text, new_text);
  if (!position) return;
  const Expr seed = constant(static_cast<std::int64_t>(request.shuffle_seed.value_or(0)));
  const Expr draw = rows.compute(call("draw", {seed, *position}, {.type = Type::real()}));
  rows.add_node(SortNode{{{.values = draw.column}}, std::nullopt});
}

}  // namespace

ColumnIds CorpusNode::columns_read() const {
  ColumnIds read = condition ? condition->columns() : ColumnIds();
  if (kind != Kind::tally && kind != Kind::store) read.push_back(text);
  const bool lists_ids = (kind == Kind::dedup && request->clusters.output != nullptr) ||
                         (kind == Kind::tally && request->removed.output != nullptr);
  if (lists_ids) read.push_back(id.value());
  if (!verdicts || kind == Kind::rules) return read;
  for (const ColumnId column : verdicts->all()) {
    if (column != verdicts->new_text || (kind != Kind::tally && kind != Kind::store))
      read.push_back(column);
  }
  return read;
}

std::string CorpusNode::description() const {
  switch (kind) {
    case Kind::rules:
      return fmt::format("apply rules {} to #{}{}",
                         request->rule_sets.empty() ? "of FineWeb" : request->rule_sets, text,
                         condition ? " where " + to_string(*condition) : "");
    case Kind::store:
      return "store documents";
    case Kind::repeated_lines:
      return fmt::format("remove lines of {} documents [exchange of hashes]",
                         request->repeated_lines.value_or(0));
    case Kind::overlap:
      return fmt::format("find {}-grams of the test set [exchange of hashes]",
                         request->words_in_test_ngram);
    case Kind::dedup: {
      const std::optional<double> near = request->dedup.value().near;
      return fmt::format("dedup #{}{} [exchange of fingerprints]", text,
                         near ? fmt::format(" near {}", *near) : "");
    }
    default:
      return "count removals";
  }
}

std::vector<Field> fields_of(const CleaningStep& cleaning) {
  const CleaningRequest& request = *cleaning.request;
  std::vector<Field> fields{request.text};
  if (request.id) fields.push_back(*request.id);
  if (request.where) std::ranges::copy(fields_in(*request.where), std::back_inserter(fields));
  return fields;
}

Input* streamed_input_of(const CleaningStep& cleaning, Input* of_rows) {
  return cleaning.request->streams() ? of_rows : nullptr;
}

void bind_cleaning(Catalog& catalog, Relation& rows, const CleaningStep& cleaning) {
  const CleaningRequest& request = *cleaning.request;
  const Expr text = rows.compute(rows.resolve_name(request.text));
  CorpusNode node{CorpusNode::Kind::dedup, cleaning.request, text.column};
  if (request.where)
    node.condition = ExpressionBinder(rows, Grammar::condition).bind_condition(*request.where);
  if (request.id) rows.add_node(FilterNode{has_id(rows.resolve(*request.id))});
  if (request.needs_ids()) node.id = rows.compute(ids_of_documents(catalog, rows, request)).column;
  request.only_dedups ? rows.add_node(std::move(node))
                      : bind_steps_of_clean(catalog, rows, std::move(node), text);
  rows.is_stored = true;
}

}  // namespace rankfold::detail

#pragma once

// From a Query to a QueryPlan.

#include <deque>

#include "rankfold/table/plan/relation.h"

namespace rankfold::detail {

// What becomes of a table's rows: they are written, given whole and typed to a function, or else
// shown to a job.
struct Destination {
  Output* output = nullptr;
  std::optional<Columns> columns = std::nullopt;
  std::vector<Field> fields = {};
  bool is_function = false;
  bool takes_nothing = false;

  bool takes_whole_rows() const { return output != nullptr || is_function; }
};

// Collective. The first call looks at the files, and adds them to `tables`. Later ones go by what
// has been learnt of them since.
QueryPlan bind_query(Engine& engine, const Query& query, const Destination& destination,
                     std::deque<TableFiles>& tables);

// The steps that have files of their own.
void bind_sort(Relation& rows, const SortStep& sort);
void bind_distinct(Catalog& catalog, Relation& rows, const DistinctStep& distinct);
void bind_group(Catalog& catalog, Relation& rows, const GroupStep& group);
void bind_describe(Catalog& catalog, Relation& rows);
void bind_join(Catalog& catalog, Relation& left, Relation right, const JoinStep& join);
void bind_output(Catalog& catalog, Relation& rows, const Destination& destination, QueryPlan& plan);

// A part of a key, before its columns have been computed.
struct KeyExprs {
  std::optional<Expr> values = std::nullopt;
  std::optional<Expr> texts = std::nullopt;
  bool descends = false;
  bool keeps_texts = false;
  bool nulls_first = false;
};
KeyExprs order_of(Relation& rows, const Expr& cells);
KeyParts compute_key(Relation& rows, const std::vector<KeyExprs>& parts);
Expr as_key(Catalog& catalog, const Expr& cells);  // values or texts, whose equal ones make a group

// The fields that a step names, with their options.
std::vector<Field> fields_of(const SortStep& sort);
std::vector<Field> fields_of(const GroupStep& group);  // the keys, and then the aggregates'
std::vector<Field> fields_named(const Table::Fields& names, const std::string& option);

}  // namespace rankfold::detail

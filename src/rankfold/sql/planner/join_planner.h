#pragma once

#include "rankfold/sql/binder/trees.h"
#include "rankfold/sql/parser/statement.h"
#include "rankfold/sql/planner/joins.h"

namespace rankfold::detail {

using TableSet = std::uint64_t;  // a bit for each table of one FROM, from the left

// An operand of the AND of a WHERE or an ON, with its names resolved.
struct Conjunct {
  Tree tree;
  std::vector<RightSide> subqueries = {};  // whose joins make some of its columns
};
using Conjuncts = std::vector<Conjunct>;

// A FROM as it was written: one table, or a join.
struct JoinTree {
  TableSet tables;
  std::optional<Relation> rows = std::nullopt;
  WrittenJoin kind = WrittenJoin::inner;
  std::vector<JoinTree> sides = {};
  Conjuncts on = {};
};

// Collective. The rows come in the order of the first table, then of the second, and so on,
// whichever way they are joined.
Relation plan_joins(Catalog& catalog, JoinTree from, Conjuncts where,
                    const std::map<ColumnId, TableSet>& table_of_column);

}  // namespace rankfold::detail

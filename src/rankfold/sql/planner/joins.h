#pragma once

// One join of a query: its keys, and its node.

#include "rankfold/table/plan/relation.h"

namespace rankfold::detail {

// Both sides of an equality, such that they are equal as keys where `=` is true. `is_stored` is as
// for Catalog::values_of().
std::array<Expr, 2> as_join_keys(Catalog& catalog, std::array<Expr, 2> sides,
                                 std::array<bool, 2> is_stored);
KeyPart key_part(const Expr& column);

Relation stored_rows(Catalog& catalog, const std::string& zone);  // a scope for what follows a join

// A right side that is ready to be joined, with some left side that has the columns of its keys.
struct RightSide {
  Relation rows;
  JoinNode join;  // with just the right's keys
  std::vector<Expr> left_keys = {};

  ColumnIds columns_used() const;
};
RightSide right_side(Catalog& catalog, Relation rows, JoinType type);

// Collective. Where the node has no estimates, it makes its own, and chooses the side that is read
// first.
void add_join(Catalog& catalog, Relation& left, RightSide right);

}  // namespace rankfold::detail

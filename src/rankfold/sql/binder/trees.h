#pragma once

// Searching and replacing in the trees of a query's expressions.

#include "rankfold/sql/binder/rows_binder.h"

namespace rankfold::detail {

using Tree = ParsedExpression;

bool contains(const Tree& node, FunctionRef<bool(const Tree&)> is_sought);
bool is_aggregate(const Tree& node);
bool is_window(const Tree& node);
inline bool is_subquery(const Tree& node) { return node.kind == Tree::Kind::subquery; }

ColumnIds columns_in(const Tree& node);  // of its bound nodes, and perhaps with repeats

// The operands of a chain of `and` or of `or`, and that chain again.
std::vector<Tree> operands_of(std::string_view connective, const Tree& node);
Tree connected(const std::string& connective, std::vector<Tree> operands);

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

}  // namespace rankfold::detail

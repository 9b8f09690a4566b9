#include "rankfold/sql/binder/trees.h"

namespace rankfold::detail {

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

ColumnIds columns_in(const Tree& node) {
  ColumnIds all = node.bound ? node.bound->columns() : ColumnIds();
  for (const Tree& argument : node.arguments)
    std::ranges::copy(columns_in(argument), std::back_inserter(all));
  return all;
}

std::vector<Tree> operands_of(std::string_view connective, const Tree& node) {
  if (!node.is_call(connective)) return {node};
  std::vector<Tree> all;
  for (const Tree& argument : node.arguments)
    std::ranges::move(operands_of(connective, argument), std::back_inserter(all));
  return all;
}

Tree connected(const std::string& connective, std::vector<Tree> operands) {
  const TextPlace place = operands[0].place;
  return operands.size() == 1 ? std::move(operands[0])
                              : Tree::of(Tree::Kind::call, connective, std::move(operands), place);
}

}  // namespace rankfold::detail

#pragma once

#include "rankfold/sql/binder/window_binder.h"

namespace rankfold::detail {

// Collects the keys and the aggregates of one grouping.
class GroupBinder {
 public:
  using CallKind = AggregateNode::AggregateCall::Kind;

  // `rollup` is the first of the keys that it has, and their end.
  GroupBinder(RowsBinder& binder, std::span<const Expr> keys,
              std::pair<std::size_t, std::size_t> rollup = {});

  // All give an expression that can be computed once finish() has added the node.
  const Expr& key(std::size_t number) const { return key_results_[number]; }
  Expr is_left_out(std::size_t key);  // by ROLLUP, as 1 or 0
  Expr bind(const ParsedExpression& call);
  Expr add(CallKind kind, const std::optional<Expr>& input, ColumnSpec result,
           const Expr* made_of = nullptr);
  void finish();

 private:
  Expr bind_extreme(CallKind kind, const Expr& given);
  Expr bind_quantiles(const ParsedExpression& call, const Expr& given);
  Expr bind_quantile(const ParsedExpression& call, const Expr& given, const Decimal& fraction);
  Expr bind_in_order(const ParsedExpression& call, const Expr& given);
  Expr bind_correlation(const ParsedExpression& call, const Expr& given);
  Expr add_numbers(CallKind kind, const Expr& values, const ColumnSpec& result,
                   const Decimal& fraction = {});
  void add_windows();
  Expr kept(Expr value) const;
  std::vector<Expr> keys_and(std::vector<Expr> more) const;

  RowsBinder& binder_;
  WindowBinder windows_;
  std::pair<std::size_t, std::size_t> rollup_;
  std::vector<Expr> keys_;  // and last, with a ROLLUP, how many it has left out
  std::vector<Expr> key_results_;
  AggregateNode node_;
  std::optional<Expr> condition_;  // of the rows that the current call takes
};

}  // namespace rankfold::detail

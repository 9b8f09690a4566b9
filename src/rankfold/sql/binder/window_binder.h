#pragma once

#include "rankfold/sql/binder/rows_binder.h"

namespace rankfold::detail {

// Collects calls of window functions. Those with one partition and order share a node, and so a
// sort.
class WindowBinder {
 public:
  explicit WindowBinder(RowsBinder& binder) : binder_(binder) {}

  // All give an expression that can be computed once finish() has added the nodes.
  Expr bind(const ParsedExpression& call);
  Expr row_number(std::span<const Expr> partition, KeyParts order = {});
  Expr rows_in(std::span<const Expr> partition);
  void finish();

 private:
  using WindowCall = WindowNode::WindowCall;

  WindowNode window_of(const ParsedExpression& over, WindowCall& framed);
  KeyParts partition_key(std::span<const Expr> values);
  WindowNode::FrameEdge edge_of(const ParsedExpression& edge, bool is_range,
                                const std::optional<Expr>& ordered, bool descends);
  Expr bind_aggregate(const ParsedExpression& call, const WindowNode& window,
                      const WindowCall& framed);
  Expr add(const WindowNode& window, WindowCall call, WindowCall::Kind kind,
           const std::optional<Expr>& input = std::nullopt,
           const std::optional<ColumnSpec>& result = std::nullopt, const Expr* made_of = nullptr);

  RowsBinder& binder_;
  std::vector<WindowNode> nodes_;
};

}  // namespace rankfold::detail

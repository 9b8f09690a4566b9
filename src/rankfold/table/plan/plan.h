#pragma once

// A query with its names resolved and its types chosen: a tree of nodes, one for each operator.
//
// A column has one id throughout the plan. All nodes but Aggregate and Describe pass on whichever
// columns of their inputs are needed above them. Only Scan, Filter and Project have expressions.

#include <variant>

#include "rankfold/expression/expr.h"
#include "rankfold/output/row_syntax.h"
#include "rankfold/table/plan/query.h"

namespace rankfold::detail {

// A column that a scan makes of its files' slots.
struct ScanColumn {
  enum class Kind : std::uint8_t {
    values,
    written,  // several cells as the output writes them, with their bytes where they can keep those
    line,     // the same for the whole row, however long
    row_key,  // equal for rows whose cells all are
    places,   // of the cells that are not of `family`, for messages once the rows have been stored
  };

  ColumnId id;
  Kind kind;
  std::vector<std::size_t> slots = {};
  Family family = Family::none;
};

struct ScanNode {
  std::size_t table;  // among the plan's, from left to right
  std::vector<ScanColumn> columns = {};
  std::optional<Expr> filter = std::nullopt;  // whose columns are read first
};

struct FilterNode {
  Expr condition;
  std::string counter = {};  // of the rows that it drops
};

struct ProjectNode {
  std::vector<std::pair<ColumnId, Expr>> columns;
};

// Makes the output's lines early, so that a sort moves one value for each row.
struct FormatNode {
  ColumnIds columns;
  Schema schema;
  ColumnId line;
};

// See KeyColumn.
struct KeyPart {
  std::optional<ColumnId> values = std::nullopt;
  std::optional<ColumnId> texts = std::nullopt;
  bool descends = false;
  bool keeps_texts = false;
};
using KeyParts = std::vector<KeyPart>;

struct SortNode {
  KeyParts key;
  std::optional<std::uint64_t> top;
};

struct DistinctNode {
  KeyParts key;
};

struct AggregateNode {
  struct AggregateKey {
    ColumnId input;
    ColumnId output;
    Family order;  // into which a text is parsed, to put the groups in order
  };
  struct AggregateCall {
    Aggregate::Kind kind;
    std::optional<ColumnId> input;
    ColumnId output;
  };

  std::vector<AggregateKey> keys;
  std::vector<AggregateCall> calls;
  bool is_ordered = true;
};

struct JoinNode {
  JoinType type;
  std::array<KeyParts, 2> keys;
  ColumnId encoded_key;
  bool is_left_small;  // by the sizes of the files
  std::uint64_t bytes_of_input;
};

struct DescribeNode {
  struct Described {
    ColumnId cells;
    std::optional<ColumnId> values;
    ColumnId typed;  // holds nothing, and gives the name and the type
  };

  std::vector<Described> columns;
  ColumnIds outputs;
  std::string how_read;
};

struct PlanNode {
  std::variant<ScanNode, FilterNode, ProjectNode, FormatNode, SortNode, DistinctNode, SampleStep,
               ExceptStep, AggregateNode, JoinNode, DescribeNode>
      step;
  std::vector<PlanNode> inputs = {};
  ColumnIds outputs = {};  // see prune_columns()
};

struct QueryPlan {
  PlanNode root{ScanNode{}};
  Schema columns = {};  // by id

  ColumnIds result = {};
  Schema schema = {};  // of those, as they are written
  std::vector<std::string> header = {};
  RowSyntax syntax = {};
  bool is_formatted = false;                // the result is one column of lines
  std::vector<bool> may_outgrow_type = {};  // for each of the result's columns
  ColumnIds partition_keys = {};
  std::vector<std::string> partition_names = {};
  bool is_streaming = false;  // its rows come straight from a scan
};

// A line for each node. Two plans with the same text read, compute and store the same.
std::string explain(const QueryPlan& plan);

// Pushes filters into scans, drops orders that nothing sees, and sets each node's outputs.
void rewrite(QueryPlan& plan);

}  // namespace rankfold::detail

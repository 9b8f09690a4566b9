#pragma once

// A query with its names resolved and its types chosen: a tree of nodes, one for each operator.
//
// A column has one id throughout the plan. All nodes but Aggregate, Describe and Union pass on
// whichever columns of their inputs are needed above them. Only Scan, Values, Filter, Project,
// Join and the rules of clean() have expressions.

#include <variant>

#include "rankfold/expression/expr.h"
#include "rankfold/formats/public/text_format.h"
#include "rankfold/output/row_syntax.h"
#include "rankfold/table/plan/corpus_node.h"
#include "rankfold/table/plan/query.h"

namespace rankfold::detail {

// A column that a scan makes of its files' slots.
struct ScanColumn {
  enum class Kind : std::uint8_t {
    values,
    written,  // several cells as the output writes them, with their bytes where they can keep those
    line,     // the same for the whole row, however long
    row_key,  // equal for rows whose cells all are
    file_name,
    places,  // of the cells that are not of `family`, for messages once the rows have been stored
    record_id,    // the file and line, as documents are named
    before_cell,  // the parts of the line around one slot's cell
    after_cell,
  };

  ColumnId id;
  Kind kind;
  std::vector<std::size_t> slots = {};
  Family family = Family::none;
  std::size_t cell = 0;  // that slot
};

// Drops rows that a join above would find no partner for. It may miss some.
struct KeyFilterUse {
  ColumnId join;     // its encoded_key
  std::size_t part;  // of its key
  std::optional<Expr> values;
  std::optional<Expr> texts;
  bool may_pause = true;  // not below an aggregate, which must get all of a group's rows or none

  ColumnIds columns() const;
};

struct ScanNode {
  std::size_t table;  // among the plan's, from left to right
  std::vector<ScanColumn> columns = {};
  std::optional<Expr> filter = std::nullopt;  // whose columns are read first
  std::vector<KeyFilterUse> key_filters = {};
};

// The rows of one of QueryPlan::shared, which are computed once.
struct SharedNode {
  std::size_t plan;
  std::size_t use;                                          // see Catalog::use_shared()
  std::vector<std::pair<ColumnId, ColumnId>> columns = {};  // its own, and that plan's
};

struct DocumentsNode {
  Input* input;
  TextFormat format;
  std::array<ColumnId, 3> columns;  // the id, the text, and the file's name or the line's end
  bool is_corpus = false;           // see CorpusRecords
  bool has_lines = false;
};

struct LinesNode {
  Input* input;
  ColumnId line;
};

// Messages of Arrow's arrays, whose members are found by their names.
struct BatchesNode {
  std::string text;  // for explain()
  std::shared_ptr<Pairs> messages = nullptr;
  std::uint64_t rows = 0;
  std::vector<std::pair<ColumnId, ColumnSpec>> columns = {};
};

struct ValuesNode {
  std::size_t rows;
  std::vector<std::pair<ColumnId, std::vector<Expr>>> columns = {};
};

struct FilterNode {
  Expr condition;
  std::string counter = {};  // of the rows that it drops
};

// An expression may use the columns before it.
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
  bool nulls_first = false;

  bool operator==(const KeyPart&) const = default;
};
using KeyParts = std::vector<KeyPart>;

struct SortNode {
  KeyParts key;
  std::optional<std::uint64_t> top;
  bool has_no_ties = false;
};

struct LimitNode {
  std::uint64_t offset;
  std::uint64_t count;
};

// Gives each row a number, which ascends in their order.
struct NumberNode {
  ColumnId number;
  bool is_position;  // from 0 and without gaps, which takes a pass of its own
};

// A row for each item of the longest of some lists.
struct UnnestNode {
  std::vector<std::pair<ColumnId, ColumnId>> lists_and_items;
  std::optional<char> separator = {};  // then its one list is a text, with this between the items
};

// The rows of one input after another.
struct UnionNode {
  ColumnIds columns;
  std::vector<ColumnIds> of_inputs;
};

// Its rows come in the order of `partition` and then of `order`.
struct WindowNode {
  // Where a frame starts, or ends.
  struct FrameEdge {
    enum class Kind : std::uint8_t { partition, peers, rows, value };
    Kind kind = Kind::partition;
    std::int64_t rows = 0;  // after the current one
    ColumnId value = 0;     // which is sought among those of the one order key
  };
  struct WindowCall {
    // `least` takes bytes.
    enum class Kind : std::uint8_t {
      row_number,
      rank,
      dense_rank,
      count,
      sum,
      mean,
      least,
      first,
      last
    };
    Kind kind;
    std::optional<ColumnId> input = std::nullopt;
    std::array<FrameEdge, 2> frame = {};
    ColumnId output = 0;
  };
  KeyParts partition;
  KeyParts order;
  std::optional<ColumnId> tie_breaker = std::nullopt;  // else ties keep the order of its input
  std::vector<WindowCall> calls = {};
  // Only rows are wanted for which this row_number or rank is at most so much.
  std::optional<std::pair<ColumnId, std::uint64_t>> top = std::nullopt;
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
    // The first ones are those of Aggregate. `min` and `max` also take bytes, and `list` takes
    // items behind keys.
    enum class Kind : std::uint8_t {
      count,
      sum,
      mean,
      min,
      max,
      sd,
      quantile,
      distinct,
      variance,
      correlation,
      discrete_quantile,
      list
    };
    Kind kind;
    std::optional<ColumnId> input;  // without one, `count` counts rows
    ColumnId output;
    std::optional<ColumnId> second = std::nullopt;  // of a correlation, and null in the same rows
    Decimal fraction = {5, 1};

    bool is_quantile() const { return kind == Kind::quantile || kind == Kind::discrete_quantile; }
  };

  std::vector<AggregateKey> keys;
  std::vector<AggregateCall> calls;
  bool is_ordered = true;
  // Without rows, there is still the group whose last key is this, and whose others are null.
  std::optional<std::int64_t> last_key_of_total = std::nullopt;
};

struct JoinNode {
  JoinType type;
  std::array<KeyParts, 2> keys;  // without any, all rows meet
  ColumnId encoded_key;
  bool is_left_small;  // so it is read first, and its keys filter the right side
  std::uint64_t bytes_of_input;
  std::optional<Expr> condition = std::nullopt;  // which partners must meet too
  // A semi join with this keeps all rows, and tells here whether each has a partner.
  std::optional<ColumnId> mark = std::nullopt;
  // For a left join with a scalar subquery: the error for a second partner.
  std::string for_second_partner = {};
  bool is_ordered = true;  // by the left side, and then by the right

  struct RowEstimates {
    std::array<double, 2> sides;
    double result;
  };
  std::optional<RowEstimates> estimates = std::nullopt;

  bool takes_partners() const { return type != JoinType::semi && type != JoinType::anti; }
  bool needs_partners() const {
    return type == JoinType::inner || (type == JoinType::semi && !mark);
  }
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
               ExceptStep, AggregateNode, JoinNode, DescribeNode, DocumentsNode, ValuesNode,
               LimitNode, NumberNode, UnnestNode, UnionNode, WindowNode, SharedNode, LinesNode,
               BatchesNode, CorpusNode>
      step;
  std::vector<PlanNode> inputs = {};
  ColumnIds outputs = {};  // see prune()
};

// Of a node that scans documents or lines; else null.
inline Input* input_of_text(const PlanNode& node) {
  if (const auto* const documents = std::get_if<DocumentsNode>(&node.step)) return documents->input;
  const auto* const lines = std::get_if<LinesNode>(&node.step);
  return lines != nullptr ? lines->input : nullptr;
}

struct QueryPlan {
  PlanNode root{ScanNode{}};
  std::vector<PlanNode> shared = {};  // each may use those before it
  Schema columns = {};                // by id

  ColumnIds result = {};
  Schema schema = {};  // of those, as they are written
  std::vector<std::string> header = {};
  RowSyntax syntax = {};
  bool is_formatted = false;                // the result is one column of lines
  std::vector<bool> may_outgrow_type = {};  // for each of the result's columns
  ColumnIds partition_keys = {};
  std::vector<std::string> partition_names = {};
  bool is_aligned = false;  // on a terminal
  bool skips_bad = false;
  bool is_streaming = false;  // its rows come straight from a scan
};

// A line for each node. Two plans with the same text read, compute and store the same.
std::string explain(const QueryPlan& plan);
std::string explain(const PlanNode& node, const Schema& columns);  // without its inputs

// Pushes filters and limits down, drops orders that nothing sees, and sets each node's outputs.
void rewrite(QueryPlan& plan);

}  // namespace rankfold::detail

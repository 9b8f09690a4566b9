#pragma once

// The nodes of dedup() and clean().
//
// In clean(), a dropped document keeps its row until the end, with its reason. So all steps agree
// on a row's position, and can decide about it elsewhere. Later steps change the columns in place.

#include <memory>
#include <optional>

#include "rankfold/expression/expr.h"

namespace rankfold::detail {

struct CleaningRequest;

// The columns that the rules make.
struct VerdictColumns {
  ColumnId reason;    // a RemovalReason
  ColumnId new_text;  // null unless lines were removed, and then the old cell is cut to one byte
  ColumnId bytes_read;
  ColumnId bytes_after_rules;
  ColumnId bytes_kept;

  ColumnIds all() const { return {reason, new_text, bytes_read, bytes_after_rules, bytes_kept}; }
};

struct CorpusNode {
  enum class Kind : std::uint8_t { rules, store, repeated_lines, overlap, dedup, tally };

  Kind kind;
  std::shared_ptr<CleaningRequest> request;
  ColumnId text;
  std::optional<ColumnId> id = std::nullopt;
  std::optional<VerdictColumns> verdicts = std::nullopt;  // without them, dedup drops the rows
  std::optional<Expr> condition = std::nullopt;           // of the rules

  ColumnIds columns_read() const;
  ColumnIds columns_made() const {
    return kind == Kind::rules ? verdicts.value().all() : ColumnIds();
  }
  std::string description() const;
};

}  // namespace rankfold::detail

#pragma once

// What a Table's operations have asked for, with names that are not resolved yet.

#include <memory>
#include <variant>

#include "rankfold/engine/placed_values.h"
#include "rankfold/expression/parser.h"
#include "rankfold/formats/table/table_request.h"
#include "rankfold/table/public/table.h"

namespace rankfold::detail {

struct ReadStep {
  Input* input;
  TableRequest request;
};

// The columns id and text of a corpus that is no table.
struct DocumentsStep {
  Input* input;
  TextFormat format;
  bool has_lines;  // of plain text, which are written as they were
};

struct WhereStep {
  ParsedExpression condition;
};

struct SelectStep {
  Table::Fields fields;
  bool extracts = false;
};

struct ColumnStep {
  std::string name;
  ParsedExpression value;
};
struct ValuesStep {
  Field field;
};

struct SortStep {
  Table::Fields by;
  std::optional<std::uint64_t> top;
};

struct DistinctStep {
  Table::Fields by;
};

struct SampleStep {
  std::optional<std::uint64_t> size;
  double fraction;
  std::uint64_t seed;
};

// Leaves out the rows whose positions, from 0, are keys of some pairs.
struct ExceptStep {
  Pairs* positions;
  std::optional<PlacedValues::SegmentSizes> sizes;  // if an earlier pass has counted the rows
  std::optional<Field> required = std::nullopt;     // rows without it have no position
};

struct GroupStep {
  Table::Fields by;
  std::vector<Aggregate> aggregates;
  std::optional<std::uint64_t> top;
};

struct JoinStep {
  std::vector<JoinKey> keys;
  JoinType type;
};

struct CleaningRequest;
// Of dedup() or clean().
struct CleaningStep {
  std::shared_ptr<CleaningRequest> request;
};

struct DescribeStep {};

class Catalog;
class Relation;
// Adds a table to the catalog, with whole rows, and gives its number.
using OpenTable = FunctionRef<std::size_t(const ReadStep&)>;
// A query that another front end binds, as that for SQL does.
struct FrontEndStep {
  std::function<Relation(Catalog&, OpenTable)> bind;
  Input* streamed;  // whose rows reach the result without being held back, if any do
};

struct Query {
  std::variant<ReadStep, WhereStep, SelectStep, ValuesStep, SortStep, DistinctStep, SampleStep,
               ExceptStep, GroupStep, JoinStep, DescribeStep, ColumnStep, FrontEndStep,
               DocumentsStep, CleaningStep>
      step;
  std::vector<std::shared_ptr<const Query>> inputs = {};
};

inline std::string name_of(Aggregate::Kind kind) {
  return std::array{"count", "sum", "mean", "min", "max", "sd", "median", "distinct"}.at(
      static_cast<std::size_t>(kind));
}

}  // namespace rankfold::detail

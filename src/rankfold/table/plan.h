#pragma once

// A table is a plan: files, and steps on them. Writing it goes in two rounds. The first opens the
// plan from its last step down to the files, with the fields that each step needs, and learns how
// the rows were stored. That settles the form of the output. In the second, rows are spelled in
// that form where they are read, so that a sort or a join only moves bytes.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/formats/table/table_reader.h"
#include "rankfold/input/listener.h"

namespace rankfold::detail {

// How a table was stored, so that it can be written in the same way.
struct Origin {
  std::optional<PieceOfTable::Kind> kind = std::nullopt;  // none if it was computed
  Dialect dialect = {};
  std::string line_end = "\n";
  std::string header = {};  // as it was read
  bool has_names = false;
  bool has_decimal_commas = false;
  bool is_unusual = false;  // delimited, but in a way that cannot be written
  bool keeps_lines = true;  // its rows are still those that were read

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& kind& dialect& line_end& header& has_names& has_decimal_commas& is_unusual;
  }
};

// How a row is spelled, as bytes that the steps then pass on unread.
struct Form {
  enum class Text {
    none,
    delimited,
    json,   // the members, without their braces
    lines,  // as they were read
    key,    // equal for equal cells
  };
  Text text = Text::none;
  Dialect dialect = {};
  bool is_raw = false;      // without marks against formulas
  bool has_cells = false;   // typed cells come before the text, for a later step or for Parquet
  std::string output = {};  // for messages
};

struct ColumnChoice {
  enum class Kind { column, field, computed_field, missing };
  Kind kind;
  std::size_t index = 0;
};

struct Projection {
  Form form;
  std::optional<std::vector<ColumnChoice>> columns = std::nullopt;  // else the whole row
  std::vector<std::string> names = {};                              // of those columns
};

class RowSpeller : Immovable {
 public:
  virtual ~RowSpeller() = default;
  // The row that is being visited, valid until the next call for that projection.
  virtual std::string_view spell(std::size_t projection, const Row& row) = 0;
};

// This rank's rows, in segments. The table that made it must outlive it.
template <class Visit>
struct TablePass {
  std::function<void(Listener&, Visit)> run;  // collective at its start
  std::function<void()> conclude = [] {};     // collective
  bool can_repeat = false;                    // with the same segments
};
using VisitTableRow = FunctionRef<void(const Row&, RowSpeller&)>;
using RowPass = TablePass<VisitTableRow>;
using VisitLine = FunctionRef<void(std::string_view)>;
using LinePass = TablePass<VisitLine>;

// A table whose Rows will have certain fields. Everything is collective.
class OpenTable : Immovable {
 public:
  virtual ~OpenTable() = default;
  virtual Origin origin() = 0;
  // Of all columns. For JSON, that takes a pass over the input.
  virtual std::vector<std::string> names() = 0;
  virtual std::string name_of(const std::string& field) { return spelling_in_header(field); }
  virtual std::uint64_t bytes_of_input() const = 0;
  // Called once. It runs all the stages that must come before the pass.
  virtual RowPass pass(std::vector<Projection> projections) = 0;

 protected:
  std::string spelling_in_header(const std::string& field);
};

class TablePlan : Immovable {
 public:
  virtual ~TablePlan() = default;
  // For fields without periods; open_table() takes any.
  virtual std::unique_ptr<OpenTable> open(std::vector<Field> fields) const = 0;
};
using SharedPlan = std::shared_ptr<const TablePlan>;

template <class Open>
SharedPlan make_plan(Open open) {
  struct Plan final : TablePlan {
    explicit Plan(Open given) : open_(std::move(given)) {}
    std::unique_ptr<OpenTable> open(std::vector<Field> fields) const override {
      return open_(std::move(fields));
    }
    Open open_;
  };
  return std::make_shared<Plan>(std::move(open));
}

std::optional<std::size_t> find_column(const std::vector<std::string>& names,
                                       const std::string& field);
// Throws an Error that lists the names.
std::size_t column_for(const std::vector<std::string>& names, const Field& field);
// A repeated name gets _2, _3 and so on. With `fills`, an empty one gets its number.
std::vector<std::string> made_different(std::vector<std::string> names, bool fills = false);
std::vector<Field> fields_named(const std::vector<std::string>& names, Field::Use use,
                                const std::string& option);

}  // namespace rankfold::detail

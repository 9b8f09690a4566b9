#pragma once

#include <deque>

#include "rankfold/table/plan/plan.h"
#include "rankfold/table/scan/table_files.h"

namespace rankfold::detail {

// Thrown by the binder once it has learnt something about the files that changes their slots.
struct BindAgain {};

// The columns of a plan that is being made: where each comes from, and so what type it has. Those
// of text files have the type text here, and a node that needs more asks for it.
class Catalog : Immovable {
 public:
  struct SlotId {
    std::size_t table;
    std::size_t slot;

    bool operator<(const SlotId& other) const {
      return std::tie(table, slot) < std::tie(other.table, other.slot);
    }
  };

  struct Lineage {
    enum class Kind : std::uint8_t {
      read,      // it is the one slot
      either,    // the first of two columns that is not null
      derived,   // its cells are among those of the slots, perhaps changed
      computed,  // a sum, or an extreme, of their values
    };

    Kind kind = Kind::derived;
    std::vector<SlotId> slots = {};
    ColumnIds either = {};
    std::optional<std::pair<std::size_t, ColumnId>> copy_of =
        std::nullopt;  // a use of shared rows, and a column of those
  };

  Catalog(std::deque<TableFiles>& of_tables, QueryPlan& plan)
      : tables(of_tables), shared(plan.shared), columns_(plan.columns) {}

  std::deque<TableFiles>& tables;
  std::size_t tables_bound = 0;
  std::vector<PlanNode>& shared;
  bool skips_bad = false;  // as the inputs do

  Expr add(ColumnSpec spec, Lineage lineage);
  Expr add_result_of(const Expr& expr);
  Expr column(ColumnId id) const { return column_expr(id, columns_[id]); }
  Lineage lineage_of(const Expr& expr) const;
  std::optional<SlotId> slot_read_by(const Expr& expr) const;  // if it is just that
  Slot& slot(SlotId id) const { return tables[id.table].slots[id.slot]; }

  Expr scanned(SlotId id);
  Expr scanned(std::size_t table, ScanColumn column, ColumnSpec spec);
  const std::vector<ScanColumn>& columns_of_scan(std::size_t table) { return scans_[table]; }

  // A further reader of shared rows, and its columns: under new ids, or under their own.
  SharedNode use_shared(std::size_t plan);
  Expr copy_of(const Expr& column, std::size_t use);
  void pass_on(ColumnId column, std::size_t use) { uses_[use].emplace_back(column, column); }
  const std::vector<std::pair<ColumnId, ColumnId>>& columns_of_use(std::size_t use) const {
    return uses_[use];
  }

  // All columns that have been made of these tables may be null, as after an outer join.
  void make_nullable(std::size_t first_table, std::size_t end_table, ColumnId first, ColumnId end);
  bool may_be_absent(std::size_t table) const { return absent_tables_.contains(table); }
  ColumnId next_id() const { return static_cast<ColumnId>(columns_.size()); }

  // Each of these makes the scan count the column's cells.
  std::uint32_t ask(const Expr& cells, TypeQuestion question);
  Family family_of(const Expr& cells);
  ColumnSpec typed(const Expr& cells);
  Type type_of(const std::vector<SlotId>& slots);
  Expr with_nulls(const Expr& cells, TypeQuestion for_marks);

  // These guess from the head alone. If the guess is wrong, the first cell that shows it is a
  // fault.
  Family likely_family(const Expr& cells);
  Type likely_type(const Expr& times);
  bool may_have_marks(const Expr& cells);
  // `is_stored` says that the rows have left their file.
  Expr values_of(const Expr& cells, Family family, Strictness strictness, bool is_stored,
                 const std::string& zone = "");

  void conform(const Expr& cells);  // see Slot::PlanUse

 private:
  bool is_untyped(const Expr& cells) const;
  std::optional<Expr> places_of(const Expr& cells, Family family);
  Slot combined(const std::vector<SlotId>& ids, TypeQuestion question);

  Schema& columns_;
  std::vector<Lineage> lineages_;
  std::map<SlotId, ColumnId> by_slot_;
  std::map<std::size_t, std::vector<ScanColumn>> scans_;
  std::set<std::size_t> absent_tables_;
  std::vector<std::vector<std::pair<ColumnId, ColumnId>>> uses_;
  std::map<std::pair<ColumnId, Family>, ColumnId> places_;
};

}  // namespace rankfold::detail

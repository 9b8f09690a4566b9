#pragma once

#include <optional>

#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/columns/row_codec.h"
#include "rankfold/formats/table/table_reader.h"
#include "rankfold/input/read_format.h"
#include "rankfold/table/scan/head.h"
#include "rankfold/table/scan/slot.h"

namespace rankfold::detail {

// The files of one scan, and all that has been learnt about their columns. It outlives the plans
// that are made for it. Slots are the fields, then the folders' keys, and then the files' own
// columns.
class TableFiles : Immovable {
 public:
  TableFiles(Engine& engine, Input& input, TableRequest request,
             bool has_whole_rows);  // collective

  Input& input() const { return input_; }
  const FirstLook& head() const { return head_; }
  bool is_json() const { return head_.stored.kind == TableKind::json; }
  std::uint64_t bytes() const;  // very many for a pipe

  // For the binder.
  std::vector<Slot> slots;
  std::optional<std::size_t> slot_of(const std::string& field) const;
  std::size_t first_own_slot() const {
    return request_.fields.size() + head_.folder_columns.size();
  }
  std::vector<std::size_t> whole_row() const;
  std::vector<std::string> names_of_slots() const;
  // For a binder that must see the names before it knows its fields. Only the first choice
  // counts, and is collective.
  const std::vector<std::string>& names_at_first_look() const { return first_names_; }
  void choose_fields(const std::vector<Field>& fields, bool has_whole_rows);
  void forget_uses();
  void number_lines() { request_.numbers_lines = true; }  // for the ids of its records
  bool needs_all_names = false;                           // of JSON's members
  bool refuses_long_rows = false;                         // whose further cells would be lost
  bool knows_all_names() const { return !is_json() || has_seen_all_names_; }

  // These are collective, and return whether they have learnt something.
  bool add_field(const Field& field);
  bool resolve_ambiguities();
  bool count_in_advance();

  // Some first rows, for the planner. Collective at its first call.
  struct TableSample {
    double rows_of_table;
    std::size_t rows = 0;
    std::vector<ColumnPtr> columns = {};  // of the first slots
    std::vector<std::string> bytes = {};  // that those point into
  };
  const TableSample& sample();

  void look();  // collective; forgets what passes have found
  bool has_guesses() const;
  bool counts_whole_rows() const;
  bool is_easily_wrong() const;
  bool needs_count_in_advance() const;
  std::string explain_wrong_guess() const { return wrong_guess_; }

  // A pass: start_statistics(), and within a stage read() and conclude(). After that stage,
  // end_statistics() tells whether the rows that were visited are all. Everything is collective.
  struct ScanOptions {
    std::vector<std::size_t> slots = {};  // that it will read
    bool has_whole_rows = false;
    bool stops_at_wrong_guess = false;  // since its rows would be written wrongly
    bool can_start_again = true;
    PrefixPass* prefix = nullptr;
    std::function<bool(SourceBatch&)> wants_shard = TableRequest{}.wants_shard;
    decltype(TableRequest::wants_range) wants_range = {};
  };
  void start_statistics();
  void read(const ScanOptions& pass, Observer& observer, VisitSourceBatch visit);
  void conclude();
  bool end_statistics();

  // As the slot's spec describes it.
  ColumnPtr column(SourceBatch& batch, std::size_t slot, RowFaults& faults) const;

 private:
  struct ScanStatistics {
    using Place = std::pair<std::uint32_t, std::uint64_t>;

    std::map<std::size_t, CellCounts> counts;
    std::map<std::string, Place> new_names;
    std::set<std::size_t> mixed_case;  // see conclude()
    bool has_stopped = false;

    static ScanStatistics merged(ScanStatistics a, const ScanStatistics& b);

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& counts& new_names& mixed_case& has_stopped;
    }
  };

  void list_first_names();
  void set_fields(const std::vector<Field>& fields);
  std::pair<double, std::vector<std::string>> read_sample(const RowCodec& codec, std::size_t width);
  void read_prefix(const ScanOptions& pass, Observer& observer, VisitSourceBatch visit);
  void apply_declared_types(std::size_t from);
  TableRequest request_of(const ScanOptions& pass) const;
  void count(SourceBatch& batch, const ScanOptions& pass, ScanStatistics::Place& place);
  [[noreturn]] void refuse_cell(SourceBatch& batch, std::size_t slot, const ColumnPtr& cells) const;
  void add_names(const std::map<std::string, ScanStatistics::Place>& names);

  Engine& engine_;
  Input& input_;
  TableRequest request_;
  bool has_whole_rows_;
  std::map<std::string, std::size_t> slots_by_field_;
  FirstLook head_;
  std::vector<std::string> first_names_;
  bool has_seen_all_names_ = false;
  bool has_resolved_ambiguities_ = false;
  std::string wrong_guess_;
  std::optional<TableSample> sample_;

  std::vector<std::size_t> counted_;  // slots
  ScanStatistics statistics_;
  std::optional<CheckpointedVariable> saved_statistics_;
  std::optional<TableReader> reader_;
};

}  // namespace rankfold::detail

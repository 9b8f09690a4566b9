#pragma once

// What the start of a table's first file shows, and for Parquet the footers of all.

#include "rankfold/columns/text/type_inference.h"
#include "rankfold/input/input.h"
#include "rankfold/output/row_syntax.h"

namespace rankfold::detail {

struct FirstLook {
  std::string file;  // empty if all are
  StoredAs stored = {.has_own_rows = true};
  Locale locale = {};
  std::vector<std::string> names = {};  // of the whole rows; for JSON, those of the first records
  std::vector<std::string> folder_keys = {};
  std::vector<std::string> folder_columns = {};  // those keys that become further fields

  // By slot.
  Schema specs = {};
  std::vector<CellCounts> counts = {};
  std::set<std::size_t> folder_slots = {};
  std::set<std::size_t> exact_slots = {};

  void choose_folder_columns();

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& file& stored& locale& names& folder_keys& folder_columns& specs& counts& folder_slots&
        exact_slots;
  }
};

// The request's fields, those for the folders, and the whole rows if they are wanted.
TableRequest request_for(const FirstLook& head, TableRequest request, bool has_whole_rows);

// Collective.
FirstLook look_at_head(Input& input, const TableRequest& request, bool has_whole_rows);

std::string how_read(const FirstLook& head);  // for the summary

// Steps of look_at_head(). The first calls `look` with a batch that has no rows. The second is
// collective, and merges all Parquet schemas into rank 0's head: a column that some files lack
// becomes nullable, and gets a type that holds all of theirs.
void look_at_layout(TableRequest request, ShardReader& shard, Layout& layout,
                    FunctionRef<void(SourceBatch&)> look);
void read_footers(Input& input, TableRequest request, bool has_whole_rows, FirstLook& head);

}  // namespace rankfold::detail

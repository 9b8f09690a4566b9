#pragma once

#include "rankfold/engine/sort/sorter.h"
#include "rankfold/memory/spool.h"
#include "rankfold/output/ordered/segment_store.h"
#include "rankfold/output/output.h"
#include "rankfold/output/parquet/file_schema.h"
#include "rankfold/output/parquet/leaf_slice.h"

namespace rankfold::detail {

inline constexpr std::string_view parquet_magic = "PAR1";

// A row group that has been encoded as if it were a whole file.
struct EncodedGroup {
  std::uint32_t segment = 0;
  std::optional<PartName> part = std::nullopt;
  std::uint64_t bytes = 0;  // between the first magic and the footer
  std::string footer = {};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& segment& part& bytes& footer;
  }
};

// Turns one rank's batches into row groups. Parquet wants a group's columns one after another, so
// the batches' slices are sorted by column. That can spill, and so a wide table gets groups of a
// fair size at any budget.
class GroupEncoder : Immovable {
 public:
  GroupEncoder(Engine& engine, const Schema& schema, const Output& output);

  const FileSchema& file_schema() const { return file_; }
  void add(std::span<const ColumnPtr> columns, std::size_t rows);
  bool has_rows() const { return rows_ > 0; }
  void end_group();  // even if it has no rows

  EncodedGroup next;  // the segment and part of the group that is being filled
  Spool bytes;
  std::vector<EncodedGroup> groups;

 private:
  Engine& engine_;
  Schema schema_;
  std::string output_;
  std::uint64_t& lines_written_;
  FileSchema file_;
  std::vector<LeafSlice> slices_;
  std::vector<bool> has_few_repeats_;
  std::size_t most_bytes_;
  Lease for_columns_;  // what the library keeps about them
  Sorter by_leaf_;
  std::size_t rows_ = 0;
  std::size_t bytes_held_ = 0;
};

}  // namespace rankfold::detail

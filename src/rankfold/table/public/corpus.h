#pragma once

#include "rankfold/table/public/table.h"

namespace rankfold {

// The command line's documents as a table, for a job that writes some of them as they were. A
// record of plain text is a line. Everything is collective.
class Corpus : Immovable {
 public:
  enum class Ids { unused, used };  // by records(); numbering the lines takes a pass of its own

  Corpus(Job& job, const TextFormat& format, Ids ids = Ids::unused);

  // Documents that are no rows of a table have the columns id and text.
  const Table& table() const { return table_; }
  DocumentFields fields() const;
  // Whether they can be written in their own format: JSON, a table, Parquet or plain text. WET and
  // the others become JSON Lines.
  bool can_be_written() const;

  // For one operation, which must come first. A mapper cannot have a record skipped.
  Source<TextRecord> records();
  // Writes all records but those whose positions, from 0, are keys of `left_out`. It reads the
  // input again; a pipe is kept for that.
  template <class V>
  void write_without(const Dataset<std::uint64_t, V>& left_out) {
    write_without(*left_out.pairs_);
  }

 private:
  using RecordPass = std::pair<Source<TextRecord>::Read, std::function<void()>>;  // and its end

  RecordPass rows_as_records() const;
  RecordPass other_records() const;
  void write_without(detail::Pairs& left_out);

  Job& job_;
  TextFormat format_;
  bool has_ids_;
  TextFormat::Kind kind_;  // csv for any table
  Table table_;
  // Of the first pass, if a second will have the same.
  std::optional<detail::PlacedValues::SegmentSizes> sizes_;
};

}  // namespace rankfold

#pragma once

// Batches of a table's rows, from delimited text, JSON, a log, WET or Parquet.

#include "rankfold/formats/format.h"
#include "rankfold/formats/public/row.h"
#include "rankfold/formats/table/source_batch.h"

namespace rankfold::detail {

using VisitFields = FunctionRef<void(const Row&)>;
using TableFileFormat = Format<VisitSourceBatch>;

bool looks_like_json(const ShardReader& shard);
bool looks_like_warc(const ShardReader& shard);
std::unique_ptr<TableFileFormat> json_format(TableRequest& request);
std::unique_ptr<TableFileFormat> access_log_format(TableRequest& request);
std::unique_ptr<TableFileFormat> wet_format(TableRequest& request);
std::unique_ptr<TableFileFormat> delimited_format(TableRequest& request);

// Sets the layout's columns for a format whose fields have fixed names. A field without a name is
// `time_field`.
void find_fixed_columns(const TableRequest& request, const ShardReader& shard,
                        std::string_view format, std::span<const std::string_view> names,
                        const std::string& time_field, Layout& layout);

// The summary of a shard whose rows are its lines.
RowSummary summarize_lines(ShardReader& shard, bool numbers_lines);

class TableReader final : public FormatList<VisitSourceBatch> {
 public:
  explicit TableReader(TableRequest given);

  void detect(ShardReader& shard, Layout& layout) const override;
  std::vector<Evidence> sample_evidence(ShardReader& shard, const Layout& layout,
                                        RowState state) const override;

  // The same rows one at a time. A BadRecord from `visit` rejects the row.
  void read_rows(ShardReader& shard, const Layout& layout, RowState state, VisitFields visit);

  // Visits the whole rows in a first shard's head until `visit` returns false. It counts nothing,
  // and passes over bad records.
  void sample_head(const ShardReader& shard, const Layout& layout,
                   FunctionRef<bool(SourceBatch&)> visit) const;

  static bool is_parquet(const Layout& layout) { return layout.table_format == 0; }
  bool is_delimited(const Layout& layout) const { return layout.table_format == delimited_; }

  TableRequest request;

 private:
  void sample(ShardReader& shard, const Layout& layout, RowState state,
              FunctionRef<bool(SourceBatch&)> visit) const;
  void detect_locales(const ShardReader& shard, Layout& layout) const;

  int delimited_ = -1;  // its place in the list
};

}  // namespace rankfold::detail

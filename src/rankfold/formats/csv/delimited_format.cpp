// Delimited text as a Format: joins the sniffer to the row readers.

#include "rankfold/formats/binary/signature.h"
#include "rankfold/formats/csv/delimited_batch.h"
#include "rankfold/formats/csv/table_rows.h"
#include "rankfold/formats/sniff/table_layout.h"

namespace rankfold::detail {
namespace {

// Makes the head hold a header and a row, where that takes little of the budget.
void fit_first_rows(ShardReader& shard) {
  const std::size_t most = std::min(shard.record_limit() / 4, 16 * mib);
  const auto lines = [&] { return count_line_ends(shard.head()); };
  if (shard.head_is_all() || lines() > 0) return;
  while (!shard.head_is_all() && lines() < 3 && shard.head().size() < most)
    shard.lengthen_head(std::min(2 * shard.head().size(), most));
  if (shard.head_is_all() || lines() > 0) return;
  throw Error(shard.name() + ":1: the first row is longer than the limit of " +
              show_size(shard.head().size()) + ", a 64th of --memory and at most 16 MiB");
}

class DelimitedFormat final : public TableFileFormat {
 public:
  explicit DelimitedFormat(TableRequest& request) : request_(request) {}

  void detect(ShardReader& shard, Layout& layout) const override {
    refuse_unmarked_utf16(shard);
    if (request_.format.kind == TableFormat::Kind::recognized)
      refuse_binary(shard, "a table; --format csv or --format tsv reads it as it is");
    if (request_.shape != Shape::adjacency) fit_first_rows(shard);
    detect_delimited(shard, request_, layout);
  }

  RowSummary summarize(ShardReader& shard, const Layout& layout) const override {
    return TableRows(request_, layout, shard).summarize();
  }

  std::size_t whole_records(ShardReader& shard, const Layout& layout, std::string_view text,
                            RowState& /*state*/) const override {
    return TableRows(request_, layout, shard).whole_rows(text);
  }

  void read(ShardReader& shard, const Layout& layout, RowState state,
            VisitSourceBatch visit) override {
    const auto& delimited = layout.of<DelimitedLayout>();
    shard.format = delimited.is_extended_log
                       ? "extended log"
                       : (delimited.dialect.separator == '\t' ? "tsv" : "csv");
    TableRows rows(request_, layout, shard);
    DelimitedBatch(request_, rows, shard, visit).read_all(state);
  }

 private:
  TableRequest& request_;
};

}  // namespace

std::unique_ptr<TableFileFormat> delimited_format(TableRequest& request) {
  return std::make_unique<DelimitedFormat>(request);
}

}  // namespace rankfold::detail

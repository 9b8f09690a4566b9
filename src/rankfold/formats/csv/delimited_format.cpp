#include "rankfold/formats/binary/signature.h"
#include "rankfold/formats/csv/delimited_batch.h"
#include "rankfold/formats/csv/table_rows.h"
#include "rankfold/formats/sniff/table_layout.h"

namespace rankfold::detail {
namespace {

// Makes the head hold a header and a row, where that takes little of the budget.
void fit_first_rows(Piece& piece) {
  const std::size_t most = std::min(piece.record_limit() / 4, 16 * mib);
  const auto lines = [&] { return count_line_ends(piece.head()); };
  if (piece.head_is_all() || lines() > 0) return;
  while (!piece.head_is_all() && lines() < 3 && piece.head().size() < most)
    piece.lengthen_head(std::min(2 * piece.head().size(), most));
  if (piece.head_is_all() || lines() > 0) return;
  throw Error(piece.name() + ":1: the first row is longer than the limit of " +
              show_size(piece.head().size()) + ", a 64th of --memory and at most 16 MiB");
}

class DelimitedFormat final : public TableFileFormat {
 public:
  explicit DelimitedFormat(TableRequest& request) : request_(request) {}

  void settle(Piece& piece, Layout& layout) const override {
    refuse_unmarked_utf16(piece);
    if (request_.format.kind == TableFormat::Kind::recognized)
      refuse_binary(piece, "a table; --format csv or --format tsv reads it as it is");
    if (request_.shape != Shape::adjacency) fit_first_rows(piece);
    settle_delimited(piece, request_, layout);
  }

  RowSummary summarize(Piece& piece, const Layout& layout) const override {
    return TableRows(request_, layout, piece).summarize();
  }

  std::size_t whole_records(Piece& piece, const Layout& layout, std::string_view text,
                            RowState& /*state*/) const override {
    return TableRows(request_, layout, piece).whole_rows(text);
  }

  void read(Piece& piece, const Layout& layout, RowState state, VisitSourceBatch visit) override {
    const auto& delimited = layout.of<DelimitedLayout>();
    piece.format = delimited.is_extended_log
                       ? "extended log"
                       : (delimited.dialect.separator == '\t' ? "tsv" : "csv");
    TableRows rows(request_, layout, piece);
    DelimitedBatch(request_, rows, piece, visit).read_all(state);
  }

 private:
  TableRequest& request_;
};

}  // namespace

std::unique_ptr<TableFileFormat> delimited_format(TableRequest& request) {
  return std::make_unique<DelimitedFormat>(request);
}

}  // namespace rankfold::detail

#include "rankfold/formats/table/row_feed.h"

namespace rankfold::detail {
namespace {

// Ends a scan early.
struct Decided {};

CellReader::Scan scan_of(Piece& piece, const TableFormat& format,
                         const std::vector<Field>& fields) {
  return [&](Field::Use use, FunctionRef<bool(std::string_view)> decides) {
    const auto look_at = [&](const Row& row) {
      for (std::size_t field = 0; field < fields.size(); ++field) {
        if (fields[field].use == use && decides(row.text(field))) throw Decided{};
      }
    };
    return piece.owner().reread(piece.name(), [&](Piece& whole) {
      try {
        TableReader({format, fields, true}).read(whole, {}, look_at);
      } catch (const Decided&) {
        return;
      }
    });
  };
}

}  // namespace

RowFeed::RowFeed(TableRequest& request, const TableFormat& format, Piece& piece,
                 const std::vector<std::size_t>& columns, VisitFields visit)
    : request_(request),
      piece_(piece),
      visit_(visit),
      reader_(format, scan_of(piece, format, request.fields)) {
  row_.columns_ = columns;
  row_.reader_ = &reader_;
}

RowSummary summarize_lines(Piece& piece, bool numbers_lines) {
  return numbers_lines ? summarize_rows(piece, {Dialect::none, false}, 0) : RowSummary{};
}

}  // namespace rankfold::detail

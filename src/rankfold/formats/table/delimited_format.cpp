#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/formats/table/row_feed.h"

namespace rankfold::detail {
namespace {

class DelimitedFormat final : public Format<VisitFields> {
 public:
  explicit DelimitedFormat(TableRequest& request) : request_(request) {}

  RowSummary summarize(Piece& piece) const override {
    const TableLayout layout = inspect_table(piece, request_.format, request_.fields);
    return layout.dialect.quoting || request_.numbers_lines
               ? summarize_rows(piece, layout.dialect, layout.data_start)
               : RowSummary{};
  }

  void read(Piece& piece, RowState state, VisitFields visit) override {
    if (const std::string_view start = piece.head().substr(0, 64); start.find('\0') != npos) {
      throw Error(piece.name() +
                  ":1: binary data, not a table; save it as CSV, or if it is UTF-16 say so with "
                  "--encoding");
    }
    const TableLayout layout = inspect_table(piece, request_.format, request_.fields);
    piece.format = layout.dialect.separator == '\t' ? "tsv" : "csv";
    request_.found.notes.insert(layout.notes.begin(), layout.notes.end());
    RowFeed feed(request_, request_.format, piece, layout.columns, visit);
    feed.set_delimited(layout.by_name);
    if (std::ranges::count(request_.fields, Field::Use::text, &Field::use) <
        std::ssize(request_.fields)) {
      feed.cell_reader().learn(head_rows(piece, layout.dialect, layout.data_start, 1000), layout,
                               request_.fields);
    }
    read_delimited(
        piece, layout.dialect, layout.data_start, state, [&](Cells cells, std::string_view raw) {
          const std::size_t filled = without_empty_tail(cells);
          if (filled == 0) {
            ++request_.found.empty_rows;
            return;
          }
          if (cells.size() < layout.fewest_cells || filled > layout.most_cells) [[unlikely]] {
            const bool is_short = cells.size() < layout.fewest_cells;
            const bool maybe_quoted = !layout.dialect.quoting && raw.find('"') != npos;
            throw BadRecord(
                fmt::format("a {} row, with {} instead of {}: {}{}", is_short ? "short" : "long",
                            show_count(cells.size(), "field"),
                            is_short ? layout.fewest_cells : layout.most_cells, excerpt(raw),
                            maybe_quoted ? "; if its cells are quoted, give --format csv" : ""));
          }
          feed.give(cells, raw);
        });
  }

 private:
  TableRequest& request_;
};

}  // namespace

std::unique_ptr<Format<VisitFields>> delimited_format(TableRequest& request) {
  return std::make_unique<DelimitedFormat>(request);
}

}  // namespace rankfold::detail

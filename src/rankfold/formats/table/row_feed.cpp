#include "rankfold/formats/table/row_feed.h"

namespace rankfold::detail {

RowFeed::RowFeed(TableRequest& request, const Layout& layout, Piece& piece, VisitFields visit)
    : request_(request),
      layout_(layout),
      piece_(piece),
      visit_(visit),
      reader_(request.format, layout.spelling) {
  row_.columns_ = layout.columns;
  row_.names_ = layout.names;
  row_.by_name_ = layout.by_name;
  row_.reader_ = &reader_;
  for (std::size_t field = 0; field < layout.columns.size() && !request.keep_empty; ++field)
    needed_.push_back({layout.columns[field], request.fields[field].use != Field::Use::text});
}

void RowFeed::give_repeated(Cells cells, std::uint64_t repeats) {
  const std::uint64_t empty_before = request_.found.empty_cells;
  row_.repeats_ = repeats;
  give(cells, {});
  row_.repeats_ = 1;
  piece_.records += repeats - 1;
  if (request_.found.empty_cells > empty_before) request_.found.empty_cells += repeats - 1;
}

void RowFeed::finish() {
  if (!reader_.seen().tells_something()) return;
  layout_.is_shared ? request_.found.spellings[layout_.name].add(reader_.seen())
                    : reader_.seen().check(layout_.name);
}

RowSummary summarize_lines(Piece& piece, bool numbers_lines) {
  return numbers_lines ? summarize_rows(piece, {Dialect::none, false}, 0) : RowSummary{};
}

}  // namespace rankfold::detail

// The fast path for CSV: an index of the cells' ends, as in simdcsv, from which only the wanted
// columns are read. A row that is irregular in any way goes to the general scanner.

#include "rankfold/formats/csv/delimited_batch.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail {
namespace {

const std::uint32_t* ends_in(const Bytes& ends) {
  return reinterpret_cast<const std::uint32_t*>(ends.view().data());
}

// From after one end to the next, without the CR of a CRLF.
[[gnu::always_inline]] inline std::string_view between_ends(const char* text, std::uint32_t before,
                                                            std::uint32_t end, bool ends_line) {
  const std::uint32_t start = before + 1;
  return {text + start, end - start - (ends_line && end > start && text[end - 1] == '\r' ? 1 : 0)};
}

}  // namespace

DelimitedBatch::DelimitedBatch(TableRequest& request, TableRows& rows, ShardReader& of_shard,
                               VisitSourceBatch visit)
    : CellBatch(TableKind::delimited, request, of_shard, rows.layout(), visit),
      table_rows_(rows),
      dialect_(rows.dialect()),
      width_(rows.plain_width()),
      // A wide table needs a larger block for a batch to have a fair number of rows.
      block_bytes_(std::min({256 * std::min(width_, mib), 2 * mib, shard.record_limit() / 4})) {
  add_fields_of_layout();
  add_whole_rows(layout.names, layout.of<DelimitedLayout>().usual_cells,
                 dialect_.separator == '\t' || dialect_.separator == Dialect::spaces);
}

void DelimitedBatch::read_all(RowState state) {
  if (!start()) return;
  const auto take_regular = [this](std::string_view text) { return take_regular_rows(text); };
  const bool may_be_regular =
      width_ != SIZE_MAX && dialect_.separator != Dialect::spaces && !dialect_.backslashes;
  table_rows_.read(
      state, [this](Cells cells, std::string_view raw) { add(cells, raw); },
      may_be_regular ? std::optional<Shortcut>(take_regular) : std::nullopt,
      may_be_regular && block_bytes_ > 64 * kib ? block_bytes_ : 0);
  finish();
}

std::size_t DelimitedBatch::take_regular_rows(std::string_view text) {
  for (std::size_t taken = 0;;) {
    const std::string_view block = text.substr(taken, std::max(block_bytes_, 72 * kib));
    auto* const ends =
        reinterpret_cast<std::uint32_t*>(ends_.room((block.size() + 81) * sizeof(std::uint32_t)));
    ends[0] = UINT32_MAX;
    const CellEnds found = find_cell_ends(block, dialect_.separator, dialect_.quoting, ends + 1);
    text_ = block.data();
    has_doubled_quotes_ = found.has_doubled_quotes;
    const std::size_t rows = rows_ = count_regular_rows(found);
    hand_over();
    text_ = nullptr;
    if (rows > 0) taken += ends[rows * width_] + 1;
    if (rows == 0 || rows < found.line_ends || block.end() == text.end()) return taken;
  }
}

std::size_t DelimitedBatch::count_regular_rows(const CellEnds& found) const {
  const std::uint32_t* const ends = ends_in(ends_);
  const auto ends_line = [&](std::uint32_t end) { return text_[end] == '\n'; };
  const std::size_t most = std::min(found.line_ends, found.count / width_);
  std::size_t rows = 0;
  while (rows < most && ends_line(ends[(rows + 1) * width_]) &&
         table_rows_.is_ordinary(regular_line(rows)))
    ++rows;
  if (rows == found.line_ends) return rows;

  // Two short rows may have passed for one.
  for (std::size_t row = 0; row < rows; ++row) {
    if (std::any_of(ends + row * width_ + 1, ends + (row + 1) * width_, ends_line)) return row;
  }
  return rows;
}

std::string_view DelimitedBatch::regular_line(std::size_t row) const {
  const std::uint32_t* const ends = ends_in(ends_) + row * width_;
  return between_ends(text_, ends[0], ends[width_], true);
}

std::string_view DelimitedBatch::line(std::size_t row) const {
  return text_ != nullptr ? regular_line(row) : CellBatch::line(row);
}

ColumnPtr DelimitedBatch::lines() const {
  if (text_ == nullptr) return CellBatch::lines();
  TextBuilder all(rows_);
  for (std::size_t row = 0; row < rows_; ++row) all.add_view(regular_line(row));
  return all.finish();
}

std::shared_ptr<Column> DelimitedBatch::regular_cells(std::size_t column) const {
  auto cells = std::make_shared<Column>(Physical::bytes, rows_);
  const std::uint32_t* ends = ends_in(ends_) + column;
  const char* const text = text_;
  const std::size_t width = width_;
  for (std::string_view& cell : cells->values<std::string_view>()) {
    cell = between_ends(text, ends[0], ends[1], column + 1 == width);
    ends += width;
  }
  return cells;
}

ColumnPtr DelimitedBatch::read_column(std::size_t column) {
  if (text_ == nullptr) return CellBatch::read_column(column);
  if (column >= width_) return nulls(Physical::bytes, rows_);

  const std::shared_ptr<Column> cells = regular_cells(column);
  const std::span<std::string_view> texts = cells->values<std::string_view>();
  for (std::size_t row = 0; row < texts.size(); ++row) {
    std::string_view& cell = texts[row];
    // Only a quote, padding or a formula's mark makes a cell differ from its text.
    if (!cell.empty() && std::min<unsigned char>(static_cast<unsigned char>(cell.front()),
                                                 static_cast<unsigned char>(cell.back())) > '\'')
      continue;
    // Room for all at once, so that earlier cells never move.
    Bytes& unquoted = cells->own_bytes;
    if (has_doubled_quotes_ && unquoted.capacity() == 0)
      unquoted.room(ends_in(ends_)[rows_ * width_]);
    const std::size_t start = unquoted.size();
    if (!find_cell_in(cell, dialect_, has_doubled_quotes_, unquoted))
      cell = unquoted.view().substr(start);
    if (cell.empty()) cells->set_null(row);
  }
  return cells;
}

ColumnPtr DelimitedBatch::read_as_written(std::size_t slot) {
  const std::size_t column = sources_[slot].column;
  if (text_ != nullptr)
    return column < width_ ? regular_cells(column) : nulls(Physical::bytes, rows_);
  for (std::size_t row = written_.size(); row < rows_; ++row)
    split_as_written(line(row), dialect_, written_.emplace_back());
  TextBuilder cells(rows_);
  for (const auto& row : written_)
    column < row.size() ? cells.add_view(row[column]) : cells.add_null();
  return cells.finish();
}

void DelimitedBatch::cells_of(std::size_t row, std::vector<CellView>& cells) {
  cells.clear();
  if (text_ == nullptr) {
    for (const std::string_view cell : cells_in(row)) cells.emplace_back(CellType::text, cell);
    return;
  }
  unquoted_.clear();
  const std::uint32_t* const ends = ends_in(ends_) + row * width_;
  for (std::size_t column = 0; column < width_; ++column) {
    std::string_view cell =
        between_ends(text_, ends[column], ends[column + 1], column + 1 == width_);
    if (Bytes own; !find_cell_in(cell, dialect_, has_doubled_quotes_, own))
      cell = unquoted_.emplace_back(std::move(own)).view();
    cells.emplace_back(CellType::text, cell);
  }
}

bool DelimitedBatch::has_width(std::size_t cells) const {
  return text_ != nullptr ? cells == width_ : CellBatch::has_width(cells);
}

ColumnPtr DelimitedBatch::cells_past(std::size_t width) const {
  if (text_ == nullptr) return CellBatch::cells_past(width);
  if (width >= width_) return nullptr;
  TextBuilder rests(rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    const std::uint32_t* const ends = ends_in(ends_) + row * width_;
    std::string_view rest = trim(between_ends(text_, ends[width], ends[width_], true));
    while (rest.ends_with(dialect_.separator)) rest.remove_suffix(1);
    rest.empty() ? rests.add_null() : rests.add_view(rest);
  }
  return rests.finish();
}

Schema DelimitedBatch::columns_of_file() const {
  const auto& delimited = layout.of<DelimitedLayout>();
  std::size_t width = layout.names.empty() ? delimited.usual_cells : layout.names.size();
  if (layout.names.empty()) {
    const std::size_t start =
        shard.head().starts_with(delimited.preamble) ? delimited.preamble.size() : 0;
    for (const HeadRow& row : head_rows(shard, dialect_, start, 1000))
      width = std::max(width, row.cells.size());
  }
  Schema columns(width, {.storage = Storage::text});
  for (std::size_t i = 0; i < layout.names.size(); ++i) columns[i].name = layout.names[i];
  return columns;
}

void DelimitedBatch::forget_rows() {
  CellBatch::forget_rows();
  written_.clear();
}

}  // namespace rankfold::detail

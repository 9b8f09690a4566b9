// Makes a scan's columns from one file, and conforms them to the table's first file.

#include "rankfold/table/scan/shard_columns.h"

#include <fmt/format.h>

#include <algorithm>

#include "rankfold/columns/row_codec.h"
#include "rankfold/columns/text/calendar.h"
#include "rankfold/formats/csv/csv_writer.h"
#include "rankfold/formats/json/json_layout.h"
#include "rankfold/formats/json/json_scanner.h"
#include "rankfold/formats/json/json_writer.h"

namespace rankfold::detail {
namespace {

// Where the cells of a row lie one after another in the file, so does the result.
ColumnPtr joined_cells(const std::vector<ColumnPtr>& columns, char separator,
                       bool may_be_adjacent) {
  TextBuilder rows(columns[0]->size());
  for (std::size_t row = 0; row < columns[0]->size(); ++row) {
    const char* const start = columns[0]->texts()[row].data();
    const char* end = start + columns[0]->texts()[row].size();
    bool are_adjacent = may_be_adjacent && start != nullptr;
    for (auto next = columns.begin() + 1; are_adjacent && next != columns.end(); ++next) {
      const std::string_view cell = (*next)->texts()[row];
      are_adjacent = cell.data() == end + 1;
      end = cell.data() + cell.size();
    }
    if (are_adjacent) {
      rows.add_view({start, end});
      continue;
    }
    rows.add_written([&](Bytes& out) {
      for (const ColumnPtr& column : columns) {
        if (&column != columns.data()) out.push_back(separator);
        out.append(column->texts()[row]);
      }
    });
  }
  return rows.finish();
}

}  // namespace

ShardColumns::ShardColumns(const TableFiles& files, SourceBatch& batch, const ScanNode& scan,
                           const RowSyntax& output)
    : files_(files),
      batch_(batch),
      output_(output),
      has_output_dialect_(batch.kind == TableKind::delimited &&
                          batch.layout.of<DelimitedLayout>().dialect == output.dialect),
      refuses_long_rows_(files.refuses_long_rows) {
  if (trim(batch.shard.head()).empty()) return;
  const FirstLook& head = files.head();
  for (const ScanColumn& column : scan.columns) {
    const bool is_of_lines =
        column.kind == ScanColumn::Kind::line || column.kind == ScanColumn::Kind::before_cell;
    const bool is_of_whole_rows = is_of_lines || column.kind == ScanColumn::Kind::row_key;
    if (is_of_whole_rows && files.is_json() && batch.kind != TableKind::json && !output.keeps_lines)
      throw Error(head.file + " and " + batch.shard.name() +
                  " are not one table: their formats differ");
    if (!is_of_lines) continue;
    const bool is_alike = batch.kind == head.stored.kind &&
                          (batch.kind != TableKind::delimited ||
                           batch.layout.of<DelimitedLayout>().dialect == head.stored.dialect);
    copies_lines_ = is_alike && (files.is_json() || is_whole_line(column.slots));
    refuses_long_rows_ |= !copies_lines_;
    if (!copies_lines_ && output.keeps_lines)
      throw Error(
          fmt::format("{} is written otherwise than {}, so their lines cannot be mixed; choose an "
                      "--output-format",
                      batch.shard.name(), head.file));
  }
}

bool ShardColumns::is_rewritten(std::size_t slot) const {
  const Slot& own = files_.slots[slot];
  if (!own.use.is_conformed || batch_.shard.name() == files_.head().file) return false;
  const Locale& here = batch_.spec(slot).locale;
  if (own.family() == Family::number) return here.likely_mark() != own.spec.locale.likely_mark();
  return own.family() == Family::time && here.orders != own.spec.locale.orders &&
         std::has_single_bit(here.orders);
}

bool ShardColumns::keeps_bytes(std::size_t slot) const {
  const SourceBatch::SlotSource& source = batch_.source(slot);
  return has_output_dialect_ && source.column != SourceBatch::no_column &&
         source.clock == SourceBatch::no_column && source.member.empty() && !is_rewritten(slot);
}

bool ShardColumns::is_whole_line(const std::vector<std::size_t>& slots) const {
  for (std::size_t column = 0; column < slots.size(); ++column) {
    const SourceBatch::SlotSource& source = batch_.source(slots[column]);
    if (source.column != column || source.clock != SourceBatch::no_column ||
        !source.member.empty() || is_rewritten(slots[column]))
      return false;
  }
  return true;
}

ColumnPtr ShardColumns::values(std::size_t slot, RowFaults& faults) {
  ColumnPtr cells = files_.column(batch_, slot, faults);
  if (!is_rewritten(slot)) return cells;
  const Slot& own = files_.slots[slot];
  return with_locale(cells, own.family(), batch_.parser(slot), CellParser(own.spec.locale));
}

ColumnPtr ShardColumns::written(const std::vector<std::size_t>& slots, RowFaults& faults) {
  if (has_output_dialect_ && batch_.has_width(slots.size()) && is_whole_line(slots))
    return batch_.lines();
  std::vector<ColumnPtr> columns;
  bool are_all_kept = true;
  for (const std::size_t slot : slots) {
    if (keeps_bytes(slot)) {
      columns.push_back(batch_.read_as_written(slot));
      continue;
    }
    are_all_kept = false;
    const ColumnPtr texts =
        without_dictionary(to_text(values(slot, faults), files_.slots[slot].spec));
    TextBuilder cells(batch_.rows());
    for (const std::string_view text : texts->texts())
      cells.add_written(
          [&](Bytes& out) { append_delimited_cell(out, text, output_.dialect, output_.is_raw); });
    columns.push_back(cells.finish());
  }
  return joined_cells(columns, output_.dialect.separator, are_all_kept);
}

ColumnPtr ShardColumns::json_lines() const {
  const bool may_have_line_ends = !batch_.layout.of<JsonLayout>().has_record_per_line();
  TextBuilder lines(batch_.rows());
  for (std::size_t row = 0; row < batch_.rows(); ++row) {
    const std::string_view record = trim(batch_.line(row));
    may_have_line_ends ? lines.add_written([&](Bytes& out) { append_on_one_line(out, record); })
                       : lines.add_view(record);
  }
  return lines.finish();
}

// A row that lacks the cell lies before it.
ColumnPtr ShardColumns::beside_cell(const ScanColumn& column, RowFaults& faults) {
  const bool is_before = column.kind == ScanColumn::Kind::before_cell;
  if (!copies_lines_) {
    const auto cell = std::ranges::find(column.slots, column.cell);
    const std::vector<std::size_t> slots(is_before ? column.slots.begin() : cell + 1,
                                         is_before ? cell : column.slots.end());
    ColumnPtr empty = repeated(column_of(""), batch_.rows());
    if (slots.empty()) return empty;
    const ColumnPtr cells = written(slots, faults);
    return joined_cells(is_before ? std::vector{cells, empty} : std::vector{empty, cells},
                        output_.dialect.separator, false);
  }
  const bool is_json = batch_.kind == TableKind::json;
  const bool may_have_line_ends = is_json && !batch_.layout.of<JsonLayout>().has_record_per_line();
  const ColumnPtr cells = is_json ? batch_.read(column.cell) : batch_.read_as_written(column.cell);
  TextBuilder parts(batch_.rows());
  for (std::size_t row = 0; row < batch_.rows(); ++row) {
    const std::string_view line = is_json ? trim(batch_.line(row)) : batch_.line(row);
    const char* const end = line.data() + line.size();
    const std::string_view cell =
        cells->texts()[row].empty() ? std::string_view(end, end) : cells->texts()[row];
    const std::string_view part = is_before ? std::string_view(line.data(), cell.data())
                                            : std::string_view(cell.data() + cell.size(), end);
    may_have_line_ends ? parts.add_written([&](Bytes& out) { append_on_one_line(out, part); })
                       : parts.add_view(part);
  }
  return parts.finish();
}

ColumnPtr ShardColumns::record_ids() const {
  TextBuilder ids(batch_.rows());
  for (std::size_t row = 0; row < batch_.rows(); ++row) ids.add_copy(batch_.id_of(row));
  return ids.finish();
}

ColumnPtr ShardColumns::row_keys(const std::vector<std::size_t>& slots, RowFaults& faults) {
  std::vector<ColumnPtr> columns;
  columns.reserve(slots.size());
  for (const std::size_t slot : slots) columns.push_back(values(slot, faults));
  if (batch_.kind == TableKind::json) {
    TextBuilder keys(batch_.rows());
    for (std::size_t row = 0; row < batch_.rows(); ++row)
      keys.add_written([&](Bytes& out) { append_record_key(out, trim(batch_.line(row))); });
    columns.push_back(keys.finish());
  } else {
    const ColumnPtr rests = batch_.cells_past(files_.head().names.size());
    columns.push_back(rests ? rests : nulls(Physical::bytes, batch_.rows()));
  }
  return RowCodec(std::vector(columns.size(), RowCodec::Kind::bytes))
      .encode(columns, batch_.rows());
}

ColumnPtr ShardColumns::places(const ScanColumn& column, RowNumbers rows) {
  const std::size_t slot = column.slots[0];
  const ColumnPtr cells = batch_.read(slot);
  RowFaults faults;
  parse_column(rows.size() == cells->size() ? cells : take(cells, rows), batch_.spec(slot),
               {column.family, Strictness::strict}, faults);
  if (faults.empty()) return nulls(Physical::bytes, rows.size());
  TextBuilder texts(rows.size());
  auto fault = faults.begin();
  for (std::uint32_t row = 0; row < rows.size(); ++row)
    fault != faults.end() && fault->row == row
        ? texts.add_copy(batch_.place_of(rows[(fault++)->row]))
        : texts.add_null();
  return texts.finish();
}

ColumnPtr ShardColumns::make(const ScanColumn& column, RowFaults& faults) {
  switch (column.kind) {
    case ScanColumn::Kind::values:
      return values(column.slots[0], faults);
    case ScanColumn::Kind::line:
      if (copies_lines_) return batch_.kind == TableKind::json ? json_lines() : batch_.lines();
      [[fallthrough]];
    case ScanColumn::Kind::written:
      return written(column.slots, faults);
    case ScanColumn::Kind::file_name:
      return repeated(column_of(batch_.shard.name()), batch_.rows());
    case ScanColumn::Kind::row_key:
      return row_keys(column.slots, faults);
    case ScanColumn::Kind::record_id:
      return record_ids();
    case ScanColumn::Kind::before_cell:
    case ScanColumn::Kind::after_cell:
      return beside_cell(column, faults);
    default:
      return places(column, all_rows(batch_.rows()));
  }
}

void ShardColumns::check_declared_type(std::size_t slot, RowFaults& faults) {
  const Slot& own = files_.slots[slot];
  const ColumnPtr cells = without_dictionary(files_.column(batch_, slot, faults));
  const ColumnPtr parsed =
      parse_column(cells, own.spec, {own.family(), Strictness::strict}, faults);
  const TypeId type = own.declared.value().id;
  if (type != TypeId::integer && type != TypeId::date) return;
  for (std::uint32_t row = 0; row < parsed->size(); ++row) {
    const auto whole = parsed->decimal_at(row).at_scale(0);
    if (whole && (type == TypeId::integer || *whole % seconds_in_day == 0)) continue;
    faults.push_back(
        {row, excerpt(cells->texts()[row]) +
                  (type == TypeId::date ? " is not a date alone" : " is not an integer") +
                  "; see --type"});
  }
}

void ShardColumns::check_widths(RowNumbers rows, RowFaults& faults) {
  const std::size_t width = files_.head().names.size();
  const ColumnPtr rests = refuses_long_rows_ ? batch_.cells_past(width) : nullptr;
  std::vector<CellView> cells;
  for (const std::uint32_t row : rests ? rows : RowNumbers()) {
    if (rests->is_null(row)) continue;
    batch_.cells_of(row, cells);
    while (cells.back().second.empty()) cells.pop_back();
    faults.push_back({row, fmt::format("a long row, with {} fields instead of {}: {}", cells.size(),
                                       width, excerpt(batch_.line(row)))});
  }
}

}  // namespace rankfold::detail

// Presents a batch of columns to a mapper as one Row after another.

#include "rankfold/formats/table/row_view.h"

#include "rankfold/columns/convert.h"
#include "rankfold/columns/text/json_text.h"

namespace rankfold::detail {

Row RowView::start(const Batch& batch, const Schema& specs) {
  batch_ = &batch;
  specs_ = &specs;
  source_ = dynamic_cast<SourceBatch*>(batch.origin);
  texts_.clear();
  starts_.clear();
  row_of_cells_ = SIZE_MAX;
  for (std::size_t column = 0; column < specs.size(); ++column) {
    texts_.push_back(without_dictionary(to_text(batch.columns[column], specs[column])));
    starts_.push_back(texts_.back()->texts().data());
  }
  parsers_.resize(fields_.size());
  Row row;
  row.texts_ = std::span(starts_).first(fields_.size());
  row.view_ = this;
  return row;
}

bool RowView::lacks_a_field(std::size_t row) const {
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    const std::string_view cell = starts_[field][row];
    if (cell.empty() ||
        (fields_[field].use != Field::Use::text && !is_digit(cell.back()) && marks_missing(cell)))
      return true;
  }
  return false;
}

[[gnu::always_inline]] inline void RowView::give(const Row& row, Visit visit) {
  if (!keep_empty_ && lacks_a_field(row.row_)) return void(skipped_ += row.repeats_);
  try {
    visit(row);
  } catch (const std::exception&) {
    if (source_ == nullptr) throw;
    source_->shard.guard(source_->locate(batch_->row_in_origin(row.row_)), [] { throw; });
    source_->count_as_skipped();
  }
}

void RowView::visit(const Batch& batch, const Schema& specs, Visit visit) {
  for (Row row = start(batch, specs); row.row_ < batch.rows; ++row.row_) give(row, visit);
}

void RowView::visit_merged(const Batch& batch, const Schema& specs, Visit visit) {
  const Column& column = *batch.columns[0];
  if (!column.dictionary || column.dictionary->size() > 4 * batch.rows)
    return this->visit(batch, specs, visit);

  std::vector<std::uint32_t> repeats(column.dictionary->size() + 1);  // the last for null
  std::vector<std::uint32_t> firsts;
  const auto repeats_of = [&](std::uint32_t row) -> std::uint32_t& {
    return column.is_null(row) ? repeats.back() : repeats[column.values<std::uint32_t>()[row]];
  };
  for (std::uint32_t row = 0; row < batch.rows; ++row) {
    if (repeats_of(row)++ == 0) firsts.push_back(row);
  }
  const Batch different = batch.taken(firsts, {0});
  for (Row row = start(different, specs); row.row_ < firsts.size(); ++row.row_) {
    row.repeats_ = repeats_of(firsts[row.row_]);
    give(row, visit);
  }
}

CellType RowView::type_of(std::size_t column, std::size_t row) const {
  const ColumnSpec& spec = (*specs_)[column];
  if (spec.storage == Storage::text) return CellType::text;
  const CellType type = spec.is_written_as_text ? CellType::text : spec.type.cell_type();
  if (texts_[column]->is_null(row))
    return spec.storage == Storage::json || type <= CellType::binary ? CellType::missing : type;
  if (spec.storage == Storage::native) return type;
  Bytes cell;
  const std::string_view value = batch_->columns[column]->texts()[row];
  return value[0] == '"' ? CellType::text : append_json_cell(cell, value);
}

bool RowView::holds_number(std::size_t field, std::size_t row) const {
  const ColumnSpec& spec = (*specs_)[field];
  if (spec.storage == Storage::json) return !batch_->columns[field]->texts()[row].starts_with('"');
  return spec.storage == Storage::native && spec.type.family() == Family::number;
}

bool RowView::holds_time(std::size_t field) const {
  const ColumnSpec& spec = (*specs_)[field];
  return spec.storage == Storage::native && spec.type.family() == Family::time;
}

CellParser& RowView::parser_of(std::size_t field) {
  if (CellParser* const of_file = batch_->columns[field]->parser) return *of_file;
  std::optional<CellParser>& own = parsers_[field];
  return own ? *own : own.emplace((*specs_)[field].locale);
}

const std::vector<CellView>& RowView::cells_of(std::size_t row) {
  // Reading them again would free the texts that the mapper still holds.
  if (std::exchange(row_of_cells_, row) == row) return cells_;
  const std::size_t first = specs_->size() > fields_.size() ? fields_.size() : 0;
  if (source_ != nullptr && first == 0) {
    source_->cells_of(batch_->row_in_origin(row), cells_);
    return cells_;
  }
  cells_.clear();
  for (std::size_t column = first; column < specs_->size(); ++column)
    cells_.emplace_back(type_of(column, row), starts_[column][row]);
  return cells_;
}

Row::Cells RowView::texts_of(std::size_t row) {
  cell_texts_.clear();
  for (const CellView& cell : cells_of(row)) cell_texts_.push_back(cell.second);
  return cell_texts_;
}

std::span<const std::string> RowView::names() {
  if (source_ == nullptr || specs_->size() > fields_.size()) return {};
  if (file_of_names_ != source_->shard.name()) names_ = source_->names_of_cells();
  file_of_names_ = source_->shard.name();
  return names_;
}

std::string_view RowView::line_of(std::size_t row) const {
  return source_ == nullptr ? line_without_source : source_->line(batch_->row_in_origin(row));
}

std::string RowView::id_of(const Row& row) const {
  return source_->id_of(batch_->row_in_origin(row.row_));
}

}  // namespace rankfold::detail

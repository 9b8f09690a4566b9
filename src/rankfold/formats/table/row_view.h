#pragma once

#include "rankfold/formats/public/row.h"
#include "rankfold/formats/table/source_batch.h"

namespace rankfold::detail {

// Shows batches to a job as Rows. A batch's first columns are the fields. Where its rows no longer
// come straight from a file, any further ones are the whole row.
class RowView : Immovable {
 public:
  using Visit = FunctionRef<void(const Row&)>;

  // Unless `keep_empty`, a row with an empty or missing field only adds to `skipped`.
  RowView(const std::vector<Field>& fields, bool keep_empty, std::uint64_t& skipped)
      : fields_(fields), keep_empty_(keep_empty), skipped_(skipped) {}

  // A BadRecord from `visit` rejects the row, if it has a place in the input.
  void visit(const Batch& batch, const Schema& specs, Visit visit);
  // The only field, where one Row stands for all that have one entry of a dictionary.
  void visit_merged(const Batch& batch, const Schema& specs, Visit visit);

  Row start(const Batch& batch, const Schema& specs);  // its first row

  // For Row.
  CellType type_of(std::size_t column, std::size_t row) const;
  bool holds_number(std::size_t field, std::size_t row) const;
  bool holds_time(std::size_t field) const;
  CellParser& parser_of(std::size_t field);
  const std::vector<CellView>& cells_of(std::size_t row);
  Row::Cells texts_of(std::size_t row);
  std::span<const std::string> names();
  std::string_view line_of(std::size_t row) const;
  bool found_by_name() const { return source_ != nullptr && source_->found_by_name(); }
  std::string id_of(const Row& row) const;
  SourceBatch* source() const { return source_; }  // null once the rows have been stored

  static const RowView& of(const Row& row) { return *row.view_; }

  std::string line_without_source;

 private:
  bool lacks_a_field(std::size_t row) const;
  void give(const Row& row, Visit visit);

  const std::vector<Field>& fields_;
  bool keep_empty_;
  std::uint64_t& skipped_;

  const Batch* batch_ = nullptr;
  const Schema* specs_ = nullptr;
  SourceBatch* source_ = nullptr;
  std::vector<ColumnPtr> texts_;
  std::vector<const std::string_view*> starts_;
  std::vector<std::optional<CellParser>> parsers_;
  std::vector<CellView> cells_;
  std::size_t row_of_cells_ = SIZE_MAX;
  std::vector<std::string_view> cell_texts_;
  std::vector<std::string> names_;
  std::string file_of_names_;
};

}  // namespace rankfold::detail

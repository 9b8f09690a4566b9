// Scans a shard's row groups. Only the wanted columns are read, and groups whose minimum and
// maximum rule out the filter are skipped.

#include "rankfold/formats/parquet/parquet_batch.h"

#include <map>
#include <numeric>

#include "rankfold/columns/convert.h"
#include "rankfold/formats/parquet/column_reader.h"
#include "rankfold/formats/parquet/schema.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

using RowGroup = ParquetFile::RowGroup;

class ParquetBatch final : public SourceBatch {
 public:
  ParquetBatch(TableRequest& request, ShardReader& of_shard, const Layout& of_layout,
               ParquetFile& file, VisitSourceBatch visit)
      : SourceBatch(TableKind::parquet, request, of_shard, of_layout, visit), file_(file) {
    const ChosenColumns chosen = choose_columns(file, request);
    by_name_ = chosen.by_name;
    for (const auto& source : chosen.sources)
      sources_.push_back(
          source ? *source
                 : source_in_folders(request.fields[sources_.size()].name).value_or(SlotSource{}));
    add_whole_rows(names_in(columns_of_file()), file.top_columns(), false);

    for (std::size_t slot = 0; slot < sources_.size(); ++slot) {
      for (const std::size_t column : {sources_[slot].column, sources_[slot].clock}) {
        const bool is_read = request.uses[slot].is_read || !sources_[slot].member.empty();
        if (column != no_column && is_read && readers_.try_emplace(column).second)
          file.columns()[column].add_leaves_to(leaves_);
      }
    }
  }

  void read_groups(std::span<const RowGroup> all) {
    if (!start()) return;
    std::vector<RowGroup> wanted;
    std::ranges::copy_if(all, std::back_inserter(wanted),
                         [this](const RowGroup& group) { return is_wanted(group); });
    for (std::span groups(wanted); !groups.empty() && !shard.is_stopped();
         groups = groups.subspan(1)) {
      group_ = groups.data();
      file_.expect(groups.first(std::min<std::size_t>(groups.size(), 2)), leaves_);
      read_group();
    }
    shard.row = 0;
    finish();
  }

  Schema columns_of_file() const override {
    Schema columns;
    for (std::size_t i = 0; i < file_.top_columns(); ++i)
      columns.push_back(file_.columns()[i].spec);
    return columns;
  }

  bool found_by_name() const override { return by_name_; }
  std::optional<std::uint64_t> rows_of_file() const override { return file_.metadata().num_rows(); }

  const char* locate(std::size_t row) override {
    shard.row = group_->first_row + first_ + row + 1;
    return nullptr;
  }

  std::vector<std::string> names_of_cells() const override {
    std::vector<std::string> names = names_in(columns_of_file());
    for (const Folder& folder : folders_) {
      if (!file_.names().find_exactly(folder.key)) names.push_back(folder.key);
    }
    return names;
  }

  // The other columns are read only for a job that asks for them.
  void cells_of(std::size_t row, std::vector<CellView>& cells) override {
    cells.clear();
    whole_row_.clear();
    for (std::size_t i = 0; i < file_.top_columns(); ++i) {
      const ColumnSpec& spec = file_.columns()[i].spec;
      prepare(readers_of_cells_[i], i, first_ + row, rows_);
      const Column& cell = *whole_row_.emplace_back(
          without_dictionary(to_text(readers_of_cells_[i]->read(first_ + row, 1), spec)));
      const CellType type = spec.type.cell_type();
      cells.emplace_back(cell.is_null(0) && type <= CellType::binary ? CellType::missing : type,
                         cell.texts()[0]);
    }
    for (const auto& [key, value] : folders_) {
      if (!file_.names().find_exactly(key))
        cells.push_back(value ? CellView(CellType::text, *value) : CellView(CellType::missing, {}));
    }
  }

 private:
  bool is_wanted(const RowGroup& group) const {
    return std::ranges::all_of(request_.wants_range, [&](const auto& entry) {
      const SlotSource& source = sources_[entry.first];
      if (source.column == no_column || source.clock != no_column || !source.member.empty())
        return true;
      const ParquetColumn& column = file_.columns()[source.column];
      const ColumnPtr bounds =
          column.field->is_leaf()
              ? bounds_of(file_, group.number, column.field->column_index, column.spec)
              : nullptr;
      return !bounds || entry.second(*bounds, column.spec);
    });
  }

  std::size_t prepare(std::unique_ptr<ParquetColumnReader>& reader, std::size_t column,
                      std::uint64_t first, std::size_t most) {
    try {
      if (!reader)
        reader = ParquetColumnReader::open(file_, group_->number, file_.columns()[column],
                                           request_.merges_repeats);
      return reader->prepare(first, most);
    } catch (const std::exception& failure) {
      file_.explain(failure, group_, leaves_);
    }
  }

  void read_group() {
    const std::size_t step =
        request_.merges_repeats
            ? 1 << 15
            : std::clamp<std::size_t>((1 << 17) / (leaves_.size() + 1), 16, 2048);
    for (first_ = 0; first_ < group_->rows && !shard.is_stopped();) {
      // A batch ends early where a page does. Keeping to a grid brings the columns into step again.
      std::size_t rows = std::min(step - first_ % step, group_->rows - first_);
      for (auto& [column, reader] : readers_) rows = prepare(reader, column, first_, rows);
      rows_ = rows;
      bytes_ = rows;
      hand_over();
      shard.owner().advanced(bytes_);
      first_ += rows;
    }
    for (auto& [column, reader] : readers_) reader.reset();
    readers_of_cells_.clear();
  }

  ColumnPtr read_column(std::size_t column) override {
    ColumnPtr values = readers_.at(column)->read(first_, rows_);
    if (values->physical != Physical::bytes || values->dictionary) {
      bytes_ += rows_ * sizeof(std::uint32_t);
      if (!values->dictionary ||
          std::exchange(checked_dictionaries_[column], values->dictionary) == values->dictionary)
        return values;
    }
    const Column& texts = values->dictionary ? *values->dictionary : *values;
    for (std::size_t row = 0; texts.physical == Physical::bytes && row < texts.size(); ++row) {
      bytes_ += texts.texts()[row].size();
      if (texts.texts()[row].size() <= shard.record_limit()) continue;
      throw Error(place_of(values->dictionary ? 0 : row) +
                  ": a record is longer than the limit of " + show_size(shard.record_limit()) +
                  ", a sixteenth of --memory and at most 1 GiB");
    }
    return values;
  }

  const ColumnSpec& spec_of_column(std::size_t column) const override {
    return file_.columns()[column].spec;
  }

  ParquetFile& file_;
  bool by_name_ = false;
  std::vector<int> leaves_;
  const RowGroup* group_ = nullptr;
  std::uint64_t first_ = 0;  // the batch's first row in its group
  std::size_t bytes_ = 0;
  std::map<std::size_t, std::unique_ptr<ParquetColumnReader>> readers_;
  std::map<std::size_t, ColumnPtr> checked_dictionaries_;
  std::map<std::size_t, std::unique_ptr<ParquetColumnReader>> readers_of_cells_;
  std::vector<ColumnPtr> whole_row_;
};

}  // namespace

void read_parquet_batches(ShardReader& shard, TableRequest& request, const Layout& layout,
                          std::shared_ptr<ParquetFile>& last_file, VisitSourceBatch visit) {
  const InputFile& listed = shard.file()->listed();
  shard.file()->file().expect({0, 0, 0});
  if (!last_file || last_file->listed().path != listed.path) {
    last_file.reset();
    last_file =
        std::make_shared<ParquetFile>(listed, shares::record.whole_for(shard.record_limit()));
  }
  const std::vector<RowGroup>& groups = last_file->groups();
  const auto from = [&](std::uint64_t offset) {
    return std::ranges::lower_bound(groups, offset, {}, &RowGroup::middle);
  };
  // A writer may leave out the columns of a part without rows.
  if (!groups.empty() || last_file->top_columns() > 0)
    ParquetBatch(request, shard, layout, *last_file, visit)
        .read_groups({from(shard.begin()), from(shard.end())});
  last_file->expect({}, {});
}

}  // namespace rankfold::detail

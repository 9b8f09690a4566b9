#include "rankfold/formats/parquet/row_reader.h"

#include <numeric>

#include "rankfold/formats/parquet/column.h"
#include "rankfold/formats/parquet/repeats.h"
#include "rankfold/formats/table/row_feed.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

using Group = ParquetFile::Group;

// Some columns, read side by side.
class ColumnSet {
 public:
  ColumnSet(ParquetFile& file, std::vector<ColumnSource> sources)
      : file_(file), sources_(std::move(sources)) {
    for (const ColumnSource& source : sources_) {
      types.push_back(source.type);
      names.push_back(source.name);
      source.add_leaves_to(leaves);
    }
    batches.resize(sources_.size());
  }

  const std::vector<ColumnSource>& sources() const { return sources_; }
  void close() { columns_.clear(); }

  // Points the batches at a row, and returns how many rows they all have.
  std::uint64_t move_to(const Group& group, std::uint64_t row) {
    std::uint64_t count = std::min<std::uint64_t>(group.rows - row, 1U << 16U);
    try {
      for (std::size_t i = 0; i < sources_.size(); ++i) {
        if (i == columns_.size())
          columns_.push_back(ParquetColumn::open(file_, group, sources_[i]));
        const auto cells = columns_[i]->from(row);
        batches[i] = cells.data();
        count = std::min<std::uint64_t>(count, cells.size());
      }
    } catch (const std::exception& failure) {
      file_.explain(failure, &group, leaves);
    }
    return count;
  }

  std::vector<CellType> types;
  std::vector<std::string> names;
  std::vector<int> leaves;
  std::vector<const std::string_view*> batches;

 private:
  ParquetFile& file_;
  std::vector<ColumnSource> sources_;
  std::vector<std::unique_ptr<ParquetColumn>> columns_;
};

class RowReader final : public WholeRow {
 public:
  RowReader(Piece& piece, ParquetFile& file, TableRequest& request, Layout layout,
            VisitFields visit)
      : RowReader(piece, file, choose_columns(file, request), std::move(layout)) {
    feed_.emplace(request, layout_, piece, visit).set_typed(chosen_.types, this);
    request.on_piece({PieceOfTable::Kind::parquet, piece, layout_});
  }

  void read(std::span<const Group> groups, bool merges_repeats) {
    const auto give_repeated = [this](std::string_view cell, std::uint64_t count) {
      if (count > 0) feed_->give_repeated({&cell, 1}, count);
      if (cell.empty()) piece_.owner().advanced(16 * kib);  // as at the end of each batch
    };
    std::optional<RepeatCounter> repeats;
    if (merges_repeats) repeats.emplace(file_, chosen_.sources()[0], give_repeated);
    for (; !groups.empty(); groups = groups.subspan(1)) {
      group_ = groups.data();
      file_.expect(groups.first(std::min<std::size_t>(groups.size(), 2)), chosen_.leaves);
      const bool is_merged = repeats && RepeatCounter::suits(file_, *group_, chosen_.sources()[0]);
      if (is_merged) repeats->count(*group_);
      for (std::uint64_t row = 0; !is_merged && row < group_->rows;) {
        const std::uint64_t count = chosen_.move_to(*group_, row);
        give(group_->first_row + row, count);
        row += count;
      }
      chosen_.close();
      all_.close();
    }
    if (repeats) repeats->flush();
    piece_.row = 0;
    feed_->finish();
  }

  std::span<const std::string_view> cells() override {
    all_.move_to(*group_, piece_.row - 1 - group_->first_row);
    all_cells_.clear();
    for (const std::string_view* batch : all_.batches) all_cells_.push_back(*batch);
    return all_cells_;
  }
  std::span<const CellType> types() override { return all_.types; }

 private:
  RowReader(Piece& piece, ParquetFile& file, ChosenColumns chosen, Layout layout)
      : piece_(piece),
        file_(file),
        chosen_(file, std::move(chosen.sources)),
        all_(file, all_columns(file)),
        layout_(std::move(layout)),
        cells_(chosen_.types.size()) {
    layout_.names = all_.names;
    layout_.by_name = chosen.by_name;
    layout_.columns.resize(cells_.size());
    std::iota(layout_.columns.begin(), layout_.columns.end(), 0);
  }

  void give(std::uint64_t first, std::uint64_t count) {
    const std::size_t width = cells_.size();
    std::size_t bytes = 0;
    for (std::uint64_t i = 0; i < count; ++i) {
      const std::string_view* cells = width == 1 ? chosen_.batches[0] + i : cells_.data();
      for (std::size_t column = 0; width > 1 && column < width; ++column)
        cells_[column] = chosen_.batches[column][i];
      std::size_t size = 0;
      for (std::size_t column = 0; column < width; ++column) size += cells[column].size();
      piece_.row = first + i + 1;
      if (size > piece_.record_limit()) [[unlikely]]
        refuse_row();
      piece_.guard(nullptr, [&] { feed_->give({cells, width}, {}); });
      bytes += size + 1;
      if (bytes >= 32 * kib) [[unlikely]]
        piece_.owner().advanced(std::exchange(bytes, 0));
    }
    piece_.owner().advanced(bytes);
  }

  [[noreturn]] void refuse_row() const {
    throw Error(piece_.place_of(nullptr) + ": a record is longer than the limit of " +
                show_size(piece_.record_limit()) + ", a sixteenth of --memory and at most 1 GiB");
  }

  Piece& piece_;
  ParquetFile& file_;
  ColumnSet chosen_;
  ColumnSet all_;
  Layout layout_;
  std::optional<RowFeed> feed_;
  const Group* group_ = nullptr;
  std::vector<std::string_view> cells_;
  std::vector<std::string_view> all_cells_;
};

}  // namespace

void read_parquet_rows(Piece& piece, TableRequest& request, const Layout& layout,
                       std::shared_ptr<ParquetFile>& last_file, VisitFields visit) {
  const InputFile& listed = piece.file()->listed();
  piece.file()->file().expect({0, 0, 0});
  if (!last_file || last_file->listed().path != listed.path) {
    last_file.reset();
    last_file =
        std::make_shared<ParquetFile>(listed, shares::record.whole_for(piece.record_limit()));
  }
  const std::vector<Group>& groups = last_file->groups();
  const auto from = [&](std::uint64_t offset) {
    return std::ranges::lower_bound(groups, offset, {}, &Group::middle);
  };
  // A writer may leave out the columns of a part without rows.
  if (!groups.empty() || !last_file->fields().empty())
    RowReader(piece, *last_file, request, layout, visit)
        .read({from(piece.begin()), from(piece.end())}, request.merges_repeats);
  last_file->expect({}, {});
}

}  // namespace rankfold::detail

#pragma once

#include <deque>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/columns/batch.h"
#include "rankfold/formats/shard_reader.h"
#include "rankfold/formats/table/folders.h"
#include "rankfold/formats/table/table_request.h"

namespace rankfold::detail {

using VisitSourceBatch = FunctionRef<void(SourceBatch&)>;

// The rows that a format has just read, one batch after another through a shard. A slot becomes a
// column only when it is asked for. Each format derives from it, and supplies its own columns.
class SourceBatch : public RowOrigin, Immovable {
 public:
  static constexpr std::size_t no_column = Layout::no_column;

  // What a slot is made of.
  struct SlotSource {
    std::size_t column = no_column;  // without one, it is `constant` in every row
    std::size_t clock = no_column;   // joined to the date in `column`
    std::string member = {};         // a path into the JSON in `column`
    std::optional<std::string> constant = std::nullopt;
  };

  const TableKind kind;
  ShardReader& shard;
  const Layout& layout;

  std::size_t rows() const { return rows_; }
  ColumnPtr read(std::size_t slot);
  const ColumnSpec& spec(std::size_t slot) const { return specs_[slot]; }  // in this file
  const SlotSource& source(std::size_t slot) const { return sources_[slot]; }
  CellParser& parser(std::size_t slot);
  const TableFindings& findings() const { return request_.found; }

  // The file's own columns; for JSON, none.
  virtual Schema columns_of_file() const = 0;
  virtual bool found_by_name() const { return layout.by_name; }
  virtual std::optional<std::uint64_t> rows_of_file() const { return std::nullopt; }  // if it says

  // A row as it was read, and its cells; for JSON and logs that is the line.
  virtual std::string_view line(std::size_t /*row*/) const { return {}; }
  virtual ColumnPtr lines() const;
  virtual void cells_of(std::size_t row, std::vector<CellView>& cells);
  virtual std::vector<std::string> names_of_cells() const { return layout.names; }

  // For delimited text: a slot's cells with their quotes and padding,
  virtual ColumnPtr read_as_written(std::size_t slot) { return read(slot); }
  // whether each row has so many cells, and those past so many, or null if none has any.
  virtual bool has_width(std::size_t /*cells*/) const { return true; }
  virtual ColumnPtr cells_past(std::size_t /*width*/) const { return nullptr; }

  // For JSON: members that the whole rows lack, as they first came since the last call.
  virtual std::vector<std::string> take_new_names() { return {}; }
  virtual bool has_arrays() const { return false; }

  // Where a row starts, for the shard's messages.
  virtual const char* locate(std::size_t row) { return line(row).data(); }
  std::string place_of(std::size_t row) final { return shard.place_of(locate(row)); }
  // As documents are named.
  virtual std::string id_of(std::size_t row) { return shard.line_name(locate(row)); }
  void reject(RowFault fault) final { faults_.push_back(std::move(fault)); }
  void stop_after(std::uint32_t row) final;
  std::size_t rows_wanted() const { return rows_wanted_.value_or(rows_); }
  void count_as_skipped() { ++skipped_; }  // a row that was rejected through the shard

  // For the format, around its reading. If start() returns false, nothing is wanted of the shard.
  bool start();
  void finish();

 protected:
  SourceBatch(TableKind of_kind, TableRequest& request, ShardReader& of_shard,
              const Layout& of_layout, VisitSourceBatch visit);
  ~SourceBatch() override { shard.before_release = nullptr; }

  virtual ColumnPtr read_column(std::size_t column) = 0;
  virtual const ColumnSpec& spec_of_column(std::size_t /*column*/) const { return usual_spec_; }
  virtual void before_visit();
  virtual void forget_rows() {}

  // Passes the buffered rows to the visitor, and then reports or skips those that it rejected.
  void hand_over();

  // The sources of a layout's fields, and of the whole rows among columns that have these names.
  void add_fields_of_layout();
  void add_whole_rows(const std::vector<std::string>& names, std::size_t width, bool may_be_ragged);
  // For a field that is no column of the file.
  std::optional<SlotSource> source_in_folders(const std::string& name) const;
  [[noreturn]] void refuse_file(const std::string& difference) const;

  TableRequest& request_;
  std::vector<Folder> folders_;
  std::vector<SlotSource> sources_;
  ColumnSpec usual_spec_{.storage = kind == TableKind::json ? Storage::json : Storage::text};
  std::size_t rows_ = 0;

 private:
  ColumnPtr own_column(std::size_t column);
  ColumnPtr compose(std::size_t slot);

  VisitSourceBatch visit_;
  Schema specs_;
  std::vector<std::optional<CellParser>> parsers_;
  std::vector<ColumnPtr> own_columns_;  // those that have been read of these rows
  std::vector<ColumnPtr> composed_;
  RowFaults faults_;
  std::optional<std::size_t> rows_wanted_;
  std::size_t skipped_ = 0;
  bool is_handing_over_ = false;
};

// A batch of rows whose cells were split one row at a time.
class CellBatch : public SourceBatch {
 public:
  using Cells = std::span<const std::string_view>;

  void add(Cells cells, std::string_view line);

  std::string_view line(std::size_t row) const override { return lines_[row]; }
  bool has_width(std::size_t cells) const override;
  ColumnPtr cells_past(std::size_t width) const override;

 protected:
  using SourceBatch::SourceBatch;

  Cells cells_in(std::size_t row) const {
    return {cells_.data() + starts_[row], cells_.data() + starts_[row + 1]};
  }
  ColumnPtr read_column(std::size_t column) override;
  void forget_rows() override;

 private:
  std::vector<std::string_view> cells_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::string_view> lines_;
  std::deque<std::string> copies_;  // of cells that do not lie in their lines
};

}  // namespace rankfold::detail

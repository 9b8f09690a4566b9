#pragma once

#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include <span>

#include "rankfold/columns/name_index.h"
#include "rankfold/columns/type.h"
#include "rankfold/formats/parquet/arrow_support.h"
#include "rankfold/store/store.h"

namespace rankfold::detail {

class StoredBytes;

// A part of a file's schema that can be read as a column.
struct ParquetColumn {
  const parquet::arrow::SchemaField* field;
  ColumnSpec spec;

  void add_leaves_to(std::vector<int>& leaves) const;
};

// An open file, with its footer read.
class ParquetFile : Immovable {
 public:
  ParquetFile(InputFile listed, std::size_t budget);
  ~ParquetFile();

  const InputFile& listed() const { return listed_; }
  // Its own, and then the members of its records at any depth, by dotted names.
  const std::vector<ParquetColumn>& columns() const { return columns_; }
  std::size_t top_columns() const { return manifest_.schema_fields.size(); }
  const NameIndex& names() const { return names_; }  // of columns()
  const parquet::FileMetaData& metadata() const { return *metadata_; }
  parquet::ParquetFileReader& reader() const { return *reader_; }
  std::size_t record_limit() const { return record_limit_; }

  struct RowGroup {
    int number;
    std::uint64_t first_row;  // from 0
    std::uint64_t rows;
    std::uint64_t middle;  // an offset in the file
  };
  const std::vector<RowGroup>& groups() const { return groups_; }  // those with rows, in order

  // Starts fetching these columns of these groups from a store that is far away, and no others.
  void expect(std::span<const RowGroup> groups, const std::vector<int>& leaves);

  // Throws the Error for a failure of the library, in a group if given.
  [[noreturn]] void explain(const std::exception& failure, const RowGroup* group = nullptr,
                            const std::vector<int>& leaves = {}) const;

 private:
  void check_ends() const;
  void find_groups();
  void find_columns();

  InputFile listed_;
  std::size_t record_limit_;
  LimitedPool pool_;
  std::shared_ptr<StoredBytes> bytes_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::unique_ptr<parquet::ParquetFileReader> reader_;
  parquet::arrow::SchemaManifest manifest_;
  std::vector<ParquetColumn> columns_;
  NameIndex names_{{}};
  std::vector<RowGroup> groups_;
};

}  // namespace rankfold::detail

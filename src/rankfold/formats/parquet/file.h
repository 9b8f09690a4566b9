#pragma once

#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include <span>

#include "rankfold/formats/parquet/arrow_support.h"
#include "rankfold/store/store.h"

namespace rankfold::detail {

class StoredBytes;

// An open file, with its footer read.
class ParquetFile : Immovable {
 public:
  ParquetFile(InputFile listed, std::size_t budget);
  ~ParquetFile();

  const InputFile& listed() const { return listed_; }
  const std::vector<parquet::arrow::SchemaField>& fields() const {
    return reader_->manifest().schema_fields;
  }
  const parquet::FileMetaData& metadata() const { return *metadata_; }
  parquet::arrow::FileReader& reader() const { return *reader_; }
  LimitedPool& pool() { return pool_; }

  struct Group {
    int number;
    std::uint64_t first_row;  // from 0
    std::uint64_t rows;
    std::uint64_t middle;  // an offset in the file
  };
  const std::vector<Group>& groups() const { return groups_; }  // those with rows, in order

  // Starts fetching these columns of these groups from a store that is far away, and no others.
  void expect(std::span<const Group> groups, const std::vector<int>& leaves);

  // Throws the Error for a failure of the library, in a group if given.
  [[noreturn]] void explain(const std::exception& failure, const Group* group = nullptr,
                            const std::vector<int>& leaves = {}) const;
  bool has_run_out_of_memory() const { return pool_.refused > 0; }

 private:
  void check_ends() const;
  void find_groups();

  InputFile listed_;
  LimitedPool pool_;
  std::shared_ptr<StoredBytes> bytes_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::vector<Group> groups_;
};

}  // namespace rankfold::detail

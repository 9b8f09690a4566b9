#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rankfold/formats/parquet/file.h"
#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {

// Where a field's cells come from: a part of the file's schema, or a folder named key=value.
struct ColumnSource {
  std::string name;
  CellType type = CellType::text;
  const parquet::arrow::SchemaField* field = nullptr;
  std::size_t depth = 0;  // of the records that it lies in
  std::optional<std::string> constant = std::nullopt;
  bool joins_strings = false;
  std::vector<ColumnSource> date_and_clock = {};

  void add_leaves_to(std::vector<int>& leaves) const;
};

// The file's own columns, and then its folders'.
std::vector<ColumnSource> all_columns(const ParquetFile& file);

struct ChosenColumns {
  std::vector<ColumnSource> sources;  // one for each field
  bool by_name = false;
};
// Throws an Error that lists the fields there are.
ChosenColumns choose_columns(const ParquetFile& file, const TableRequest& request);

}  // namespace rankfold::detail

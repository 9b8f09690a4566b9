#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rankfold/compress/public/codec_kind.h"

namespace rankfold {

// `batches` is what the Python package reads. It may change in any release.
enum class RowFormat { tsv, csv, jsonl, parquet, batches };

struct OutputOptions {
  std::string path;           // empty or "-" for standard output; a final slash means a directory
  Codec codec = Codec::none;  // a file's extension also chooses one
  bool overwrite = false;
  bool create_parents = false;
  // Besides parts, the files that this job's directory may hold. Others protect it from replacing.
  std::vector<std::string> members = {};
  std::optional<RowFormat> format = std::nullopt;  // else by the name, or the job's usual one
  bool raw = false;                       // CSV has no mark before what looks like a formula
  std::vector<std::string> columns = {};  // unless a write names them
  bool marks_success = true;              // a directory gets an empty file _SUCCESS

  // For a Table that is written to a directory.
  std::vector<std::string> partition_by = {};  // fields that become key=value folders
  std::uint64_t part_bytes = 0;                // before compression; 0 leaves it to the ranks
};

}  // namespace rankfold

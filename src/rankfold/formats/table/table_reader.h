#pragma once

// The wanted fields of each row, from delimited text, JSON Lines or an access log.

#include <set>

#include "rankfold/formats/format.h"
#include "rankfold/formats/public/row.h"

namespace rankfold::detail {

using VisitFields = FunctionRef<void(const Row&)>;

struct TableFindings {
  std::uint64_t empty_rows = 0;
  std::uint64_t empty_cells = 0;
  std::uint64_t json_records = 0;
  std::vector<std::uint64_t> records_with;  // for each field
  std::set<std::string> json_names;         // from the first records
  std::set<std::string> notes;
};

// What the formats of one reader share.
struct TableRequest {
  TableFormat format;
  std::vector<Field> fields;
  bool keep_empty = false;     // else a row with an empty field is counted and skipped
  bool numbers_lines = false;  // the line of every row will be asked for
  TableFindings found = {};
};

std::unique_ptr<Format<VisitFields>> json_lines_format(TableRequest& request);
std::unique_ptr<Format<VisitFields>> access_log_format(TableRequest& request);
std::unique_ptr<Format<VisitFields>> delimited_format(TableRequest& request);

class TableReader final : public FormatList<VisitFields> {
 public:
  explicit TableReader(TableRequest given);

  TableRequest request;
};

}  // namespace rankfold::detail

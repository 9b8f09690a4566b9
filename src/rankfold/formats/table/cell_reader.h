#pragma once

#include "rankfold/formats/table/parse_time.h"
#include "rankfold/formats/table/table_layout.h"

namespace rankfold::detail {

// Turns a file's cells into numbers and times. Where a spelling can be read in two ways, the
// file's first cell that can be read in only one decides, so all its pieces decide alike.
class CellReader {
 public:
  // Calls back with the cells of one use in the whole file, until told to stop by `true`. False if
  // the file cannot be read again.
  using Scan = std::function<bool(Field::Use, FunctionRef<bool(std::string_view)>)>;

  CellReader(const TableFormat& format, Scan scan)
      : format_(format), scan_(std::move(scan)), decimal_(format.decimal) {}

  // What the head of a delimited file shows.
  void learn(const std::vector<HeadRow>& rows, const TableLayout& layout,
             const std::vector<Field>& fields);

  // A doubt is no BadRecord: skipping such rows would drop good data.
  Number number(std::string_view cell);
  Time time(std::string_view cell);

 private:
  template <class Reading>
  Reading settle(Reading& known, Field::Use use, Reading (*evidence_in)(std::string_view),
                 std::string_view cell);

  const TableFormat& format_;
  Scan scan_;
  DecimalMark decimal_;
  DateOrder date_order_ = DateOrder::any;
  DecimalMark other_columns_ = DecimalMark::any;  // their decimal mark
  bool point_is_usual_ = true;
};

}  // namespace rankfold::detail

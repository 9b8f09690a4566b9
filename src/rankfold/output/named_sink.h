#pragma once

#include "rankfold/output/delimited_sink.h"
#include "rankfold/output/json_sink.h"
#include "rankfold/output/output.h"

namespace rankfold::detail {

// CSV or JSON Lines, whose rows have a cell for each name. A container is one cell, a JSON array,
// unless there are more names than cells.
class NamedSink final : public Sink {
 public:
  static constexpr bool names_columns = true;

  NamedSink(Bytes& out, const Output& output, RowFormat format,
            const std::vector<std::string>& names, bool spreads_lists);

  void text(std::string_view cell) override;
  void number(std::int64_t cell) override { write_number(cell); }
  void number(std::uint64_t cell) override { write_number(cell); }
  void number(double cell) override { write_number(cell); }
  void number(float cell) override { write_number(cell); }
  void numeral(std::string_view cell) override;
  void missing() override;
  void typed(CellType type, std::string_view cell) override;
  void open_list() override;
  void close_list() override;
  void end_row() override;

 private:
  JsonSink* start_cell();  // null for a cell of CSV
  void write_number(auto cell) {
    JsonSink* const json = start_cell();
    json != nullptr ? json->number(cell) : append_number(out_, cell);
  }

  Bytes& out_;
  const Output& output_;
  bool is_json_;
  bool spreads_lists_;
  std::vector<std::string> before_cells_;
  std::size_t cells_ = 0;
  std::size_t row_start_ = 0;
  Bytes list_;
  JsonSink json_{out_, output_.name()};
  JsonSink json_of_list_{list_, output_.name()};
};

void check_row_width(const Output& output, std::size_t cells, std::size_t names);

// How one write to an output goes.
struct RowPlan {
  RowFormat format;
  std::vector<std::string> names;
  std::string header;  // the bytes before the first row
  bool spreads_lists;
};

// For pairs of so many cells. `tsv_header` is a job's own, and gives the names if `columns` has
// none.
RowPlan plan_rows(Output& output, Columns columns, std::string_view tsv_header,
                  std::size_t key_cells, std::size_t value_cells);

}  // namespace rankfold::detail

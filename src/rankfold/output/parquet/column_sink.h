#pragma once

#include "rankfold/base/public/strings.h"
#include "rankfold/output/named_sink.h"

namespace rankfold::detail {

// Takes each cell with its column's number. A container is one cell of JSON, unless it is spread.
class ColumnSink : public Sink {
 public:
  static constexpr bool names_columns = true;

  ColumnSink(const Output& output, const RowPlan& plan) : output_(output), plan_(plan) {}

  void text(std::string_view cell) final { typed(CellType::text, cell); }
  void number(std::int64_t cell) final { give_number(cell); }
  void number(std::uint64_t cell) final {
    cell <= INT64_MAX ? give_number(static_cast<std::int64_t>(cell))
                      : numeral(std::to_string(cell));
  }
  void number(double cell) final { give_number(cell); }
  void number(float cell) final { give_number(cell); }
  void numeral(std::string_view cell) final {
    typed(cell.find_first_not_of("-0123456789") == npos ? CellType::integer : CellType::real, cell);
  }
  void missing() final { typed(CellType::missing, ""); }
  void typed(CellType type, std::string_view cell) final {
    if (json_.is_in_list()) return json_.typed(type, cell);
    if (cells_++ < plan_.names.size()) take(cells_ - 1, type, cell);
  }
  void open_list() final {
    if (!plan_.spreads_lists) json_.open_list();
  }
  void close_list() final {
    if (plan_.spreads_lists) return;
    json_.close_list();
    if (json_.is_in_list()) return;
    typed(CellType::json, list_.view());
    list_.clear();
  }
  void end_row() final { take_row_end(std::exchange(cells_, 0)); }

 protected:
  virtual void take(std::size_t column, CellType type, std::string_view cell) = 0;
  virtual void take(std::size_t column, std::int64_t cell) = 0;
  virtual void take(std::size_t column, double cell) = 0;
  virtual void take(std::size_t column, float cell) = 0;
  virtual void take_row_end(std::size_t cells) = 0;

  const Output& output_;
  const RowPlan& plan_;

 private:
  void give_number(auto cell) {
    if (json_.is_in_list()) return json_.number(cell);
    if (cells_++ < plan_.names.size()) take(cells_ - 1, cell);
  }

  std::size_t cells_ = 0;
  Bytes list_;
  JsonSink json_{list_, output_.name()};
};

}  // namespace rankfold::detail

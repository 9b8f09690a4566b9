// Collects a dataset's cells into batches, so that datasets and tables share their writers.

#include "rankfold/output/write_cells.h"

#include <fmt/format.h>

#include <cmath>

#include "rankfold/columns/text/value_text.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/formats/csv/csv_writer.h"
#include "rankfold/formats/json/json_writer.h"
#include "rankfold/output/batch_writer.h"

namespace rankfold::detail {
namespace {

void add_default_names(std::vector<std::string>& names, const char* stem, std::size_t count) {
  for (std::size_t i = 1; i <= count; ++i)
    names.push_back(count == 1 ? stem : fmt::format("{}{}", stem, i));
}

bool is_bare_in_json(CellType type) { return type >= CellType::integer && type <= CellType::json; }

void append_cell_as_json(Bytes& out, CellType type, std::string_view cell,
                         const std::string& output) {
  if (type == CellType::missing) return out.append("null");
  if (!is_bare_in_json(type)) return append_checked_string(out, cell, output);
  if (type == CellType::json) check_is_utf8(cell, "JSON", output);
  const bool is_real = type == CellType::real || type == CellType::single;
  out.append(is_real && !is_digit(cell.back())
                 ? json_for_non_finite(parse_exactly<double>(cell).value_or(NAN))
                 : cell);
}

// Gives each cell its column's number, and folds a container into one cell.
class ColumnSink : public NamedSink {
 public:
  explicit ColumnSink(const RowPlan& plan) : plan_(plan) {}

  void text(std::string_view cell) final { typed(CellType::text, cell); }
  void number(std::int64_t cell) final { give_number(CellType::integer, cell); }
  void number(std::uint64_t cell) final { give_number(CellType::integer, cell); }
  void number(double cell) final { give_number(CellType::real, cell); }
  void number(float cell) final { give_number(CellType::single, cell); }
  void numeral(std::string_view cell) final {
    typed(cell.find_first_not_of("-0123456789") == npos ? CellType::integer : CellType::real, cell);
  }
  void missing() final { typed(CellType::missing, ""); }

  void typed(CellType type, std::string_view cell) final {
    if (depth_ == 0) {
      if (cells_++ < plan_.names.size()) take(cells_ - 1, type, cell, is_missing(type, cell));
      return;
    }
    start_item();
    append_cell_as_json(list_, is_missing(type, cell) ? CellType::missing : type, cell,
                        plan_.syntax.output);
  }

  void open_list() final {
    if (plan_.spreads_lists) return;
    start_item();
    list_.push_back('[');
    ++depth_;
  }

  void close_list() final {
    if (plan_.spreads_lists) return;
    list_.push_back(']');
    if (--depth_ > 0) return;
    typed(CellType::json, list_.view());
    list_.clear();
  }

  void end_row() final { take_row_end(std::exchange(cells_, 0)); }

 protected:
  virtual void take(std::size_t column, CellType type, std::string_view cell, bool is_null) = 0;
  virtual void take_row_end(std::size_t cells) = 0;

  const RowPlan& plan_;

 private:
  void start_item() {
    if (depth_ > 0 && !list_.view().ends_with('[')) list_.push_back(',');
  }

  void give_number(CellType type, auto cell) {
    printed_.clear();
    append_number(printed_, cell);
    typed(type, printed_.view());
  }

  std::size_t cells_ = 0;
  std::size_t depth_ = 0;
  Bytes list_;
  Bytes printed_;
};

// The narrowest type that holds each cell of a column.
struct TypeOfCells {
  Type of_values{TypeId::null};
  Type of_nulls{TypeId::null};
  bool has_negative = false;
  bool exceeds_int64 = false;
  bool exceeds_uint64 = false;
  bool exceeds_double = false;

  void add(const TypeOfCells& other) {
    of_values = common_type(of_values, other.of_values);
    of_nulls = common_type(of_nulls, other.of_nulls);
    has_negative |= other.has_negative;
    exceeds_int64 |= other.exceeds_int64;
    exceeds_uint64 |= other.exceeds_uint64;
    exceeds_double |= other.exceeds_double;
  }

  void add(CellType kind, std::string_view cell, bool is_null) {
    using enum TypeId;
    constexpr std::array ids{text,    null, bytes, integer, decimal,   real,     real,
                             boolean, json, date,  time,    timestamp, timestamp};
    Type type{ids.at(static_cast<std::size_t>(kind)), 0, 0, kind == CellType::instant};
    std::string_view fraction = cell.substr(0, cell.size() - (type.is_utc && !is_null ? 1 : 0));
    const std::size_t whole_digits =
        type.id == text ? 0 : take_until(fraction, ".").size() - (cell.starts_with('-') ? 1 : 0);
    if (type.id == integer) type = Type::integer();
    if (type.id == real) type.precision = kind == CellType::real ? 64 : 32;
    if (type.id == decimal)
      type = Type::decimal(static_cast<int>(whole_digits), static_cast<int>(fraction.size()));
    if (type.id == time || type.id == timestamp) type.scale = fraction.size() > 6 ? 9 : 6;
    if (kind == CellType::integer || kind == CellType::decimal) {
      has_negative |= cell.starts_with('-');
      exceeds_double |= whole_digits + fraction.size() > 15;
    }
    if (kind == CellType::integer && whole_digits > 18 && !parse_exactly<std::int64_t>(cell)) {
      exceeds_int64 = true;
      exceeds_uint64 |= !parse_exactly<std::uint64_t>(cell);
    }
    Type& all = is_null ? of_nulls : of_values;
    if (all != type) all = common_type(all, type);
  }

  Type type() const {
    Type all = of_values.id == TypeId::null ? of_nulls : of_values;
    if (all.id == TypeId::integer && exceeds_int64)
      return has_negative || exceeds_uint64 ? Type::decimal(most_decimal_digits, 0)
                                            : Type{TypeId::integer, 20};
    return all.id == TypeId::real && exceeds_double ? Type{} : all;
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& of_values& of_nulls& has_negative& exceeds_int64& exceeds_uint64& exceeds_double;
  }
};

class TypeFinder final : public ColumnSink {
 public:
  explicit TypeFinder(const RowPlan& plan) : ColumnSink(plan), columns(plan.names.size()) {}

  std::vector<TypeOfCells> columns;
  bool has_rows = false;

 private:
  void take(std::size_t column, CellType type, std::string_view cell, bool is_null) override {
    columns[column].add(type, cell, is_null);
  }
  void take_row_end(std::size_t /*cells*/) override { has_rows = true; }
};

Schema schema_of_cells(Comm& comm, const RowPlan& plan, ScanCells scan,
                       FunctionRef<void(NamedSink&)> give_example) {
  Schema schema;
  for (const std::string& name : plan.names)
    schema.push_back({.name = name, .storage = Storage::formatted});
  if (!plan.syntax.is_typed()) return schema;

  TypeFinder finder(plan);
  Observer no_observer;
  scan(no_observer, finder);
  if (!comm.any(finder.has_rows)) give_example(finder);
  const auto columns =
      fold_at_root(comm, finder.columns, [](std::vector<std::vector<TypeOfCells>>& all) {
        for (std::size_t rank = 1; rank < all.size(); ++rank) {
          for (std::size_t i = 0; i < all[0].size(); ++i) all[0][i].add(all[rank][i]);
        }
        return all[0];
      });
  for (std::size_t i = 0; i < schema.size(); ++i)
    schema[i] = {.name = plan.names[i],
                 .type = columns[i].type(),
                 .storage = Storage::text,
                 .locale = {point_only}};
  return schema;
}

class BatchSink final : public ColumnSink, public Observer {
 public:
  BatchSink(const RowPlan& plan, BatchWriter& writer)
      : ColumnSink(plan),
        writer_(writer),
        most_rows_(std::max<std::size_t>(1, 8192 / (plan.names.size() + 1))) {}

  void start_segment(std::uint32_t number) override {
    flush();
    writer_.start_segment(number);
  }

  void flush() {
    const std::size_t width = plan_.names.size();
    std::vector<ColumnPtr> columns;
    for (std::size_t column = 0; column < width && rows_ > 0; ++column) {
      TextBuilder texts(rows_);
      for (std::size_t at = column; at < cells_.size(); at += width) {
        const auto [start, end] = cells_[at];
        start == null_cell ? texts.add_null()
                           : texts.add_view(bytes_.view().substr(start, end - start));
      }
      columns.push_back(texts.finish());
    }
    if (rows_ > 0) writer_.add(columns, std::exchange(rows_, 0));
    cells_.clear();
    bytes_.clear();
  }

 private:
  static constexpr std::size_t null_cell = SIZE_MAX;

  void take(std::size_t /*column*/, CellType type, std::string_view cell, bool is_null) override {
    const RowSyntax& syntax = plan_.syntax;
    const std::size_t start = is_null ? null_cell : bytes_.size();
    if (is_null || syntax.is_typed()) {
      bytes_.append(cell);
    } else if (syntax.format == RowFormat::jsonl) {
      append_cell_as_json(bytes_, type, cell, syntax.output);
    } else {
      type != CellType::json&& is_bare_in_json(type)
          ? bytes_.append(cell)
          : append_delimited_cell(bytes_, cell, syntax.dialect, syntax.is_raw);
    }
    cells_.emplace_back(start, bytes_.size());
  }

  void take_row_end(std::size_t cells) override {
    if (cells != plan_.names.size())
      throw Error(fmt::format("a row for {} has {}, but {}", plan_.syntax.output,
                              show_count(cells, "cell"),
                              show_count(plan_.names.size(), "column name")));
    if (++rows_ == most_rows_ || bytes_.size() > 64 * kib) flush();
  }

  BatchWriter& writer_;
  std::size_t most_rows_;
  std::size_t rows_ = 0;
  Bytes bytes_;
  std::vector<std::pair<std::size_t, std::size_t>> cells_;
};

}  // namespace

RowPlan plan_rows(Output& output, Columns columns, std::string_view tsv_header,
                  std::size_t key_cells, std::size_t value_cells) {
  RowPlan plan{choose_syntax(output, columns), std::move(columns.names), "", false};
  if (plan.names.empty()) {
    std::string_view line = tsv_header;
    while (!line.empty() && is_line_end(line.back())) line.remove_suffix(1);
    for (const std::string_view name :
         split(line, line.find('\t') == npos && key_cells + value_cells > 1 ? "," : "\t"))
      plan.names.emplace_back(name);
  }
  if (plan.names.empty()) plan.names = output.columns();
  if (plan.names.empty()) {
    add_default_names(plan.names, "key", key_cells);
    add_default_names(plan.names, "value", value_cells);
  }
  plan.spreads_lists = plan.names.size() != key_cells + value_cells || columns.spreads;
  plan.header = plan.syntax.has_header
                    ? header_for(output, plan.syntax, plan.names)
                    : std::string(plan.syntax.format == RowFormat::tsv ? tsv_header : "");
  return plan;
}

void write_cells(Engine& engine, Output& output, const RowPlan& plan, ScanCells scan,
                 FunctionRef<void(NamedSink&)> give_example) {
  const auto writer =
      BatchWriter::open(engine, output, plan.syntax,
                        schema_of_cells(engine.comm, plan, scan, give_example), plan.header);
  BatchSink sink(plan, *writer);
  scan(sink, sink);
  sink.flush();
  writer->finish();
}

}  // namespace rankfold::detail

// Chooses a table's format, and detects each column's decimal mark and date order. The head decides
// where it can. An ambiguous column costs a further pass, until a cell decides.

#include "rankfold/formats/table/table_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/convert.h"
#include "rankfold/formats/csv/delimited.h"
#include "rankfold/formats/memory_shard_reader.h"
#include "rankfold/formats/parquet/parquet.h"
#include "rankfold/formats/table/row_view.h"

namespace rankfold::detail {
namespace {

// What one slot's cells say about its numbers and times.
struct LocaleSample {
  Evidence evidence;
  bool has_ambiguous_point = false;
  bool has_ambiguous_comma = false;
  bool has_ambiguous_order = false;

  static void note(std::vector<Candidates>& sets, Candidates set) {
    if (set != 0 && std::ranges::count(sets, set) == 0) sets.push_back(set);
  }

  void add(std::string_view cell, SlotUse use) {
    if (cell.empty() || cell.size() > 100) return;
    if (use.needs_marks) {
      const DecimalMark mark = decimal_mark_in(cell);
      note(evidence.marks, candidates_of(mark));
      if (mark == DecimalMark::either)
        (cell.find(',') == npos ? has_ambiguous_point : has_ambiguous_comma) = true;
    }
    // Where it may be a number too, digits are one.
    if (!use.needs_orders || !is_digit(cell[0]) || needs_no_order(cell) ||
        (use.needs_marks && is_number(cell)))
      return;
    const Times times = times_in(cell);
    note(evidence.orders, times.candidates);
    has_ambiguous_order |= times.differ || std::popcount(times.candidates) == 2;  // 01/01/2024 too
  }

  // Up to the first row for which `goes_on` is false.
  void add(SourceBatch& batch, std::size_t slot, SlotUse use,
           FunctionRef<bool(std::size_t row)> goes_on) {
    if (!use.needs_marks && !use.needs_orders) return;
    const ColumnPtr cells = without_dictionary(to_text(batch.read(slot), batch.spec(slot)));
    for (std::size_t row = 0; row < cells->size() && goes_on(row); ++row)
      add(cells->texts()[row], use);
  }

  void apply_to(Locale& locale) const {
    locale.narrow(evidence);
    locale.has_ambiguous_marks =
        locale.marks == any_mark && (has_ambiguous_point || has_ambiguous_comma);
    locale.has_ambiguous_orders = has_ambiguous_order && !std::has_single_bit(locale.orders);
  }
};

std::string_view whole_lines_of_head(const ShardReader& shard) {
  const std::size_t last = shard.head().find_last_of("\r\n");
  return shard.head_is_all() || last == npos ? shard.head() : shard.head().substr(0, last + 1);
}

// Between two candidates, the first cell that allows only one decides, whatever lies before the
// shard.
bool is_decided(Candidates open, const std::vector<Candidates>& sets) {
  return std::popcount(open) == 2 && std::ranges::any_of(sets, [&](Candidates set) {
           return std::popcount<Candidates>(set & open) == 1;
         });
}

}  // namespace

RowSummary summarize_lines(ShardReader& shard, bool numbers_lines) {
  return numbers_lines ? summarize_rows(shard, {Dialect::none, false}, 0, true) : RowSummary{};
}

void find_fixed_columns(const TableRequest& request, const ShardReader& shard,
                        std::string_view format, std::span<const std::string_view> names,
                        const std::string& time_field, Layout& layout) {
  for (const Field& field : request.fields) {
    const std::string name = field.name.empty() ? time_field : ascii_lower(field.name);
    const auto named = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    const std::size_t column = parse_exactly<std::size_t>(name).value_or(named + 1) - 1;
    if (column >= names.size() && !request.is_folder_key(shard.name(), name))
      throw Error(fmt::format("{} has no field {}; its fields are {}", format, excerpt(field.name),
                              fmt::join(names, ", ")));
    layout.columns.push_back(column < names.size() ? column : Layout::no_column);
  }
}

TableReader::TableReader(TableRequest given)
    : FormatList(&Layout::table_format), request(std::move(given)) {
  using Kind = TableFormat::Kind;
  request.found.records_with.resize(request.fields.size());
  for (std::size_t field = request.uses.size(); field < request.fields.size(); ++field) {
    const Field::Use use = request.fields[field].use;
    request.uses.push_back({true, use == Field::Use::number, use == Field::Use::time});
  }
  request.uses.resize(request.slots());
  for (SlotUse& use : request.uses) use.needs_orders &= request.format.time_format.empty();
  if (!request.format.time_format.empty()) TimePattern{request.format.time_format};

  const Kind kind = request.format.kind;
  const bool is_open = kind == Kind::recognized && request.format.separator == 0 &&
                       request.shape != Shape::adjacency;
  add(parquet_format(request));
  if (kind == Kind::parquet) return;
  if (is_open || kind == Kind::wet) add(wet_format(request));
  if (is_open || kind == Kind::jsonl) add(json_format(request));
  if (is_open || kind == Kind::access) add(access_log_format(request));
  if (kind == Kind::jsonl || kind == Kind::access || kind == Kind::wet) return;
  add(delimited_format(request));
  delimited_ = is_open ? 4 : 1;
}

void TableReader::sample(ShardReader& shard, const Layout& layout, RowState state,
                         FunctionRef<bool(SourceBatch&)> visit) const {
  TableRequest on_trial = request;
  on_trial.wants_shard = TableRequest{}.wants_shard;
  on_trial.found = {};
  TableReader(std::move(on_trial)).read(shard, layout, state, [&](SourceBatch& batch) {
    if (!visit(batch)) shard.stop();
  });
}

void TableReader::sample_head(const ShardReader& shard, const Layout& layout,
                              FunctionRef<bool(SourceBatch&)> visit) const {
  MemoryShardReader head(shard.name(), whole_lines_of_head(shard), shard.record_limit());
  try {
    sample(head.shard_reader(), layout, {}, visit);
  } catch (const Error&) {  // the head may end within a record; a true fault is met again later
    return;
  }
}

void TableReader::detect(ShardReader& shard, Layout& layout) const {
  FormatList::detect(shard, layout);
  if (request.format.decimal != DecimalMark::any)
    layout.locale.marks = candidates_of(request.format.decimal);
  layout.locale.time_format = request.format.time_format;
  const auto is_typed = [](SlotUse use) { return use.needs_marks || use.needs_orders; };
  if (!is_parquet(layout) && std::ranges::any_of(request.uses, is_typed))
    detect_locales(shard, layout);
}

void TableReader::detect_locales(const ShardReader& shard, Layout& layout) const {
  constexpr std::size_t usual_rows = 1000;
  std::vector<LocaleSample> samples(request.slots());
  std::vector<Locale> locales(samples.size(), layout.locale);
  Candidates marks_of_all = any_mark;
  std::vector<CellView> cells;
  std::size_t rows = 0;
  sample_head(shard, layout, [&](SourceBatch& batch) {
    std::size_t rows_needed = usual_rows - std::min(rows, usual_rows);
    for (std::size_t slot = 0; slot < samples.size(); ++slot) {
      samples[slot].add(batch, slot, request.uses[slot], [&](std::size_t row) {
        if (rows + row < usual_rows) return true;
        samples[slot].apply_to(locales[slot]);
        if (locales[slot].is_ambiguous()) rows_needed = std::max(rows_needed, row + 1);
        return locales[slot].is_ambiguous();
      });
      samples[slot].apply_to(locales[slot]);
    }
    for (std::size_t row = 0;
         layout.locale.marks == any_mark && row < std::min(rows_needed, batch.rows()); ++row) {
      batch.cells_of(row, cells);
      for (const CellView& cell : cells)
        marks_of_all &= candidates_of(decimal_mark_in(cell.second.substr(0, 100)));
    }
    rows += batch.rows();
    return rows < usual_rows || std::ranges::any_of(locales, &Locale::is_ambiguous);
  });

  layout.locale.marks_of_other_columns = marks_of_all;
  for (std::size_t slot = 0; slot < samples.size(); ++slot) {
    Locale& locale = locales[slot];
    locale.marks_of_other_columns = marks_of_all;
    // Three decimals are so common that they must not cost a pass of their own.
    if (!locale.has_ambiguous_marks || samples[slot].has_ambiguous_comma ||
        !locale.point_is_usual || marks_of_all == comma_only)
      continue;
    locale.marks = point_only;
    locale.has_ambiguous_marks = false;
  }
  layout.locales = std::move(locales);
}

std::vector<Evidence> TableReader::sample_evidence(ShardReader& shard, const Layout& layout,
                                                   RowState state) const {
  // The search stops early, so what it saw of a matter that is not ambiguous would depend on the
  // shards.
  std::vector<LocaleSample> samples(layout.locales.size());
  sample(shard, layout, state, [&](SourceBatch& batch) {
    bool is_open = false;
    for (std::size_t slot = 0; slot < samples.size(); ++slot) {
      const Locale& locale = layout.locales[slot];
      const Evidence& evidence = samples[slot].evidence;
      if (locale.is_ambiguous())
        samples[slot].add(batch, slot, request.uses[slot], [](std::size_t) { return true; });
      is_open |= (locale.has_ambiguous_marks && !is_decided(locale.marks, evidence.marks)) ||
                 (locale.has_ambiguous_orders && !is_decided(locale.orders, evidence.orders));
    }
    return is_open;
  });

  std::vector<Evidence> all;
  for (std::size_t slot = 0; slot < samples.size(); ++slot) {
    Evidence& evidence = all.emplace_back(std::move(samples[slot].evidence));
    if (!layout.locales[slot].has_ambiguous_marks) evidence.marks.clear();
    if (!layout.locales[slot].has_ambiguous_orders) evidence.orders.clear();
  }
  return all;
}

void TableReader::read_rows(ShardReader& shard, const Layout& layout, RowState state,
                            VisitFields visit) {
  RowView view(request.fields, request.keep_empty, request.found.empty_cells);
  std::vector<ColumnPtr> columns(request.fields.size());
  Schema specs;
  read(shard, layout, state, [&](SourceBatch& batch) {
    for (std::size_t field = 0; field < columns.size(); ++field) {
      columns[field] = batch.read(field);
      if (specs.size() == field) specs.push_back(batch.spec(field));
    }
    const Batch rows{batch.rows(), columns, &batch};
    request.merges_repeats ? view.visit_merged(rows, specs, visit) : view.visit(rows, specs, visit);
  });
}

}  // namespace rankfold::detail

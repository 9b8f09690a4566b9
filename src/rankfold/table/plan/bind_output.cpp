// The last step of a plan that is written: each column in the form that the output needs.

#include <algorithm>

#include "rankfold/expression/functions/periods.h"
#include "rankfold/formats/parquet/parquet.h"
#include "rankfold/table/plan/binder.h"

namespace rankfold::detail {
namespace {

using LineageKind = Catalog::Lineage::Kind;

class OutputBinder {
 public:
  OutputBinder(Catalog& catalog, Relation& rows, const RowSyntax& syntax)
      : catalog_(catalog), rows_(rows), syntax_(syntax) {
    if (rows.first_table == Relation::no_table) return;
    if (syntax.keeps_dialect) locale_.marks = first_table().head().locale.likely_mark();
    for (const Slot& slot : first_table().slots) {
      if (slot.family() == Family::time && slot.spec.locale.orders != any_order)
        locale_.orders &= slot.spec.locale.orders;
    }
  }

  std::vector<Expr> bind() {
    if (rows_.line_ends && syntax_.keeps_lines)
      return {joined({rows_.columns()[1], *rows_.line_ends})};
    if (has_lines()) return {whole_line()};
    const std::vector<Expr>& given = rows_.columns();
    has_points_ = std::ranges::any_of(given, [](const Expr& one) {
      return !one.spec.holds_bytes() && one.spec.type.id > TypeId::integer &&
             one.spec.type.id <= TypeId::real;
    });
    std::vector<Expr> columns;
    for (Expr cells : given) {
      const std::string name = cells.spec.name;
      cells.spec.is_nullable = catalog_.column(cells.column).spec.is_nullable;
      note_use(cells);
      columns.push_back(syntax_.is_delimited() ? for_delimited(cells) : with_type(cells));
      columns.back().spec.name = name;
    }
    return syntax_.is_delimited() && !rows_.is_as_written ? with_bytes_kept(columns) : columns;
  }

 private:
  TableFiles& first_table() const { return catalog_.tables[rows_.first_table]; }

  bool has_lines() const {
    return rows_.table() && rows_.stored.has_own_rows &&
           (syntax_.keeps_lines || syntax_.keeps_dialect);
  }

  Expr whole_line() {
    std::vector<std::size_t> slots =
        first_table().is_json() ? std::vector<std::size_t>() : first_table().whole_row();
    for (const std::size_t slot : slots) {
      if (syntax_.keeps_dialect && first_table().input().facts().files > 1)
        catalog_.conform(catalog_.scanned({rows_.first_table, slot}));
    }
    if (rows_.replaced) return line_with(*rows_.replaced, slots);
    return catalog_.scanned(rows_.first_table, {0, ScanColumn::Kind::line, std::move(slots)},
                            {.storage = Storage::formatted, .is_nullable = false});
  }

  static Expr joined(std::vector<Expr> parts) {
    return call("concat", std::move(parts), {.storage = Storage::formatted, .is_nullable = false});
  }

  // All but the new texts keep their bytes.
  Expr line_with(const Relation::ReplacedText& text, const std::vector<std::size_t>& slots) {
    const auto scanned = [&](ScanColumn column) {
      return catalog_.scanned(rows_.first_table, std::move(column),
                              {.storage = Storage::formatted});
    };
    std::size_t slot = catalog_.slot_read_by(text.old_cells).value().slot;
    Expr cells = text.cells;
    if (!first_table().is_json()) {
      slot = slots[rows_.place_of(text.cells.spec.name).value()];
      const Expr new_cells =
          call("delimited cell",
               {text.new_texts, constant(std::string(1, syntax_.dialect.separator)),
                constant(syntax_.dialect.quoting ? "quoting" : ""),
                constant(syntax_.is_raw ? "raw" : "")},
               {});
      cells = call("coalesce", {new_cells, scanned({0, ScanColumn::Kind::written, {slot}})}, {});
    }
    return joined(
        {scanned({.id = 0, .kind = ScanColumn::Kind::before_cell, .slots = slots, .cell = slot}),
         cells,
         scanned({.id = 0, .kind = ScanColumn::Kind::after_cell, .slots = slots, .cell = slot})});
  }

  void note_use(const Expr& cells) {
    for (const auto [table, slot] : catalog_.lineage_of(cells).slots) {
      TableFiles& files = catalog_.tables[table];
      files.refuses_long_rows |= slot >= files.first_own_slot();
      if (files.input().facts().files > 1 && cells.spec.storage == Storage::text)
        catalog_.conform(cells);
    }
  }

  Expr with_dashes_null(const Expr& cells) {
    return cells.spec.locale.dash_is_null && !rows_.is_as_written
               ? catalog_.with_nulls(cells, TypeQuestion::marks_are_null)
               : cells;
  }

  // Numbers and dates that the next reader would take otherwise get the output's locale.
  Expr for_delimited(const Expr& cells) {
    const auto slots = catalog_.lineage_of(cells).slots;
    const bool is_own =
        std::ranges::all_of(slots, [&](auto id) { return id.table == rows_.first_table; });
    const bool is_text = cells.spec.storage == Storage::text;
    const Family family =
        is_text && !slots.empty() ? catalog_.slot(slots[0]).family() : Family::none;
    const Locale& own = cells.spec.locale;
    if (family == Family::time && !is_own && locale_.orders != 0 &&
        (own.orders & locale_.orders) == 0)
      return rewritten(cells, "time");
    if (!is_text) {
      const bool needs_commas = locale_.marks == comma_only &&
                                cells.spec.type.id != TypeId::integer &&
                                catalog_.typed(cells).written_type().family() == Family::number;
      return needs_commas ? rewritten(as_text(cells), "number") : cells;
    }
    if (family != Family::number || own.likely_mark() == locale_.marks ||
        (is_own && syntax_.keeps_dialect))
      return with_dashes_null(cells);
    // A column's own cells mostly show its mark.
    const bool is_misread =
        !is_own || has_points_ || catalog_.ask(cells, TypeQuestion::has_ambiguous_numbers) != 0;
    return is_misread ? rewritten(cells, "number") : cells;
  }

  Expr rewritten(const Expr& cells, const char* family) {
    catalog_.conform(cells);
    return call(
        "with_locale",
        {cells, constant(family), constant(locale_.marks == comma_only ? "comma" : "point")},
        {.storage = Storage::text, .locale = locale_});
  }

  // For JSON Lines, Parquet and batches.
  Expr with_type(const Expr& cells) {
    const Catalog::Lineage lineage = catalog_.lineage_of(cells);
    const bool is_typed = syntax_.is_typed();
    if (cells.spec.storage == Storage::native) return is_typed ? with_type_of_source(cells) : cells;
    if (cells.spec.type.id != TypeId::text || (cells.spec.storage == Storage::json && !is_typed))
      return cells;
    const bool is_folder =
        lineage.kind == LineageKind::read && catalog_.slot(lineage.slots[0]).is_folder;
    const bool is_declared =
        lineage.kind == LineageKind::read && catalog_.slot(lineage.slots[0]).declared;
    if (rows_.is_as_written && !is_typed && !is_folder && !is_declared)
      return call("coalesce", {cells, constant("")}, cells.spec);

    // Marks are null wherever the writer parses cells.
    Expr typed = with_dashes_null(cells);
    if (is_typed) {
      typed.spec = catalog_.typed(cells);
      return typed.spec.written_type().family() == Family::text ? with_marks_null(typed, cells)
                                                                : typed;
    }
    const auto form = static_cast<JsonForm>(catalog_.ask(cells, TypeQuestion::json_form));
    if (form == JsonForm::string) return with_marks_null(typed, cells);
    if (form == JsonForm::nested) typed.spec = {.type = {TypeId::json}};
    if (form == JsonForm::number_or_boolean) typed.spec.type = widest_type(Family::number);
    return typed;
  }

  Expr with_marks_null(const Expr& typed, const Expr& cells) {
    if (cells.spec.locale.dash_is_null) return typed;
    Expr nulled = catalog_.with_nulls(cells, TypeQuestion::marks_are_null_in_copy);
    nulled.spec = typed.spec;
    return nulled;
  }

  // So that a sum has one type from day to day, whatever its digits are. The writer widens it if it
  // must.
  Expr with_type_of_source(Expr values) {
    if (values.spec.type == Type{TypeId::integer, most_decimal_digits}) {
      values.spec.type = Type::integer();
      values.spec.style = Style::shortest;
    }
    const Catalog::Lineage lineage = catalog_.lineage_of(values);
    if (lineage.kind != LineageKind::computed || values.spec.type != widest_type(Family::number))
      return values;
    const Type found = catalog_.type_of(lineage.slots);
    values.spec.type = found.family() == Family::number ? found : Type::integer();
    return values;
  }

  bool can_keep_bytes(const Expr& cells) const {
    const Catalog::Lineage lineage = catalog_.lineage_of(cells);
    if (!cells.is_column()) return false;
    if (lineage.kind == LineageKind::either)
      return std::ranges::all_of(
          lineage.either, [this](ColumnId id) { return can_keep_bytes(catalog_.column(id)); });
    if (lineage.kind != LineageKind::read) return false;
    const StoredAs& stored = catalog_.tables[lineage.slots[0].table].head().stored;
    return stored.kind == TableKind::delimited && stored.dialect == syntax_.dialect;
  }

  // Neighbouring cells of one file travel as one.
  Expr written(std::span<const Expr> run) {
    const ColumnSpec formatted{.storage = Storage::formatted};
    const Catalog::Lineage lineage = catalog_.lineage_of(run[0]);
    if (lineage.kind == LineageKind::either) {
      const std::array sides{catalog_.column(lineage.either[0]),
                             catalog_.column(lineage.either[1])};
      return call("coalesce", {written({sides.data(), 1}), written({&sides[1], 1})}, formatted);
    }
    const std::size_t table = lineage.slots[0].table;
    ScanColumn column{0, ScanColumn::Kind::written};
    for (const Expr& cells : run) column.slots.push_back(catalog_.lineage_of(cells).slots[0].slot);
    Expr cells = catalog_.scanned(table, std::move(column),
                                  {.storage = Storage::formatted, .is_nullable = false});
    if (!catalog_.may_be_absent(table) || run.size() == 1) return cells;
    return call("coalesce",
                {cells, constant(std::string(run.size() - 1, syntax_.dialect.separator))},
                formatted);
  }

  std::vector<Expr> with_bytes_kept(std::span<const Expr> columns) {
    std::vector<Expr> runs;
    for (std::size_t count = 1; !columns.empty();
         columns = columns.subspan(std::exchange(count, 1))) {
      const auto first = catalog_.slot_read_by(columns[0]);
      const auto continues = [&](const Expr& next) {
        const auto slot = catalog_.slot_read_by(next);
        return first && slot && slot->table == first->table;
      };
      const bool is_kept = can_keep_bytes(columns[0]);
      while (is_kept && count < columns.size() && continues(columns[count])) ++count;
      runs.push_back(is_kept ? written(columns.first(count)) : columns[0]);
    }
    return runs;
  }

  Catalog& catalog_;
  Relation& rows_;
  const RowSyntax& syntax_;
  Locale locale_{.marks = point_only};  // of the output
  bool has_points_ = false;             // some of its numbers are printed with one
};

// A column that names a folder is not repeated in its files, unless only its period does.
std::vector<Expr> take_partition_keys(Catalog& catalog, Relation& rows,
                                      const std::vector<std::string>& fields) {
  std::vector<Expr> keys;
  if (fields.empty()) return keys;
  std::vector<Expr> columns = rows.columns();
  rows.set_columns(columns);
  std::set<std::size_t, std::greater<>> places;
  for (const Field& field : fields_named(fields, "--partition-by")) {
    const Expr cells = rows.resolve(field);
    const std::string period = split_period(field.name).period;
    keys.push_back(as_text(as_key(catalog, cells)));
    keys.back().spec.name = cells.spec.name + (period.empty() ? "" : "_" + period);
    if (const auto place = rows.place_of(field.name)) places.insert(*place);
  }
  if (places.size() == columns.size() && !rows.has_unknown_columns)
    throw UsageError("--partition-by leaves no column for the files");
  for (const std::size_t place : places)
    columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(place));
  rows.set_columns(std::move(columns));
  return rows.compute(keys);
}

// Rows that are moved whole are formatted first, so that each is one value.
bool is_formatted_early(const PlanNode& root, const QueryPlan& plan) {
  const auto* const sort = std::get_if<SortNode>(&root.step);
  return !plan.syntax.is_typed() && plan.partition_keys.empty() &&
         (std::holds_alternative<DistinctNode>(root.step) || (sort != nullptr && !sort->top));
}

RowSyntax syntax_of_plain_text(const Output& output) {
  output.check_takes_any_bytes();
  if (is_named_parquet(ascii_lower(output.name())))
    throw UsageError("lines of text cannot be written as Parquet");
  if (!output.options().partition_by.empty())
    throw UsageError("--partition-by is for tables, and the input is lines of text");
  return {.line_end = "", .keeps_lines = true, .output = output.name()};
}

void choose_format(Catalog& catalog, Relation& rows, const Destination& destination,
                   QueryPlan& plan) {
  const Output& output = *destination.output;
  if (rows.line_ends && !destination.columns)
    return void(plan.syntax = syntax_of_plain_text(output));
  // A cell cannot be written into such lines.
  if (rows.replaced && (rows.stored.kind == TableKind::log || rows.stored.is_unusual))
    rows.set_columns(rows.columns());
  if (destination.columns) {
    const std::vector<std::string>& names =
        destination.columns->names.empty() ? output.columns() : destination.columns->names;
    std::vector<Expr> columns = rows.columns();
    for (std::size_t i = 0; i < std::min(names.size(), columns.size()); ++i)
      columns[i].spec.name = names[i];
    rows.set_columns(std::move(columns));
  }
  for (const Expr& key : take_partition_keys(catalog, rows, output.options().partition_by)) {
    plan.partition_keys.push_back(key.column);
    plan.partition_names.push_back(key.spec.name);
  }
  if (rows.is_of_query) {
    // Whole rows are still copied where they are written as the output writes them.
    const RowSyntax plain = choose_syntax(output, StoredAs{.has_names = true});
    const bool is_alike = rows.stored.kind == TableKind::delimited && rows.stored.has_names &&
                          plain.is_delimited() && !rows.stored.is_unusual &&
                          rows.stored.dialect == plain.dialect;
    rows.stored.line_end = plain.line_end;
    if (!is_alike) rows.stored = {.has_names = true};
    plan.is_aligned = !output.asked_format() && !destination.columns;
  }
  plan.syntax = destination.columns ? choose_syntax(output, *destination.columns)
                                    : choose_syntax(output, rows.stored);
}

}  // namespace

void bind_output(Catalog& catalog, Relation& rows, const Destination& destination,
                 QueryPlan& plan) {
  if (destination.output != nullptr)
    choose_format(catalog, rows, destination, plan);
  else
    plan.syntax.format = RowFormat::batches;

  std::vector<Expr> columns = OutputBinder(catalog, rows, plan.syntax).bind();
  if (!plan.syntax.keeps_lines) plan.header = names_of(rows.columns());
  if (plan.syntax.format == RowFormat::parquet && columns.empty()) {  // a file must have one
    columns.push_back(no_values(""));
    plan.header.emplace_back();
  }
  std::optional<PlanNode> last;
  if (is_formatted_early(rows.node, plan) &&
      !(columns.size() == 1 && columns[0].is_column() &&
        columns[0].spec.storage == Storage::formatted && rows.table())) {
    last = std::move(rows.node);
    rows.node = std::move(last->inputs[0]);
  }
  for (const Expr& column : rows.compute(columns)) {
    plan.result.push_back(column.column);
    plan.schema.push_back(column.spec);
    plan.may_outgrow_type.push_back(catalog.lineage_of(column).kind == LineageKind::computed ||
                                    (column.spec.storage == Storage::native &&
                                     column.spec.style == Style::shortest &&
                                     column.spec.type.id != TypeId::real));
  }
  if (plan.syntax.is_typed()) {
    const std::vector<std::string> names = made_different(plan.header, true);
    for (std::size_t i = 0; i < names.size(); ++i) plan.schema[i].name = names[i];
  }
  if (!last) return;
  const Expr line = catalog.add({.storage = Storage::formatted, .is_nullable = false}, {});
  rows.add_node(FormatNode{std::exchange(plan.result, {line.column}),
                           std::exchange(plan.schema, {line.spec}), line.column});
  plan.is_formatted = true;
  rows.add_node(std::move(last->step));
}

}  // namespace rankfold::detail

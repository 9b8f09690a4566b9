#include "rankfold/table/derived.h"

#include <deque>

#include "rankfold/table/line.h"
#include "rankfold/table/row_parts.h"
#include "rankfold/table/stages.h"

namespace rankfold::detail {
namespace {

class SameLine final : public RowSpeller {
 public:
  std::string_view spell(std::size_t /*projection*/, const Row& /*row*/) override { return line; }
  std::string_view line;
};

// The first projection of whole rows gets the line's own text, and any other is spelled anew.
class CellsSpeller final : public RowSpeller {
 public:
  CellsSpeller(const std::vector<Projection>& projections, const std::vector<std::string>& names,
               const std::vector<std::size_t>& columns, std::size_t kept)
      : projections_(projections), columns_(columns), kept_(kept) {
    for (const Projection& projection : projections)
      builders_.emplace_back(projection.form, projection.columns ? projection.names : names);
  }

  void take(std::string_view line, const Form& form) {
    line_ = line;
    parts_ = parts_of(line, form);
    cells.clear();
    types.clear();
    for_each_cell(parts_.cells, [&](CellView cell) {
      types.push_back(cell.first);
      cells.push_back(cell.second);
    });
  }

  std::string_view spell(std::size_t index, const Row& row) override {
    using Kind = ColumnChoice::Kind;
    const Projection& projection = projections_[index];
    if (index == kept_) return projection.form.has_cells ? line_ : parts_.text;
    LineBuilder& builder = builders_[index];
    builder.start();
    if (!projection.columns) {
      for (std::size_t i = 0; i < cells.size(); ++i) builder.add({types[i], cells[i]});
      return builder.finish();
    }
    for (const auto [kind, number] : *projection.columns) {
      if (kind == Kind::missing || kind == Kind::computed_field) {
        builder.add(kind == Kind::missing ? CellView(CellType::missing, {}) : row.cell(number));
        continue;
      }
      const std::size_t column = kind == Kind::field ? columns_[number] : number;
      builder.add({types[column], cells[column]});
    }
    return builder.finish();
  }

  std::vector<std::string_view> cells;
  std::vector<CellType> types;

 private:
  const std::vector<Projection>& projections_;
  const std::vector<std::size_t>& columns_;
  std::size_t kept_;
  std::deque<LineBuilder> builders_;
  std::string_view line_;
  LineParts parts_;
};

}  // namespace

RowPass DerivedTable::pass(std::vector<Projection> projections) {
  const auto whole =
      std::ranges::find_if(projections, [](const Projection& one) { return !one.columns; });
  Form form = whole == projections.end() ? Form{} : whole->form;
  if (fields_.empty() && projections.size() == 1 && whole != projections.end()) {
    const LinePass own = lines(form);
    const auto run = [own](Listener& listener, VisitTableRow visit) {
      const SampleRow no_fields({});
      SameLine speller;
      own.run(listener, [&](std::string_view line) {
        speller.line = line;
        visit(no_fields, speller);
      });
    };
    return {run, own.conclude, own.can_repeat};
  }
  const std::vector<std::string> all_names = names();
  std::vector<std::size_t> columns;
  // An empty input has no columns, and no rows to miss them in.
  for (const Field& field : fields_)
    columns.push_back(all_names.empty() ? 0 : column_for(all_names, field));
  const TableFormat format{.decimal = origin().has_decimal_commas ? DecimalMark::comma
                                                                  : DecimalMark::point};
  const auto kept = static_cast<std::size_t>(whole - projections.begin());
  form.has_cells = true;
  const LinePass stored = lines_of(collect_lines(engine_, lines(form)));
  const auto run = [=](Listener& listener, VisitTableRow visit) {
    CellReader reader(format, {});
    CellsSpeller speller(projections, all_names, columns, kept);
    stored.run(listener, [&](std::string_view line) {
      speller.take(line, form);
      visit(RowParts::make(speller.cells, speller.types, columns, reader), speller);
    });
  };
  return {.run = run, .can_repeat = engine_.journal == nullptr};
}

}  // namespace rankfold::detail

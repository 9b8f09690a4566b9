#include "rankfold/formats/public/row.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/formats/table/row_view.h"

namespace rankfold {

using namespace detail;

CellView Row::cell(std::size_t field) const {
  const std::string_view cell = text(field);
  return {view_->type_of(field, row_), cell};
}

// --decimal and --time-format apply to text alone.
Number Row::number(std::size_t field) const {
  const std::string_view cell = text(field);
  if (!view_->holds_number(field, row_)) return view_->parser_of(field).number(cell);
  if (const auto number = parse_number(cell, false)) return *number;
  throw BadRecord(excerpt(cell) + " is not a number");
}

Time Row::time(std::size_t field) const {
  const std::string_view cell = text(field);
  if (!view_->holds_time(field)) return view_->parser_of(field).time(cell);
  return CellParser({}).time(cell);
}

Row::Cells Row::all() const { return view_->texts_of(row_); }
std::vector<CellView> Row::all_cells() const { return view_->cells_of(row_); }
std::span<const std::string> Row::names() const { return view_->names(); }
std::string_view Row::raw() const { return view_->line_of(row_); }
bool Row::found_by_name() const { return view_->found_by_name(); }

void Row::refuse_field(std::size_t field) const {
  throw Error(fmt::format("the job reads field {} of a row, but asked for {}, numbered from 0",
                          field, show_count(texts_.size(), "field")));
}

struct SampleRow::Contents {
  std::vector<Field> fields;
  std::uint64_t skipped = 0;
  RowView view{fields, true, skipped};
  Batch batch{1};
  Schema specs = {};
};

SampleRow::SampleRow(std::initializer_list<std::string_view> fields, TableFormat format)
    : contents_(new Contents{std::vector<Field>(fields.size())}) {
  const Locale locale{.marks = candidates_of(format.decimal),
                      .has_ambiguous_marks = true,
                      .time_format = std::move(format.time_format)};
  for (const std::string_view field : fields) {
    contents_->batch.columns.push_back(column_of(field));
    contents_->specs.push_back({.storage = Storage::text, .locale = locale});
  }
  contents_->view.line_without_source =
      fmt::to_string(fmt::join(fields.begin(), fields.end(), "\t"));
  static_cast<Row&>(*this) = contents_->view.start(contents_->batch, contents_->specs);
}

SampleRow::~SampleRow() = default;

}  // namespace rankfold

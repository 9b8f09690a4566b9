#include "rankfold/formats/public/row.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/formats/table/cell_reader.h"

namespace rankfold {

using namespace detail;

// Options about spelling are for text alone.
Number Row::number(std::size_t field) const {
  const auto [type, text] = cell(field);
  if (type < CellType::integer || type > CellType::single) return reader_->number(text);
  if (const auto plain = parse_exactly<std::int64_t>(text))
    return {static_cast<double>(*plain), *plain};
  if (const auto number = parse_number(text, false)) return *number;
  throw BadRecord(excerpt(text) + " is not a number");
}

Time Row::time(std::size_t field) const {
  const auto [type, text] = cell(field);
  if (type < CellType::date) return reader_->time(text);
  if (const auto time = parse_time(text, DateOrder::year_first)) return *time;
  throw BadRecord(excerpt(text) + " is not a time with a date");
}

std::vector<CellView> Row::all_cells() const {
  std::vector<CellView> cells;
  for (const std::string_view text : all()) {
    cells.push_back(whole_ == nullptr ? CellView(CellType::text, text)
                                      : typed_cell(whole_->types()[cells.size()], text));
  }
  return cells;
}

void Row::refuse_field(std::size_t field) const {
  throw Error(fmt::format("the job reads field {} of a row, but asked for {}, numbered from 0",
                          field, show_count(columns_.size(), "field")));
}

struct SampleRow::Contents {
  std::vector<std::string> texts;
  TableFormat format;
  std::vector<std::string_view> cells{texts.begin(), texts.end()};
  std::vector<std::size_t> columns = std::vector<std::size_t>(texts.size());
  std::string line = fmt::to_string(fmt::join(texts, "\t"));
  CellReader reader{format, {.doubts_marks = true}};
};

SampleRow::SampleRow(std::initializer_list<std::string_view> fields, TableFormat format)
    : contents_(new Contents{{fields.begin(), fields.end()}, std::move(format)}) {
  std::iota(contents_->columns.begin(), contents_->columns.end(), 0);
  cells_ = contents_->cells;
  columns_ = contents_->columns;
  raw_ = contents_->line;
  delimited_ = true;
  reader_ = &contents_->reader;
}

SampleRow::~SampleRow() = default;

}  // namespace rankfold

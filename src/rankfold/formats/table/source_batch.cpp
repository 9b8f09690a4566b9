// What all table formats share: columns are built only when asked for (late materialization), and
// rows that an operator rejects get their file and line.

#include "rankfold/formats/table/source_batch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "rankfold/base/require.h"
#include "rankfold/base/scoped_value.h"
#include "rankfold/columns/convert.h"
#include "rankfold/columns/name_index.h"
#include "rankfold/formats/json/document_texts.h"
#include "rankfold/formats/json/json_scanner.h"
#include "rankfold/formats/table/show_names.h"

namespace rankfold::detail {
namespace {

ColumnPtr joined_with_clocks(const Column& dates, const Column& clocks, bool is_utc) {
  TextBuilder times(dates.size());
  for (std::size_t row = 0; row < dates.size(); ++row) {
    const std::string_view date = dates.texts()[row];
    const std::string_view clock = clocks.texts()[row];
    if (date.empty() || clock.empty() || marks_missing(date) || marks_missing(clock)) {
      times.add_null();
      continue;
    }
    times.add_written([&](Bytes& out) {
      for (const std::string_view part : {date, {" "}, clock, {is_utc ? "Z" : ""}})
        out.append(part);
    });
  }
  return times.finish();
}

}  // namespace

SourceBatch::SourceBatch(TableKind of_kind, TableRequest& request, ShardReader& of_shard,
                         const Layout& of_layout, VisitSourceBatch visit)
    : kind(of_kind),
      shard(of_shard),
      layout(of_layout),
      request_(request),
      folders_(folders_of(shard.name(), request.roots)),
      visit_(visit) {
  request.found.records_with.resize(3 * request.fields.size());  // a checkpoint may have had fewer
}

std::optional<SourceBatch::SlotSource> SourceBatch::source_in_folders(
    const std::string& name) const {
  if (!request_.is_folder_key(shard.name(), name)) return std::nullopt;
  std::vector<std::string> keys;
  std::ranges::transform(folders_, std::back_inserter(keys), &Folder::key);
  const auto place = NameIndex(keys).find(name);
  return SlotSource{.constant = place ? folders_[*place].value : std::nullopt};
}

void SourceBatch::add_fields_of_layout() {
  for (std::size_t field = 0; field < request_.fields.size(); ++field) {
    if (layout.columns[field] == no_column) {
      sources_.push_back(source_in_folders(request_.fields[field].name).value_or(SlotSource{}));
      continue;
    }
    sources_.push_back({layout.columns[field]});
    if (layout.clocks.contains(field)) sources_.back().clock = layout.clocks.at(field);
    if (layout.members.contains(field)) sources_.back().member = layout.members.at(field);
  }
}

void SourceBatch::refuse_file(const std::string& difference) const {
  throw Error(fmt::format(
      "{} and {} are not one table: {}; a job can only use the fields that they share, as `filter "
      "--fields` does",
      request_.whole_rows ? request_.whole_rows->first_file : layout.name, shard.name(),
      difference));
}

void SourceBatch::add_whole_rows(const std::vector<std::string>& names, std::size_t width,
                                 bool may_be_ragged) {
  if (!request_.whole_rows) return;
  const WholeRows& whole = *request_.whole_rows;
  const bool is_blank = trim(shard.head()).empty();
  if (is_blank || (names.empty() && !whole.has_names)) {
    if (!is_blank && width != whole.names.size() && !may_be_ragged)
      refuse_file(fmt::format("they have {} and {} columns", whole.names.size(), width));
    for (std::size_t column = 0; column < whole.names.size(); ++column)
      sources_.push_back({column});
    return;
  }

  std::size_t matched = 0;
  for (const auto column : NameIndex(names).match(whole.names)) {
    sources_.push_back({column.value_or(no_column)});
    matched += column ? 1U : 0U;
  }
  const bool may_lack = request_.lacking_is_null && kind == TableKind::parquet && matched > 0;
  if (matched == names.size() && (matched == whole.names.size() || may_lack)) return;
  refuse_file(fmt::format("one has the columns {}, and the other {}", show_names(whole.names),
                          names.empty() ? "no header" : show_names(names)));
}

bool SourceBatch::start() {
  require(sources_.size() == request_.slots(), "each slot has a source");
  for (std::size_t slot = 0; slot < sources_.size(); ++slot) {
    const SlotSource& source = sources_[slot];
    ColumnSpec& spec = specs_.emplace_back(ColumnSpec{.storage = Storage::text});
    if (source.column != no_column && source.clock == no_column)
      spec = spec_of_column(source.column);
    if (!source.member.empty()) spec = {.storage = Storage::json};
    if (source.column == no_column && !source.constant) spec = {.type = {TypeId::null}};
    if (slot == 0 && request_.joins_strings) spec = {};
    spec.locale = layout.locale_of(slot);
    spec.locale.has_sizes = request_.uses[slot].has_sizes;
    if (!spec.holds_bytes()) spec.locale.marks = point_only;
  }
  parsers_.resize(sources_.size());
  composed_.resize(sources_.size());
  shard.before_release = [this] { hand_over(); };
  return request_.wants_shard(*this);
}

void SourceBatch::finish() {
  hand_over();
  if (shard.is_stopped() && !rows_wanted_) return;
  for (std::size_t slot = 0; slot < parsers_.size(); ++slot) {
    if (const auto& used = parsers_[slot]) request_.note_candidates(layout, slot, *used);
  }
}

CellParser& SourceBatch::parser(std::size_t slot) {
  std::optional<CellParser>& own = parsers_[slot];
  return own ? *own : own.emplace(specs_[slot].locale);
}

ColumnPtr SourceBatch::own_column(std::size_t column) {
  if (column >= own_columns_.size()) own_columns_.resize(column + 1);
  if (!own_columns_[column]) own_columns_[column] = read_column(column);
  return own_columns_[column];
}

ColumnPtr SourceBatch::compose(std::size_t slot) {
  const SlotSource& source = sources_[slot];
  if (source.column == no_column)
    return source.constant ? repeated(column_of(*source.constant), rows_)
                           : nulls(Physical::bytes, rows_);
  const auto text_of = [this](std::size_t column) {
    return without_dictionary(to_text(own_column(column), spec_of_column(column)));
  };
  if (source.clock != no_column)
    return joined_with_clocks(*text_of(source.column), *text_of(source.clock),
                              layout.clocks_are_utc);
  const ColumnPtr member = source.member.empty() ? nullptr
                                                 : members_of(text_of(source.column), source.member,
                                                              &request_.found.records_with[slot]);
  if (slot > 0 || !request_.joins_strings) return member ? member : own_column(source.column);

  return member ? document_texts(member, {.storage = Storage::json})
                : document_texts(own_column(source.column), spec_of_column(source.column));
}

ColumnPtr SourceBatch::read(std::size_t slot) {
  ColumnPtr& column = composed_[slot];
  if (column) return column;
  column = compose(slot);
  if (column->physical != Physical::bytes) return column;
  // Two slots may share a column, while only one of them was sampled.
  if (column->parser != nullptr && column->parser->locale() != specs_[slot].locale)
    column = take(column, all_rows(rows_));
  std::const_pointer_cast<Column>(column)->parser = &parser(slot);
  return column;
}

ColumnPtr SourceBatch::lines() const {
  TextBuilder all(rows_);
  for (std::size_t row = 0; row < rows_; ++row) all.add_view(line(row));
  return all.finish();
}

void SourceBatch::cells_of(std::size_t row, std::vector<CellView>& cells) {
  cells = {{CellType::text, line(row)}};
}

// A member that no row has is a mistake, as in JSON.
void SourceBatch::before_visit() {
  TableFindings& found = request_.found;
  const auto fields = std::span(sources_).first(request_.fields.size());
  for (std::size_t slot = 0; slot < fields.size(); ++slot) {
    if (fields[slot].member.empty()) {
      ++found.records_with[slot];
      continue;
    }
    ++found.json_records;
    read(slot);
    if (!found.json_names.empty()) continue;
    const std::size_t column = fields[slot].column;
    const ColumnPtr cells = without_dictionary(to_text(own_column(column), spec_of_column(column)));
    const std::string& name = request_.fields[slot].name;
    const std::string start = name.substr(0, name.size() - fields[slot].member.size());
    found.json_names.insert(start.substr(0, start.size() - 1));
    if (is_json_value(cells->texts()[0]))
      list_json_names(trim(cells->texts()[0]), found.json_names, start);
  }
}

void SourceBatch::stop_after(std::uint32_t row) {
  rows_wanted_ = row + 1;
  shard.stop();
}

void SourceBatch::hand_over() {
  if (rows_ == 0 || is_handing_over_) return;
  const ScopedValue<bool> handing_over(is_handing_over_, true);
  if (!shard.is_stopped()) {
    before_visit();
    visit_(*this);
  }
  if (shard.is_stopped()) {
    rows_ = rows_wanted_.value_or(0);
    rows_wanted_ = rows_wanted_ ? std::optional<std::size_t>(0) : std::nullopt;
    std::erase_if(faults_, [this](const RowFault& fault) { return fault.row >= rows_; });
    skipped_ = std::min(skipped_, rows_);
  }

  std::ranges::stable_sort(faults_, {}, &RowFault::row);
  std::size_t last = SIZE_MAX;
  for (const RowFault& fault : faults_) {
    if (fault.place.empty() && std::exchange(last, fault.row) == fault.row) continue;
    const auto describe = [&] {
      return (fault.place.empty() ? place_of(fault.row) : fault.place) + ": " + fault.reason;
    };
    if (!fault.can_be_skipped) throw Error(describe());
    shard.owner().reject(describe);
    skipped_ += fault.place.empty() ? 1U : 0U;
  }
  shard.records += rows_ - std::exchange(skipped_, 0);
  faults_.clear();
  std::ranges::fill(own_columns_, nullptr);
  std::ranges::fill(composed_, nullptr);
  forget_rows();
  rows_ = 0;
}

void CellBatch::add(Cells cells, std::string_view line) {
  constexpr std::size_t most_rows = 2048;
  for (const std::string_view cell : cells) {
    const bool is_in_line = std::greater_equal{}(cell.data(), line.data()) &&
                            std::less{}(cell.data(), line.data() + line.size());
    cells_.push_back(is_in_line || cell.empty() ? cell : copies_.emplace_back(cell));
  }
  starts_.push_back(cells_.size());
  lines_.push_back(line);
  if (++rows_ == most_rows) hand_over();
}

ColumnPtr CellBatch::read_column(std::size_t column) {
  TextBuilder texts(rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    const Cells cells = cells_in(row);
    column < cells.size() && !cells[column].empty() ? texts.add_view(cells[column])
                                                    : texts.add_null();
  }
  return texts.finish();
}

bool CellBatch::has_width(std::size_t cells) const {
  return std::ranges::adjacent_find(starts_, [cells](std::size_t start, std::size_t end) {
           return end - start != cells;
         }) == starts_.end();
}

ColumnPtr CellBatch::cells_past(std::size_t width) const {
  if (has_width(width)) return nullptr;
  TextBuilder rests(rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    Cells cells = cells_in(row);
    while (cells.size() > width && cells.back().empty()) cells = cells.first(cells.size() - 1);
    cells.size() > width ? rests.add_copy(fmt::to_string(fmt::join(cells.subspan(width), "\t")))
                         : rests.add_null();
  }
  return rests.finish();
}

void CellBatch::forget_rows() {
  cells_.clear();
  starts_.resize(1);
  lines_.clear();
  copies_.clear();
}

}  // namespace rankfold::detail

// Finds a job's fields among a Parquet file's columns.

#include "rankfold/formats/parquet/schema.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/graph/edge_columns.h"
#include "rankfold/formats/sniff/cell_kinds.h"
#include "rankfold/formats/table/show_names.h"

namespace rankfold::detail {
namespace {

using SlotSource = SourceBatch::SlotSource;

class ColumnChooser {
 public:
  ColumnChooser(const ParquetFile& file, const TableRequest& request)
      : file_(file),
        name_(file.listed().path),
        request_(request),
        columns_(file.columns()),
        top_(std::span(columns_).first(file.top_columns())) {}

  ChosenColumns choose() const {
    ChosenColumns chosen;
    const auto has_usual_name = [&](const Field& field) { return usual(field).has_value(); };
    const bool by_usual_names = std::ranges::all_of(
        fields_with_usual_names(request_.fields, request_.shape), has_usual_name);
    chosen.by_name = by_usual_names;
    for (const Field& field : request_.fields) {
      chosen.by_name |= file_.names().find(field.name).has_value();
      const auto by_usual_name = by_usual_names ? usual(field) : std::nullopt;
      chosen.sources.push_back(
          by_usual_name ? SlotSource{*by_usual_name}
                        : source_for(field, request_.uses[chosen.sources.size()].is_exact));
    }
    if (request_.shape == Shape::edges) check_edges(chosen, by_usual_names);
    return chosen;
  }

 private:
  std::optional<std::size_t> usual(const Field& field) const {
    for (const std::string_view name : split(field.usual_name, "|")) {
      if (const auto found = file_.names().find(name)) return found;
    }
    return std::nullopt;
  }

  std::optional<SlotSource> source_for(const Field& field, bool is_exact) const {
    const NameIndex& names = file_.names();
    const auto named = is_exact ? names.find_exactly(field.name) : names.find(field.name);
    if (named && field.usual_name.empty()) {
      if (!names.has_several(columns_[*named].spec.name)) return SlotSource{*named};
      throw Error(fmt::format("{} has several columns named {}; give {} a number", name_,
                              excerpt(field.name), field.option));
    }
    const std::size_t number = is_exact ? 0 : parse_exactly<std::size_t>(field.name).value_or(0);
    if (number >= 1 && number <= top_.size()) return SlotSource{number - 1};
    if (const auto parts = date_and_clock_in(field)) {
      const auto date = names.find(parts->first);
      const auto clock = names.find(parts->second);
      if (date && clock) return SlotSource{*date, *clock};
    }
    // A record's members have names of their own here.
    if (const auto start = names.find_start_of(field.name);
        start && columns_[start->first].spec.holds_bytes() &&
        columns_[start->first].spec.type.id != TypeId::record)
      return SlotSource{.column = start->first, .member = start->second};
    const auto is_time = [](const ParquetColumn& one) {
      return one.spec.type.id == TypeId::timestamp;
    };
    if (field.name.empty() && std::ranges::count_if(top_, is_time) == 1)
      return SlotSource{
          static_cast<std::size_t>(std::ranges::find_if(top_, is_time) - top_.begin())};
    if (!field.name.empty() &&
        (request_.lacking_is_null || request_.is_folder_key(name_, field.name)))
      return std::nullopt;
    throw Error(
        field.name.empty()
            ? fmt::format("{} needs {}; its fields are {}", name_, field.option, shown_names())
            : fmt::format("{} has no field {} for {}; its fields are {}", name_,
                          excerpt(field.name), field.option, shown_names()));
  }

  // The first two are the names, unless another could be one.
  void check_edges(const ChosenColumns& chosen, bool by_usual_names) const {
    const auto& sources = chosen.sources;
    if (!sources[0] || !sources[1]) return;
    const std::size_t from = sources[0]->column;
    const std::size_t to = sources[1]->column;
    const auto is_weight = [&](std::size_t column) {
      return sources.size() > 2 && sources[2] && sources[2]->column == column;
    };
    if (from == to && sources[0]->member == sources[1]->member)
      throw UsageError("--source and --target are the same column of " + name_);
    if (is_weight(from) || is_weight(to)) refuse_weight_among_names(name_);
    if (by_usual_names || request_.fields[0].usual_name.empty()) return;
    const auto type_of = [&](std::size_t column) { return columns_[column].spec.type.cell_type(); };
    std::size_t competitors = 0;
    for (std::size_t other = 0; other < top_.size(); ++other) {
      if (!top_[other].spec.name.starts_with("__index_level_") && type_of(other) == type_of(to) &&
          !is_weight(other))
        ++competitors;
    }
    if (top_.size() == sources.size() || (type_of(from) == type_of(to) && competitors == 2)) return;
    throw Error(fmt::format(
        "{}: nothing tells which two of {} are the names; choose with --source and --target", name_,
        shown_names()));
  }

  std::string shown_names() const {
    return show_names(columns_, [](const ParquetColumn& column) { return column.spec.name; });
  }

  const ParquetFile& file_;
  const std::string& name_;
  const TableRequest& request_;
  const std::vector<ParquetColumn>& columns_;
  std::span<const ParquetColumn> top_;
};

}  // namespace

ChosenColumns choose_columns(const ParquetFile& file, const TableRequest& request) {
  return ColumnChooser(file, request).choose();
}

}  // namespace rankfold::detail

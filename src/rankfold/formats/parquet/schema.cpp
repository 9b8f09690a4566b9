#include "rankfold/formats/parquet/schema.h"

#include <arrow/type.h>
#include <arrow/util/uri.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/graph/edge_columns.h"
#include "rankfold/formats/parquet/cell_text.h"
#include "rankfold/formats/table/cell_kinds.h"
#include "rankfold/formats/table/show_names.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

using SchemaField = parquet::arrow::SchemaField;

void add_leaves(const SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const SchemaField& child : field.children) add_leaves(child, leaves);
}

ColumnSource source_of(const SchemaField& field, const std::string& prefix, std::size_t depth) {
  return {prefix + field.field->name(), cell_type_of(*field.field->type()), &field, depth};
}

// The members of records, at any depth, by dotted names.
std::vector<ColumnSource> with_members(std::vector<ColumnSource> columns) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const ColumnSource parent = columns[i];
    if (parent.field == nullptr || parent.field->field->type()->id() != arrow::Type::STRUCT)
      continue;
    for (const SchemaField& member : parent.field->children)
      columns.push_back(source_of(member, parent.name + ".", parent.depth + 1));
  }
  return columns;
}

ColumnSource source_of_folder(std::string_view key, std::string_view escaped) {
  ColumnSource source{arrow::util::UriUnescape(key)};
  if (escaped == "__HIVE_DEFAULT_PARTITION__") return source;
  const std::string value = arrow::util::UriUnescape(escaped);
  const auto number = parse_exactly<std::int64_t>(value);
  if (number && std::to_string(*number) == value) source.type = CellType::integer;
  source.constant = value;
  return source;
}

class Chooser {
 public:
  Chooser(const ParquetFile& file, const TableRequest& request)
      : name_(file.listed().path),
        request_(request),
        columns_(all_columns(file)),
        named_(with_members(columns_)) {}

  ChosenColumns choose() {
    ChosenColumns chosen;
    const auto has_usual_name = [&](const Field& field) { return usual(field) != nullptr; };
    const bool by_usual_names = std::ranges::all_of(
        fields_with_usual_names(request_.fields, request_.shape), has_usual_name);
    chosen.by_name = by_usual_names;
    for (const Field& field : request_.fields) {
      chosen.by_name |= find(field.name) != nullptr;
      chosen.sources.push_back(by_usual_names && has_usual_name(field) ? *usual(field)
                                                                       : source_for(field));
    }
    if (request_.shape == Shape::edges) check_edges(chosen.sources, by_usual_names);
    ColumnSource* const first = chosen.sources.empty() ? nullptr : chosen.sources.data();
    if (request_.joins_strings && first != nullptr && first->field != nullptr &&
        is_list_of_strings(*first->field->field->type())) {
      first->joins_strings = true;
      first->type = CellType::text;
    }
    return chosen;
  }

 private:
  const ColumnSource* find(std::string_view name) const {
    auto found = std::ranges::find(named_, name, &ColumnSource::name);
    if (found == named_.end())
      found = std::ranges::find(named_, fold_case(name),
                                [](const ColumnSource& one) { return fold_case(one.name); });
    return found == named_.end() ? nullptr : &*found;
  }

  const ColumnSource* usual(const Field& field) const {
    for (const std::string_view name : split(field.usual_name, "|")) {
      if (const ColumnSource* found = find(name)) return found;
    }
    return nullptr;
  }

  ColumnSource source_for(const Field& field) const {
    if (const ColumnSource* found = field.usual_name.empty() ? find(field.name) : nullptr)
      return *found;
    const std::size_t number = parse_exactly<std::size_t>(field.name).value_or(0);
    if (number >= 1 && number <= columns_.size()) return columns_[number - 1];
    if (const auto parts = date_and_clock_in(field);
        parts && find(parts->first) != nullptr && find(parts->second) != nullptr)
      return {.name = field.name, .date_and_clock = {*find(parts->first), *find(parts->second)}};
    const auto is_time = [](const ColumnSource& one) { return one.type >= CellType::timestamp; };
    if (field.name.empty() && std::ranges::count_if(columns_, is_time) == 1)
      return *std::ranges::find_if(columns_, is_time);
    throw Error(field.name.empty()
                    ? fmt::format("{} needs {}; its fields are {}", name_, field.option, names())
                    : fmt::format("{} has no field {} for {}; its fields are {}", name_,
                                  excerpt(field.name), field.option, names()));
  }

  // The first two are the names, unless another could be one.
  void check_edges(const std::vector<ColumnSource>& chosen, bool by_usual_names) const {
    const ColumnSource& from = chosen[0];
    const ColumnSource& to = chosen[1];
    const auto is_weight = [&](const ColumnSource& one) {
      return chosen.size() > 2 && one.name == chosen[2].name;
    };
    if (from.name == to.name)
      throw UsageError("--source and --target are the same column of " + name_);
    if (is_weight(from) || is_weight(to)) refuse_weight_among_names(name_);
    if (by_usual_names || request_.fields[0].usual_name.empty()) return;
    const auto competes = [&](const ColumnSource& other) {
      return other.field != nullptr && !other.name.starts_with("__index_level_") &&
             other.type == to.type && !is_weight(other);
    };
    if (columns_.size() == chosen.size() ||
        (from.type == to.type && std::ranges::count_if(columns_, competes) == 2))
      return;
    throw Error(fmt::format(
        "{}: nothing tells which two of {} are the names; choose with --source and --target", name_,
        names()));
  }

  std::string names() const { return show_names(named_, &ColumnSource::name); }

  const std::string& name_;
  const TableRequest& request_;
  std::vector<ColumnSource> columns_;
  std::vector<ColumnSource> named_;
};

}  // namespace

void ColumnSource::add_leaves_to(std::vector<int>& leaves) const {
  if (field != nullptr) add_leaves(*field, leaves);
  for (const ColumnSource& part : date_and_clock) part.add_leaves_to(leaves);
}

std::vector<ColumnSource> all_columns(const ParquetFile& file) {
  std::vector<ColumnSource> columns;
  for (const SchemaField& field : file.fields()) columns.push_back(source_of(field, "", 0));
  const std::string& path = file.listed().path;
  for (std::string_view folder :
       split(std::string_view(path).substr(0, path.rfind('/') + 1), "/")) {
    if (folder.find('=') == npos || folder.starts_with('=')) continue;
    const std::string_view key = take_until(folder, "=");
    ColumnSource source = source_of_folder(key, folder);
    const auto same = std::ranges::find(columns, source.name, &ColumnSource::name);
    if (same == columns.end()) {
      columns.push_back(std::move(source));
    } else if (same->field == nullptr) {
      *same = std::move(source);
    }
  }
  return columns;
}

ChosenColumns choose_columns(const ParquetFile& file, const TableRequest& request) {
  return Chooser(file, request).choose();
}

}  // namespace rankfold::detail

// Merges the schemas of all Parquet files of a table. The ranks read the footers in parallel.

#include <fmt/format.h>

#include <algorithm>

#include "rankfold/columns/convert.h"
#include "rankfold/columns/name_index.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/formats/parquet/parquet.h"
#include "rankfold/formats/table/show_names.h"
#include "rankfold/formats/table/table_reader.h"
#include "rankfold/table/scan/head.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

void widen_to_hold(ColumnSpec& spec, const ColumnSpec& other) {
  const bool is_nullable = spec.is_nullable || other.is_nullable;
  if (spec.storage == Storage::native && spec.type.id == TypeId::null) {
    spec = other;
  } else if (other.type.id != TypeId::null &&
             (spec.storage != other.storage || spec.type != other.type)) {
    const bool are_native = spec.storage == Storage::native && other.storage == Storage::native;
    spec = {.name = spec.name, .type = are_native ? common_type(spec.type, other.type) : Type{}};
  }
  spec.is_nullable = is_nullable;
}

// What some files have together.
struct Footers {
  std::string first_file;
  Schema columns;
  std::vector<std::optional<ColumnSpec>> fields;

  void add(const Footers& more, bool needs_whole_rows) {
    if (first_file.empty()) *this = more;
    if (more.first_file.empty()) return;
    for (std::size_t field = 0; field < fields.size(); ++field) {
      std::optional<ColumnSpec>& own = fields[field];
      const std::optional<ColumnSpec>& other = more.fields[field];
      if (own && other) widen_to_hold(*own, *other);
      if (own.has_value() == other.has_value()) continue;
      own = own ? own : other;
      own->is_nullable = true;
    }
    add_columns(more, needs_whole_rows);
  }

  // Files that were written later may have more columns, or fewer. Others are not of one table.
  void add_columns(const Footers& more, bool needs_whole_rows) {
    const std::vector<std::string> names = names_in(columns);
    const std::vector<std::string> others = names_in(more.columns);
    const auto places = NameIndex(names).match(others);
    const auto shared = static_cast<std::size_t>(
        std::ranges::count_if(places, [](auto place) { return place.has_value(); }));
    if (needs_whole_rows && shared < std::min(names.size(), others.size())) {
      throw Error(
          fmt::format("{} and {} are not one table: one has the columns {}, and the other {}; a "
                      "job can only use the "
                      "fields that they share, as `filter --fields` does",
                      first_file, more.first_file, show_names(names), show_names(others)));
    }
    std::vector<bool> is_shared(columns.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (const auto place = places[i]) {
        widen_to_hold(columns[*place], more.columns[i]);
        is_shared[*place] = true;
      } else {
        columns.push_back(more.columns[i]);
      }
    }
    is_shared.resize(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].is_nullable |= !is_shared[i];
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& first_file& columns& fields;
  }
};

Footers footer_of(Input& input, const TableRequest& request, const InputFile& file) {
  Footers footer;
  if (file.pipe) return footer;
  input.look(file, [&](ShardReader& shard) {
    Layout layout;
    if (!looks_like_parquet(shard)) return;
    look_at_layout(request, shard, layout, [&](SourceBatch& batch) {
      footer = {shard.name(), batch.columns_of_file(), {}};
      for (std::size_t field = 0; field < request.fields.size(); ++field) {
        const SourceBatch::SlotSource& source = batch.source(field);
        footer.fields.push_back(source.column == SourceBatch::no_column
                                    ? std::nullopt
                                    : std::optional(batch.spec(field)));
        auto& spec = footer.fields.back();
        if (spec && spec->name.empty() && spec->storage != Storage::native)
          spec->name = request.fields[field].name;
      }
    });
  });
  return footer;
}

// Strings may hold numbers or times, which only the cells can tell.
void count_first_strings(Input& input, const TableRequest& request, const InputFile& file,
                         FirstLook& head) {
  TableRequest of_strings = request;
  for (std::size_t field = 0; field < request.fields.size(); ++field) {
    const ColumnSpec& spec = head.specs[field];
    const bool may_be_parsed =
        spec.storage != Storage::native ||
        (spec.type.id == TypeId::text && request.fields[field].use != Field::Use::text);
    of_strings.uses.push_back({.is_read = may_be_parsed && !head.folder_slots.contains(field)});
  }
  if (std::ranges::none_of(of_strings.uses, &SlotUse::is_read)) return;
  const auto count = [&](SourceBatch& batch) {
    for (std::size_t field = 0; field < request.fields.size(); ++field) {
      if (of_strings.uses[field].is_read && batch.spec(field).holds_bytes())
        head.counts[field].add(*without_dictionary(batch.read(field)), batch.spec(field).storage,
                               batch.parser(field), Family::none);
    }
    batch.shard.stop();
  };
  input.look(file, [&](ShardReader& shard) {
    TableReader reader(of_strings);
    reader.read(shard, detect_layout(reader, shard), {}, count);
  });
}

// Where the files have both `t` and `T`, neither stands in for the other.
void find_exact_fields(const TableRequest& request, FirstLook& head) {
  std::map<std::string, std::size_t> spellings;
  for (const std::string& name : head.names) ++spellings[fold_case(name)];
  const NameIndex names(head.names);
  for (std::size_t field = 0; field < request.fields.size(); ++field) {
    const std::string& name = request.fields[field].name;
    if (names.find_exactly(name) && spellings[fold_case(name)] > 1) head.exact_slots.insert(field);
  }
}

}  // namespace

void read_footers(Input& input, TableRequest request, bool has_whole_rows, FirstLook& head) {
  constexpr std::size_t files_at_a_time = 64;
  request.folder_keys = input.comm().broadcast(head.folder_keys);
  std::vector<std::vector<InputFile>> lists;
  for (const InputFile& file : input.files()) {
    if (lists.empty() || lists.back().size() == files_at_a_time) lists.emplace_back();
    lists.back().push_back(file);
  }
  const auto read_list = [&](const std::vector<InputFile>& files) {
    Footers some;
    for (const InputFile& file : files) some.add(footer_of(input, request, file), has_whole_rows);
    return some;
  };
  Footers all;
  for (const Footers& some : parallel_map(input.comm(), lists, read_list))
    all.add(some, has_whole_rows);
  if (!input.comm().is_root()) return;

  const InputFile& first = *std::ranges::find(input.files(), head.file, &InputFile::path);
  const NameIndex folder_keys(head.folder_keys);
  for (std::size_t field = 0; field < request.fields.size(); ++field) {
    const std::string& name = request.fields[field].name;
    head.specs.push_back(all.fields[field].value_or(ColumnSpec{.name = name}));
    if (all.fields[field]) continue;
    head.folder_slots.insert(field);
    if (folder_keys.find(name)) continue;
    TableRequest alone{.format = request.format, .fields = {request.fields[field]}};
    footer_of(input, alone, first);  // which says what it has instead
  }
  head.names = names_in(all.columns);
  head.locale.marks = point_only;
  if (has_whole_rows) head.choose_folder_columns();
  for (const std::string& key : head.folder_columns) {
    head.folder_slots.insert(head.specs.size());
    head.specs.push_back({.name = key});
  }
  if (has_whole_rows) std::ranges::copy(all.columns, std::back_inserter(head.specs));
  head.counts.resize(head.specs.size());
  find_exact_fields(request, head);
  count_first_strings(input, request, first, head);
}

}  // namespace rankfold::detail

// Samples the head of a table's first file, for its columns and a first guess at their types.

#include "rankfold/table/scan/head.h"

#include <fmt/format.h>

#include <algorithm>

#include "rankfold/columns/convert.h"
#include "rankfold/columns/name_index.h"
#include "rankfold/formats/lines.h"
#include "rankfold/formats/parquet/parquet.h"
#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {
namespace {

StoredAs stored_as(const SourceBatch& batch) {
  const Layout& layout = batch.layout;
  const auto& delimited = layout.of<DelimitedLayout>();
  StoredAs stored{
      .kind = batch.kind, .dialect = delimited.dialect, .has_names = true, .has_own_rows = true};
  const std::string_view head = batch.shard.head();
  const std::size_t end = head.find('\n');
  const bool has_lines = batch.kind != TableKind::parquet && batch.kind != TableKind::wet;
  if (has_lines && end != npos && end > 0 && head[end - 1] == '\r') stored.line_end = "\r\n";
  if (batch.kind != TableKind::delimited) return stored;
  const auto [separator, quoting, backslashes] = delimited.dialect;
  stored.is_unusual = separator == Dialect::spaces || separator == Dialect::none || backslashes ||
                      delimited.is_extended_log || (!quoting && separator != '\t');
  stored.has_names = !layout.names.empty();
  stored.header = delimited.header_line;
  if (stored.is_unusual && !delimited.rule_line.empty())
    stored.header += std::string(stored.line_end) + delimited.rule_line;
  if (stored.has_names && stored.header.empty())
    for_each_line(delimited.preamble, [&](std::string_view line) { stored.header = line; });
  return stored;
}

class HeadReader {
 public:
  HeadReader(Input& input, const TableRequest& request, bool has_whole_rows)
      : input_(input), request_(request), has_whole_rows_(has_whole_rows) {}

  FirstLook read() {
    list_folders();
    for (const InputFile& file : input_.files()) {
      if (input_.look(file, [&](ShardReader& shard) { read_one_shard(shard, file); })) return head_;
    }
    for (const Field& field : request_.fields)
      head_.specs.push_back({.name = field.name, .storage = Storage::text});
    head_.counts.resize(head_.specs.size());
    return head_;
  }

  // The folders' names have all been seen, so their types are known at once.
  void describe_folders(FirstLook& head) const {
    const NameIndex keys(head.folder_keys);
    for (const std::size_t slot : head.folder_slots) {
      const std::size_t key = keys.find(head.specs[slot].name).value();
      head.specs[slot] = {
          .name = head.folder_keys[key], .storage = Storage::text, .locale = {.marks = point_only}};
      head.counts[slot] = of_folders_[key];
    }
  }

 private:
  void list_folders() {
    const CellParser parser(Locale{.marks = point_only});
    for (const InputFile& file : input_.files()) {
      for (const Folder& folder : folders_of(file.path, request_.roots)) {
        const auto place = static_cast<std::size_t>(
            std::ranges::find(head_.folder_keys, folder.key) - head_.folder_keys.begin());
        if (place == head_.folder_keys.size()) head_.folder_keys.push_back(folder.key);
        of_folders_.resize(head_.folder_keys.size());
        if (folder.value)
          of_folders_[place].add(*column_of(*folder.value), Storage::text, parser, Family::none);
      }
    }
  }

  void read_one_shard(ShardReader& shard, const InputFile& file) {
    if (shard.head_is_all() && first_lines(shard, 1).empty() && !looks_like_parquet(shard)) return;
    Layout layout;
    look_at_layout(request_for(head_, request_, false), shard, layout, [&](SourceBatch& batch) {
      head_.file = shard.name();
      head_.stored = stored_as(batch);
      head_.names = names_in(batch.columns_of_file());
    });
    if (head_.file.empty()) return;
    if (!head_.stored.has_names) head_.names = made_different(head_.names, true);
    if (head_.stored.kind == TableKind::json) list_json_names(shard, layout);
    if (head_.stored.kind != TableKind::parquet) read_cells(shard, file);
    shard.stop();
  }

  void list_json_names(const ShardReader& shard, const Layout& layout) {
    TableRequest request = request_for(head_, request_, false);
    request.whole_rows = {.kind = TableKind::json};
    request.uses.clear();
    Layout plain = layout;
    plain.locales.clear();
    TableReader(std::move(request)).sample_head(shard, plain, [&](SourceBatch& batch) {
      std::ranges::move(batch.take_new_names(), std::back_inserter(head_.names));
      head_.stored.has_names = !batch.has_arrays();
      return has_whole_rows_;
    });
  }

  void read_cells(ShardReader& shard, const InputFile& file) {
    if (has_whole_rows_) head_.choose_folder_columns();
    TableRequest request = request_for(head_, request_, has_whole_rows_);
    request.uses.assign(request.slots(), {.needs_marks = true, .needs_orders = true});
    Layout layout;
    look_at_layout(request, shard, layout, [&](SourceBatch& batch) {
      const Schema own = batch.columns_of_file();
      for (std::size_t slot = 0; slot < request.slots(); ++slot) {
        const SourceBatch::SlotSource& source = batch.source(slot);
        const bool is_field = slot < request.fields.size();
        const bool is_column = !own.empty() && source.column < own.size() &&
                               source.member.empty() && source.clock == SourceBatch::no_column;
        head_.specs.push_back(batch.spec(slot));
        head_.specs.back().name =
            !is_field ? head_.names[slot - request.fields.size()]
                      : (is_column ? head_.names[source.column] : request.fields[slot].name);
        if (source.column == SourceBatch::no_column) head_.folder_slots.insert(slot);
      }
    });
    head_.locale = layout.locale;
    head_.counts.resize(request.slots());
    // A pipe may be read only once, so a better guess is worth more.
    if (file.pipe) shard.lengthen_head(std::min(4 * mib, shard.record_limit()));
    TableReader(request).sample_head(shard, layout, [&](SourceBatch& batch) {
      for (std::size_t slot = 0; slot < request.slots(); ++slot) {
        CellCounts& counts = head_.counts[slot];
        counts.add(*without_dictionary(batch.read(slot)), batch.spec(slot).storage,
                   batch.parser(slot), counts.family());
      }
      return true;
    });
  }

  Input& input_;
  const TableRequest& request_;
  bool has_whole_rows_;
  FirstLook head_;
  std::vector<CellCounts> of_folders_;  // by key
};

}  // namespace

void look_at_layout(TableRequest request, ShardReader& shard, Layout& layout,
                    FunctionRef<void(SourceBatch&)> look) {
  request.wants_shard = [&](SourceBatch& batch) { return look(batch), false; };
  TableReader reader(std::move(request));
  layout = {};
  layout.name = shard.name();
  reader.detect(shard, layout);
  reader.read(shard, layout, {}, [](SourceBatch&) {});
}

void FirstLook::choose_folder_columns() {
  const NameIndex own(names);
  std::ranges::copy_if(folder_keys, std::back_inserter(folder_columns),
                       [&](const std::string& key) { return !own.find(key); });
}

TableRequest request_for(const FirstLook& head, TableRequest request, bool has_whole_rows) {
  request.folder_keys = head.folder_keys;
  for (const std::string& key : head.folder_columns) request.fields.push_back({key});
  if (has_whole_rows && head.stored.kind)
    request.whole_rows = {*head.stored.kind, head.names, head.stored.has_names, head.file};
  return request;
}

FirstLook look_at_head(Input& input, const TableRequest& request, bool has_whole_rows) {
  HeadReader reader(input, request, has_whole_rows);
  FirstLook head = reader.read();
  if (input.comm().any(head.stored.kind == TableKind::parquet))
    read_footers(input, request, has_whole_rows, head);
  if (input.comm().is_root()) reader.describe_folders(head);
  return input.comm().broadcast(head);
}

std::string how_read(const FirstLook& head) {
  const StoredAs& stored = head.stored;
  if (!stored.kind) return "an empty table";
  if (stored.kind != TableKind::delimited)
    return std::array{"", "JSON", "an access log", "Parquet", "WET"}.at(
        static_cast<std::size_t>(*stored.kind));
  const std::map<char, std::string> named{
      {',', "commas"}, {';', "semicolons"}, {'\t', "tabs"}, {Dialect::spaces, "spaces"}};
  const char separator = stored.dialect.separator;
  const bool has_commas =
      head.locale.marks == comma_only || head.locale.marks_of_other_columns == comma_only;
  return fmt::format(
      "{}, {} a header{}",
      separator == Dialect::none
          ? "one column of text"
          : "text separated by " +
                (named.contains(separator) ? named.at(separator) : excerpt({&separator, 1})),
      stored.has_names ? "with" : "without", has_commas ? " and with decimal commas" : "");
}

}  // namespace rankfold::detail

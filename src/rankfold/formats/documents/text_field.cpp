#include "rankfold/formats/documents/text_field.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/compress/codec.h"
#include "rankfold/formats/csv/delimited_layout.h"
#include "rankfold/formats/memory_shard_reader.h"
#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {
namespace {

bool has_field(const ShardReader& shard, const TableFormat& format, const std::string& name) {
  TableReader trial({format, {{name}}, Shape::table, true});
  MemoryShardReader head(shard.name(), shard.head(), shard.record_limit());
  try {
    const Layout layout = detect_layout(trial, head.shard_reader());
    // In a list of words, "text" may be one of them.
    if (trial.is_delimited(layout))
      return layout.names.size() > 1 ? std::ranges::none_of(layout.names, is_number)
                                     : count_line_ends(layout.of<DelimitedLayout>().preamble) == 1;
    trial.read_rows(head.shard_reader(), layout, {}, [&](const Row&) {
      if (trial.request.found.records_with[0] > 0) head.shard_reader().stop();
    });
  } catch (const Error&) {  // it has no such column, or the head ends within a record
    trial.request.found.records_with[0] = 0;
  }
  if (head.shard_reader().is_stopped()) return true;
  // A first record that is longer than the head can only be searched.
  return !shard.head_is_all() && trial.request.found.json_records == 0 && looks_like_json(shard) &&
         (name != "text" || shard.head().find("\"text\"") != npos);
}

}  // namespace

bool is_named_as_table(std::string_view path) {
  const std::string name = ascii_lower(
      path.substr(0, path.size() - extension_of(codec_by_extension(std::string(path))).size()));
  return name.ends_with(".csv") || name.ends_with(".tsv");
}

bool is_table_of_documents(const ShardReader& shard, const TextFormat& format) {
  if (!looks_like_json(shard))
    return is_named_as_table(shard.name()) && has_field(shard, format.table, "text");
  if (has_field(shard, format.table, "text")) return true;
  const bool is_json =
      has_field(shard, format.table, "1");  // and not text that starts with a brace
  if (format.json_as_text || !is_json) return false;
  throw Error(shard.name() +
              " is JSON whose first records have no field \"text\"; name the one to read with "
              "--text-field, or give --format text");
}

bool may_be_plain_text(const ShardReader& shard, const TextFormat& format) {
  return !is_named_as_table(shard.name()) && !looks_like_json(shard) &&
         !has_field(shard, format.table, "text");
}

}  // namespace rankfold::detail

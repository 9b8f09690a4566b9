#include "rankfold/table/corpus/corpus_files.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/documents/pubmed.h"
#include "rankfold/formats/documents/text_field.h"

namespace rankfold::detail {
namespace {

using CorpusKind = TextFormat::Kind;

// Other text jobs read such a file's lines, but lines that repeat are not its duplicates.
void refuse_table_without_text(const std::string& file) {
  if (!is_named_as_table(file)) return;
  throw Error(
      file +
      " has no field \"text\"; name the one to read with --text-field, or give --format text");
}

}  // namespace

CorpusKind kind_of_first_file(Input& input, const TextFormat& format) {
  const DocumentReader reader(format, Grain::record);
  const bool is_open = format.kind == CorpusKind::recognized;
  CorpusKind kind = is_open ? CorpusKind::csv : reader.kind_of({});  // no rows suit any output
  const auto find_kind = [&](ShardReader& shard) {
    if (shard.head().empty() || (input.files().size() > 1 && is_beside_pubmed(shard))) return;
    Layout layout;
    reader.detect(shard, layout);
    kind = reader.kind_of(layout);
    if (trim(shard.head()).empty()) return;
    if (is_open && kind == CorpusKind::text) refuse_table_without_text(shard.name());
    shard.stop();
  };
  for (const InputFile& file : input.files()) {
    if (input.look(file, find_kind)) break;
  }
  return input.comm().broadcast(kind);
}

bool CorpusRecords::admits(const TextRecord& record, const ShardReader& shard) {
  if (shard.is_empty() && has_lines_) return false;
  const std::string& file = shard.name();
  if (record.format == CorpusKind::text && !is_chosen_ && file != checked_)
    refuse_table_without_text(checked_ = file);
  if (has_lines_ && record.format != CorpusKind::text)
    throw Error(file +
                " is not plain text, as the first input is, so they cannot be written as one");
  return true;
}

}  // namespace rankfold::detail

// Plain text as documents: a file whole, by lines, or in blocks for mappers that need no lines.

#include "rankfold/formats/documents/plain_text.h"

#include "rankfold/formats/binary/signature.h"
#include "rankfold/formats/documents/pubmed.h"
#include "rankfold/formats/lines.h"
#include "rankfold/formats/table/table_reader.h"
#include "rankfold/text/public/words.h"

namespace rankfold::detail {
namespace {

// The job is failing anyway, so the block can be given again, by lines, to find the place.
[[noreturn]] void fail_within(ShardReader& shard, TextRecord record, VisitDocument visit,
                              const std::exception& cause) {
  const std::string_view block = record.text;
  for_each_line(block, [&](std::string_view line) {
    record.text = line;
    shard.guard(line.data(), [&] { visit(record); });
  });
  throw Error(shard.place_of(block.data()) + " or below: " + cause.what());
}

void read_whole(ShardReader& shard, TextRecord record, VisitDocument visit) {
  if (!shard.is_first()) return;
  while (shard.fill()) continue;
  record.text = shard.view();
  shard.guard(record.text.data(), [&] { visit(record); });
  shard.consume(record.text.size());
  ++shard.records;
}

class PlainText final : public Format<VisitDocument> {
 public:
  PlainText(const TextFormat& format, Grain grain)
      : is_chosen_(format.kind == TextFormat::Kind::text),
        takes_markup_(format.json_as_text),
        is_one_record_(format.file_is_one_record),
        document_per_line_(format.document_per_line),
        grain_(document_per_line_ ? Grain::record : grain) {}

  void detect(ShardReader& shard, Layout& /*layout*/) const override {
    if (is_chosen_) return;
    if (!takes_markup_) refuse_other_xml_of_nlm(shard);
    refuse_unmarked_utf16(shard);
    refuse_binary(shard, "text; --format text reads it as it is");
  }

  RowSummary summarize(ShardReader& shard, const Layout& /*layout*/) const override {
    return summarize_lines(shard, document_per_line_);
  }

  std::size_t whole_records(ShardReader& /*shard*/, const Layout& /*layout*/, std::string_view text,
                            RowState& /*state*/) const override {
    return through_last_cut(text, grain_ == Grain::words ? Cut::words : Cut::lines);
  }

  bool can_be_cut(const Layout& /*layout*/) const override { return !is_one_record_; }

  void read(ShardReader& shard, const Layout& /*layout*/, RowState state,
            VisitDocument visit) override {
    shard.format = "text";
    TextRecord record{shard.name(), {}, TextFormat::Kind::text};
    if (is_one_record_) return read_whole(shard, record, visit);
    if (shard.is_empty() && !document_per_line_) visit(record);  // still a document
    if (grain_ == Grain::record) {
      std::string place;
      return read_lines(
          shard,
          [&](std::string_view line) {
            if (document_per_line_) record.id = place = shard.line_name(line.data());
            record.text = line;
            visit(record);
            ++shard.records;
          },
          state.line);
    }
    read_text_blocks(shard, grain_ == Grain::words ? Cut::words : Cut::lines,
                     [&](std::string_view block) {
                       record.text = block;
                       try {
                         visit(record);
                       } catch (const BadRecord& bad) {
                         fail_within(shard, record, visit, bad);
                       }
                     });
  }

 private:
  bool is_chosen_;
  bool takes_markup_;
  bool is_one_record_;
  bool document_per_line_;
  Grain grain_;
};

}  // namespace

std::unique_ptr<Format<VisitDocument>> plain_text_format(const TextFormat& format, Grain grain) {
  return std::make_unique<PlainText>(format, grain);
}

}  // namespace rankfold::detail

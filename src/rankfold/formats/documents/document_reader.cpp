// The formats of corpora, in the order in which they are tried on a file.

#include "rankfold/formats/documents/document_reader.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/documents/dblp.h"
#include "rankfold/formats/documents/gigaword.h"
#include "rankfold/formats/documents/mediawiki.h"
#include "rankfold/formats/documents/medline.h"
#include "rankfold/formats/documents/plain_text.h"
#include "rankfold/formats/documents/pubmed.h"
#include "rankfold/formats/documents/text_field.h"
#include "rankfold/formats/documents/wex.h"
#include "rankfold/formats/hadoop/sequence_file.h"
#include "rankfold/formats/hadoop/writable.h"
#include "rankfold/formats/lines.h"
#include "rankfold/formats/parquet/parquet.h"
#include "rankfold/formats/table/row_view.h"

namespace rankfold::detail {
namespace {

using TextKind = TextFormat::Kind;

// A format whose records hold a text among other things.
class PickedText : public Format<VisitDocument> {
 public:
  PickedText(DocumentReader& reader, TextFormat format)
      : reader_(reader), format_(std::move(format)) {}

 protected:
  void give(VisitDocument visit, const TextRecord& record) {
    visit(record);
    ++reader_.found.records;
    reader_.found.records_with_text += trim(record.text).empty() ? 0U : 1U;
  }

  template <class Parse>
  static void for_each_row(ShardReader& shard, const char* name, Parse parse) {
    shard.format = name;
    read_lines(shard, [&](std::string_view line) {
      if (trim(line).empty()) return;
      parse(line);
      ++shard.records;
    });
  }

  DocumentReader& reader_;
  TextFormat format_;
};

struct SequenceFileDocuments final : PickedText {
  using PickedText::PickedText;
  bool recognizes(const ShardReader& shard) const override {
    return looks_like_sequence_file(shard);
  }
  bool can_be_cut(const Layout& /*layout*/) const override { return false; }
  void read(ShardReader& shard, const Layout& /*layout*/, RowState /*state*/,
            VisitDocument visit) override {
    if (shard.head().empty()) return;
    shard.format = "sequencefile";
    SequenceFile file(shard);
    const std::string entry = format_.text_field.empty() ? "content" : format_.text_field;
    const bool is_map = file.value_type().ends_with("MapWritable");
    file.read([&](std::string_view key, std::string_view value) {
      const std::string text = is_map ? map_writable_entry(value, entry).value_or("")
                                      : writable_content(file.value_type(), value);
      give(visit, {writable_content(file.key_type(), key), text, TextKind::sequencefile});
    });
  }
};

struct TableDocuments final : PickedText {
  using PickedText::PickedText;
  bool recognizes(const ShardReader& shard) const override {
    return !format_.text_field.empty() || !format_.id_field.empty() || looks_like_parquet(shard) ||
           looks_like_warc(shard) || is_table_of_documents(shard, format_);
  }
  void detect(ShardReader& shard, Layout& layout) const override {
    reader_.table.detect(shard, layout);
  }
  RowSummary summarize(ShardReader& shard, const Layout& layout) const override {
    return reader_.table.summarize(shard, layout);
  }
  std::size_t whole_records(ShardReader& shard, const Layout& layout, std::string_view text,
                            RowState& state) const override {
    return reader_.table.whole_records(shard, layout, text, state);
  }
  bool can_be_cut(const Layout& layout) const override { return reader_.table.can_be_cut(layout); }
  void read(ShardReader& shard, const Layout& layout, RowState state,
            VisitDocument visit) override {
    const TextKind usual = TableReader::is_parquet(layout) ? TextKind::parquet : TextKind::csv;
    const TextKind kind = format_.kind == TextKind::recognized ? usual : format_.kind;
    reader_.table.read_rows(shard, layout, state, [&](const Row& row) {
      if (format_.id_field.empty())
        return give(visit, {RowView::of(row).id_of(row), row.text(0), kind});
      if (row.text(1).empty()) throw BadRecord("the --id-field is empty");
      give(visit, {row.text(1), row.text(0), kind});
    });
  }
};

struct GigawordDocuments final : PickedText {
  using PickedText::PickedText;
  bool recognizes(const ShardReader& shard) const override { return looks_like_gigaword(shard); }
  std::size_t whole_records(ShardReader& /*shard*/, const Layout& /*layout*/, std::string_view text,
                            RowState& /*state*/) const override {
    return before_last_gigaword_document(text);
  }
  void read(ShardReader& shard, const Layout& /*layout*/, RowState /*state*/,
            VisitDocument visit) override {
    shard.format = "gigaword";
    read_gigaword(shard, [&](std::string_view id, std::string_view text) {
      give(visit, {id, text, TextKind::gigaword});
    });
  }
};

struct MediaWikiDocuments final : PickedText {
  using PickedText::PickedText;
  bool recognizes(const ShardReader& shard) const override {
    return mediawiki_pages.recognizes(shard);
  }
  std::size_t whole_records(ShardReader& /*shard*/, const Layout& /*layout*/, std::string_view text,
                            RowState& /*state*/) const override {
    return mediawiki_pages.whole_records(text);
  }
  void read(ShardReader& shard, const Layout& /*layout*/, RowState /*state*/,
            VisitDocument visit) override {
    read_wiki_pages(shard, [&](const WikiPage& page) {
      if (page.is_redirect) return;
      give(visit, {page.title, page.text, TextKind::mediawiki});
      ++shard.records;
    });
  }
};

struct PubMedDocuments final : PickedText {
  using PickedText::PickedText;
  bool recognizes(const ShardReader& shard) const override {
    return looks_like_pubmed(shard) || (reader_.outdated_citations && is_beside_pubmed(shard));
  }
  std::size_t whole_records(ShardReader& shard, const Layout& /*layout*/, std::string_view text,
                            RowState& /*state*/) const override {
    return whole_pubmed_records(shard, text);
  }
  void read(ShardReader& shard, const Layout& /*layout*/, RowState /*state*/,
            VisitDocument visit) override {
    if (!reader_.outdated_citations)
      throw Error(shard.name() +
                  " is PubMed's, but the first input is not; put it first, so that its citations "
                  "can be compared");
    read_pubmed(shard, *reader_.outdated_citations,
                [&](std::string_view pmid, std::string_view abstract) {
                  give(visit, {pmid, abstract, TextKind::pubmed});
                  ++shard.records;
                });
  }
};

struct MedlineDocuments final : PickedText {
  using PickedText::PickedText;
  static bool is_article(std::string_view line) {
    return all_digits(trim(take_until(line, "\t"))) && trim(line).starts_with('{');
  }
  bool recognizes(const ShardReader& shard) const override { return most_lines(shard, is_article); }
  void read(ShardReader& shard, const Layout& /*layout*/, RowState /*state*/,
            VisitDocument visit) override {
    MedlineArticle article(shard);
    std::string text;
    for_each_row(shard, "medline", [&](std::string_view line) {
      if (!is_article(line))
        throw BadRecord("not a PMID, a tab and JSON, as --format medline needs: " + excerpt(line));
      const std::string_view number = trim(take_until(line, "\t"));
      article.parse(line);
      article.abstract(text);
      give(visit, {number, text, TextKind::medline});
    });
  }
};

struct WexDocuments final : PickedText {
  using PickedText::PickedText;
  bool recognizes(const ShardReader& shard) const override { return looks_like_wex(shard); }
  void read(ShardReader& shard, const Layout& /*layout*/, RowState /*state*/,
            VisitDocument visit) override {
    std::string id;
    std::string text;
    for_each_row(shard, "wex", [&](std::string_view line) {
      const WexRow row = parse_wex_row(line);
      give(visit, {unescape_wex(row.title, id), unescape_wex(row.text, text), TextKind::wex});
    });
  }
};

struct DblpDocuments final : PickedText {
  using PickedText::PickedText;
  bool recognizes(const ShardReader& shard) const override {
    return most_lines(shard, looks_like_dblp);
  }
  void read(ShardReader& shard, const Layout& /*layout*/, RowState /*state*/,
            VisitDocument visit) override {
    DblpEntry entry;
    for_each_row(shard, "dblp", [&](std::string_view line) {
      entry.parse(line);
      give(visit, {entry.id, entry.title, TextKind::dblp, entry.authors});
    });
  }
};

}  // namespace

TableRequest table_request_for(const TextFormat& format) {
  TableFormat table = format.table;
  if (format.kind == TextKind::csv) table.kind = TableFormat::Kind::csv;
  if (format.kind == TextKind::tsv) table.kind = TableFormat::Kind::tsv;
  if (format.kind == TextKind::jsonl) table.kind = TableFormat::Kind::jsonl;
  if (format.kind == TextKind::parquet) table.kind = TableFormat::Kind::parquet;
  if (format.kind == TextKind::wet) table.kind = TableFormat::Kind::wet;
  std::vector<Field> fields{
      {format.text_field.empty() ? "text" : format.text_field, Field::Use::text, "--text-field"}};
  if (!format.id_field.empty()) fields.push_back({format.id_field, Field::Use::text, "--id-field"});
  return {.format = table,
          .fields = fields,
          .keep_empty = true,
          .numbers_lines = format.id_field.empty(),
          .joins_strings = true};
}

DocumentReader::DocumentReader(const TextFormat& format, Grain grain)
    : table(table_request_for(format)) {
  const auto offer = [&](std::initializer_list<TextKind> kinds, std::unique_ptr<Format> reader) {
    if (format.kind != TextKind::recognized && std::ranges::count(kinds, format.kind) == 0) return;
    add(std::move(reader));
    kinds_.push_back(*kinds.begin());
  };
  offer({TextKind::sequencefile}, std::make_unique<SequenceFileDocuments>(*this, format));
  offer({TextKind::csv, TextKind::tsv, TextKind::jsonl, TextKind::parquet, TextKind::wet},
        std::make_unique<TableDocuments>(*this, format));
  offer({TextKind::gigaword}, std::make_unique<GigawordDocuments>(*this, format));
  offer({TextKind::mediawiki}, std::make_unique<MediaWikiDocuments>(*this, format));
  offer({TextKind::pubmed}, std::make_unique<PubMedDocuments>(*this, format));
  offer({TextKind::medline}, std::make_unique<MedlineDocuments>(*this, format));
  offer({TextKind::wex}, std::make_unique<WexDocuments>(*this, format));
  offer({TextKind::dblp}, std::make_unique<DblpDocuments>(*this, format));
  offer({TextKind::text}, plain_text_format(format, grain));
}

}  // namespace rankfold::detail

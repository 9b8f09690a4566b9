// Reads test sets, whose files may each have another format and other fields.

#include "rankfold/table/corpus/test_set.h"

#include <fmt/format.h>

#include "rankfold/columns/text/json_text.h"
#include "rankfold/dataset/public/accumulator.h"
#include "rankfold/formats/documents/document_reader.h"
#include "rankfold/formats/documents/text_field.h"
#include "rankfold/formats/json/json_scanner.h"
#include "rankfold/formats/parquet/parquet.h"
#include "rankfold/input/read_format.h"
#include "rankfold/job/public/job.h"
#include "rankfold/text/ngram_hasher.h"

namespace rankfold::detail {
namespace {

// The texts of one record.
using VisitPassages = FunctionRef<void(std::span<const std::string>)>;

void append_json_strings(std::string_view value, std::vector<std::string>& strings) {
  if (value.starts_with('"')) {
    Bytes text;
    append_json_cell(text, value);
    strings.emplace_back(text.view());
  } else if (value.starts_with('[') || value.starts_with('{')) {
    for_each_json_member(value, [&](std::string_view, std::string_view member) {
      append_json_strings(member, strings);
    });
  }
}

// Passes all but reading on to another format.
template <class Reader>
class TestSetFormat : public Format<VisitPassages> {
 public:
  template <class... Arguments>
  explicit TestSetFormat(Arguments... arguments) : reader_(std::move(arguments)...) {}

  void detect(ShardReader& shard, Layout& layout) const override { reader_.detect(shard, layout); }
  RowSummary summarize(ShardReader& shard, const Layout& layout) const override {
    return reader_.summarize(shard, layout);
  }
  std::size_t whole_records(ShardReader& shard, const Layout& layout, std::string_view text,
                            RowState& state) const override {
    return reader_.whole_records(shard, layout, text, state);
  }
  bool can_be_cut(const Layout& layout) const override { return reader_.can_be_cut(layout); }

 protected:
  Reader reader_;
  std::vector<std::string> texts_;
};

class TestTable final : public TestSetFormat<TableReader> {
 public:
  TestTable() : TestSetFormat(TableRequest{}) {}

  bool recognizes(const ShardReader& shard) const override {
    return looks_like_parquet(shard) || looks_like_json(shard) || is_named_as_table(shard.name());
  }

  // A test set's text is no less a leak for standing in a field of another name, so all are read.
  void read(ShardReader& shard, const Layout& layout, RowState state,
            VisitPassages visit) override {
    std::vector<CellView> cells;
    if (shard.is_first() && !layout.names.empty()) visit_if_passages(layout.names, visit);
    reader_.read(shard, layout, state, [&](SourceBatch& batch) {
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        texts_.clear();
        batch.cells_of(row, cells);
        for (const auto& [type, cell] : cells)
          type == CellType::json || batch.kind == TableKind::json
              ? append_json_strings(trim(cell), texts_)
              : void(texts_.emplace_back(cell));
        visit(texts_);
      }
    });
  }

 private:
  // What was taken for a header may be a first row of passages.
  static void visit_if_passages(const std::vector<std::string>& names, VisitPassages visit) {
    if (std::ranges::any_of(names, [](const std::string& name) { return name.size() > 40; }))
      visit(names);
  }
};

class TestDocuments final : public TestSetFormat<DocumentReader> {
 public:
  TestDocuments() : TestSetFormat(TextFormat{}, Grain::record) {}

  void read(ShardReader& shard, const Layout& layout, RowState state,
            VisitPassages visit) override {
    reader_.read(shard, layout, state, [&](const TextRecord& record) {
      texts_.assign(1, std::string(record.text));
      visit(texts_);
    });
  }
};

}  // namespace

HashSet read_test_ngrams(Job& job, const std::vector<std::string>& paths, std::size_t words) {
  Input& input = job.input(paths);
  input.set_auxiliary();
  FormatList<VisitPassages> formats(&Layout::test_set_format);
  formats.add(std::make_unique<TestTable>());
  formats.add(std::make_unique<TestDocuments>());
  using Texts = std::span<const std::string>;
  const Source<Texts> records(job.engine(), [&](Observer& observer, Source<Texts>::Visit visit) {
    read_format<VisitPassages>(input, formats, observer, [&](Texts texts) { visit(texts); });
  });

  NgramHasher hasher(words);
  Accumulator<std::uint64_t> too_short(job.engine(), 0, std::plus{});
  HashSet ngrams = records.distinct<std::string>([&](Texts texts, auto& emit) {
    bool has_ngrams = false;
    for (const std::string& text : texts)
      hasher.hash(text, [&](std::span<const std::uint64_t> hashes) {
        has_ngrams |= !hashes.empty();
        for (const std::uint64_t& hash : hashes) emit(bytes_of(&hash));
      });
    const auto has_text = [](const std::string& text) { return !trim(text).empty(); };
    *too_short += !has_ngrams && std::ranges::any_of(texts, has_text) ? 1U : 0U;
  });
  if (ngrams.size() == 0)
    throw Error(
        fmt::format("{} has no text of {} words, so --against would find nothing; a lower "
                    "--against-ngrams finds shorter passages",
                    paths[0], words));
  if (const std::uint64_t count = too_short.total(); count > 0)
    job.note(fmt::format("not sought, for having under {} words: {} of the test set", words,
                         show_count(count, "record")));
  return ngrams;
}

}  // namespace rankfold::detail

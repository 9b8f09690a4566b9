// Reads a corpus twice: once for the job, and once to write the records that it keeps, with their
// bytes.

#include "rankfold/table/stored_documents.h"

#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/checkpoint/journal.h"
#include "rankfold/formats/documents/document_reader.h"
#include "rankfold/formats/documents/pubmed.h"
#include "rankfold/formats/documents/text_field.h"
#include "rankfold/formats/parquet/parquet.h"
#include "rankfold/formats/table/row_view.h"
#include "rankfold/input/conclude.h"
#include "rankfold/input/read_format.h"
#include "rankfold/job/documents.h"
#include "rankfold/output/ordered/ordered_writer.h"
#include "rankfold/table/execution.h"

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

class RowsAsDocuments final : public StoredDocuments {
 public:
  RowsAsDocuments(Engine& engine, Input& input, const TextFormat& format, bool has_ids,
                  Output& output)
      : engine_(engine), input_(input), output_(output), has_ids_(has_ids) {
    output.asked_format();  // refuses a wrong name before any work
    input.keep_pipes(UINT64_MAX);
    TableRequest request = table_request_for(format);
    if (!format.id_field.empty()) id_field_ = request.fields[1];
    const bool numbers_lines = std::exchange(request.numbers_lines, false) && has_ids;
    table_ = std::make_shared<Query>(Query{ReadStep{&input, request}});
    request.numbers_lines = numbers_lines;
    rows_ = open_rows(engine, std::make_shared<Query>(Query{ReadStep{&input, request}}),
                      request.fields, true);
  }

  void read(Observer& observer, Visit visit) override {
    std::string place;
    rows_.read(observer, [&](const Row& row) {
      if (id_field_ && row.text(1).empty()) throw BadRecord("the --id-field is empty");
      if (has_ids_ && !id_field_) place = RowView::of(row).id_of(row);
      visit({id_field_ ? row.text(1) : place, row.text(0), CorpusKind::csv});
    });
  }
  void conclude() override { rows_.conclude(); }

  // Nothing of this is worth a checkpoint.
  void write_without(Pairs& positions, std::optional<SegmentSizes> sizes) override {
    positions.own(Order::any);
    const ScopedValue<Journal*> unsaved(engine_.journal, nullptr);
    const auto on_trial = input_.read_uncounted();
    if (input_.facts().has_pipe) sizes.reset();
    write_query(engine_,
                std::make_shared<Query>(
                    Query{ExceptStep{&positions, std::move(sizes), id_field_}, {table_}}),
                output_);
  }

 private:
  Engine& engine_;
  Input& input_;
  Output& output_;
  bool has_ids_;
  std::optional<Field> id_field_;
  std::shared_ptr<const Query> table_;
  QueryRows rows_;
};

// Only plain text can be written again.
class OtherDocuments final : public StoredDocuments {
 public:
  OtherDocuments(Engine& engine, Input& input, const TextFormat& format, bool is_text,
                 Output& output)
      : engine_(engine),
        input_(input),
        reader_(open_documents(engine, input, format, Grain::record)),
        is_chosen_(format.kind == CorpusKind::text),
        is_text_(is_text),
        output_(output) {
    if (!is_text) return;
    output.check_takes_any_bytes();
    if (is_named_parquet(ascii_lower(output.name())))
      throw UsageError("lines of text cannot be written as Parquet");
    if (!output.options().partition_by.empty() || output.options().part_bytes > 0)
      throw UsageError(
          "--partition-by and --part-bytes are for tables, and the input is lines of text");
    if (input.facts().has_pipe) piped_.emplace(engine);
  }

  bool can_be_written() const override { return is_text_; }

  void read(Observer& observer, Visit visit) override {
    ForwardingObserver forwarding(observer, [&](std::uint32_t number) {
      if (piped_) piped_->start_segment(number);
    });
    read_records(forwarding, [&](const TextRecord& record) {
      if (piped_) piped_->add_raw("", with_its_end(record.text));
      visit(record);
    });
  }
  void conclude() override { detail::conclude(input_, *reader_); }

  void write_without(Pairs& positions, std::optional<SegmentSizes> sizes) override {
    if (!sizes) {
      OnSegment counter(
          [&counted = sizes.emplace()](std::uint32_t number) { counted.emplace_back(number, 0); });
      read_lines_again(counter, [&](std::string_view) { ++sizes->back().second; });
    }
    PlacedValues placed(*sizes, positions);
    const Phase phase(engine_.report, "write");
    OrderedWriter writer(engine_, output_, "", &output_.lines_written());
    ForwardingObserver follower(writer,
                                [&](std::uint32_t number) { placed.start_segment(number); });
    read_lines_again(follower, [&](std::string_view line) {
      bool is_kept = true;
      placed.next([&](std::uint64_t, std::string_view) { is_kept = false; });
      if (!is_kept) return;
      writer.text().append(line);
      if (line.empty() || !is_line_end(line.back())) writer.text().push_back('\n');
      writer.appended();
    });
    placed.finish();
    writer.finish();
  }

 private:
  void read_lines_again(Observer& observer, FunctionRef<void(std::string_view)> visit) {
    if (piped_)
      return piped_->scan(Spool::Reader::keep, observer,
                          [&](const EncodedPair& kept) { visit(kept.value); });
    const auto on_trial = input_.read_uncounted();
    read_records(observer, [&](const TextRecord& record) { visit(with_its_end(record.text)); });
  }

  void read_records(Observer& observer, Visit visit) {
    const CheckpointedVariable of_documents(engine_, reader_->found, std::plus{});
    const CheckpointedVariable of_tables(engine_, reader_->table.request.found, std::plus{});
    std::string checked;
    read_format<VisitDocument>(input_, *reader_, observer, [&](const TextRecord& record) {
      if (reader_->current->is_empty() && is_text_) return;  // it is a document, but has no line
      const std::string& file = reader_->current->name();
      if (record.format == CorpusKind::text && !is_chosen_ && file != checked)
        refuse_table_without_text(checked = file);
      if (is_text_ && record.format != CorpusKind::text)
        throw Error(file +
                    " is not plain text, as the first input is, so they cannot be written as one");
      visit(record);
    });
  }
  std::string_view with_its_end(std::string_view line) const {
    const std::string_view view = reader_->current->view();
    const std::string_view after(line.data() + line.size(), view.data() + view.size());
    return {line.data(),
            line.size() + (after.starts_with("\r\n") ? 2 : std::min<std::size_t>(after.size(), 1))};
  }

  Engine& engine_;
  Input& input_;
  std::shared_ptr<DocumentReader> reader_;
  bool is_chosen_;
  bool is_text_;
  Output& output_;
  std::optional<LocalPairs> piped_;
};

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

}  // namespace

std::unique_ptr<StoredDocuments> StoredDocuments::open(Engine& engine, Input& input,
                                                       const TextFormat& format, bool has_ids,
                                                       Output& output) {
  // 0.2.0 saved signatures of other words.
  if (engine.journal != nullptr) engine.journal->follows_plan("a corpus");
  const CorpusKind kind = kind_of_first_file(input, format);
  if (kind == CorpusKind::csv)
    return std::make_unique<RowsAsDocuments>(engine, input, format, has_ids, output);
  TextFormat by_line = format;
  by_line.document_per_line = has_ids && !format.file_is_one_record;
  const bool has_lines = kind == CorpusKind::text && !format.file_is_one_record;
  return std::make_unique<OtherDocuments>(engine, input, by_line, has_lines, output);
}

}  // namespace rankfold::detail

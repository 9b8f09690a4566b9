// A corpus is a scan of the command line's inputs, as rows or as documents.

#include "rankfold/table/public/corpus.h"

#include "rankfold/checkpoint/journal.h"
#include "rankfold/formats/table/row_view.h"
#include "rankfold/input/conclude.h"
#include "rankfold/input/read_format.h"
#include "rankfold/job/documents.h"
#include "rankfold/table/corpus/corpus_files.h"
#include "rankfold/table/execution.h"

namespace rankfold {

using namespace detail;

namespace {

bool has_lines(TextFormat::Kind kind, const TextFormat& format) {
  return kind == TextFormat::Kind::text && !format.file_is_one_record;
}

Query scan_of_corpus(Job& job, TextFormat::Kind kind, const TextFormat& format) {
  if (kind != TextFormat::Kind::csv)
    return {DocumentsStep{&job.input(), format, has_lines(kind, format)}};
  job.output().asked_format();  // refuses a wrong name before any work
  TableRequest request = table_request_for(format);
  request.numbers_lines = request.joins_strings = false;
  return {ReadStep{&job.input(), std::move(request)}};
}

}  // namespace

Corpus::Corpus(Job& job, const TextFormat& format, Ids ids)
    : job_(job),
      format_(format),
      has_ids_(ids == Ids::used),
      kind_(kind_of_first_file(job.input(), format)),
      table_(job.engine(), scan_of_corpus(job, kind_, format)) {
  // 0.2.0 saved signatures of other words.
  if (job.engine().journal != nullptr) job.engine().journal->follows_plan("a corpus");
}

DocumentFields Corpus::fields() const {
  return kind_ == TextFormat::Kind::csv ? DocumentFields{format_.text_field, format_.id_field}
                                        : DocumentFields{};
}

bool Corpus::can_be_written() const {
  return kind_ == TextFormat::Kind::csv || has_lines(kind_, format_);
}

Source<TextRecord> Corpus::records() {
  job_.input().keep_pipes(UINT64_MAX);
  const auto [read_all, conclude] =
      kind_ == TextFormat::Kind::csv ? rows_as_records() : other_records();
  const auto read = [this, read_all = read_all](Observer& observer,
                                                Source<TextRecord>::Visit visit) {
    PlacedValues::SegmentSizes sizes;
    ForwardingObserver counter(observer,
                               [&](std::uint32_t number) { sizes.emplace_back(number, 0); });
    read_all(counter, [&](const TextRecord& record) {
      try {
        visit(record);
      } catch (const BadRecord& bad) {  // skipping it in one pass alone would shift the positions
        throw UnskippableRecord(bad.what());
      }
      ++sizes.back().second;
    });
    // With barriers, or from a pipe, the next pass may give the ranks other parts.
    if (observer.barriers == nullptr && !job_.input().facts().has_pipe) sizes_ = std::move(sizes);
  };
  return {job_.engine(), read, conclude};
}

Corpus::RecordPass Corpus::rows_as_records() const {
  TableRequest request = table_request_for(format_);
  request.numbers_lines &= has_ids_;
  const QueryRows rows =
      open_rows(job_.engine(), std::make_shared<Query>(Query{ReadStep{&job_.input(), request}}),
                request.fields, true);
  const auto read = [this, rows](Observer& observer, Source<TextRecord>::Visit visit) {
    const bool has_id_field = !format_.id_field.empty();
    std::string place;
    rows.read(observer, [&](const Row& row) {
      if (has_id_field && row.text(1).empty()) throw BadRecord("the --id-field is empty");
      if (has_ids_ && !has_id_field) place = RowView::of(row).id_of(row);
      visit({has_id_field ? row.text(1) : place, row.text(0), TextFormat::Kind::csv});
    });
  };
  return {read, rows.conclude};
}

Corpus::RecordPass Corpus::other_records() const {
  Input& input = job_.input();
  TextFormat format = format_;
  format.document_per_line = has_ids_ && !format.file_is_one_record;
  const auto reader = open_documents(job_.engine(), input, format, Grain::record);
  const auto read = [this, &input, reader](Observer& observer, Source<TextRecord>::Visit visit) {
    CorpusRecords records(format_, has_lines(kind_, format_));
    read_documents(job_.engine(), input, *reader, observer, [&](const TextRecord& record) {
      if (records.admits(record, *reader->current)) visit(record);
    });
  };
  return {read, [&input, reader] { detail::conclude(input, *reader); }};
}

// Nothing of this is worth a checkpoint.
void Corpus::write_without(Pairs& left_out) {
  Engine& engine = job_.engine();
  const auto operation = engine.comm.agreement().operation("write_without()");
  require(can_be_written(), "the corpus is in a format that can be written");
  left_out.own(Order::any);
  const ScopedValue<Journal*> unsaved(engine.journal, nullptr);
  const auto on_trial = job_.input().read_uncounted();
  ExceptStep except{&left_out, sizes_};
  if (!fields().id.empty()) except.required = Field{fields().id, Field::Use::text, "--id-field"};
  write_query(engine, std::make_shared<Query>(Query{std::move(except), {table_.query_}}),
              job_.output());
}

}  // namespace rankfold

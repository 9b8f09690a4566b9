// Job's sources.

#include "rankfold/formats/lines.h"
#include "rankfold/input/table_input.h"
#include "rankfold/job/public/job.h"

namespace rankfold {
namespace {

template <class Item, class Reader>
Source<Item> source_of(Engine& engine, Input& input, std::shared_ptr<Reader> reader) {
  return {engine,
          [&input, reader](Listener& listener, auto visit) {
            read_with_state(input, *reader, listener, visit);
          },
          [&input, reader] { conclude(input, *reader); }};
}

}  // namespace

Source<TextRecord> Job::records(const TextFormat& format, Grain grain) {
  if (settings_.skip_bad)
    grain = Grain::record;  // what is skipped must not depend on where blocks end
  return source_of<TextRecord>(engine_, input(), std::make_shared<DocumentReader>(format, grain));
}

Source<std::string_view> Job::text(const TextFormat& format) {
  const Source<TextRecord> documents = records(format, Grain::words);
  return {engine_,
          [documents](Listener& listener, auto visit) {
            documents.for_each(Order::needed, listener,
                               [&](const TextRecord& record) { visit(record.text); });
          },
          [documents] { documents.conclude(); }};
}

Source<std::string_view> Job::lines(Input& input) {
  return {engine_, [&input](Listener& listener, auto visit) {
            input.read(listener, [&](Piece& piece, const Shard&) {
              read_lines(piece, [&](std::string_view line) {
                visit(line);
                ++piece.records;
              });
            });
          }};
}

Source<Row> Job::rows(Input& input, const TableFormat& format, std::vector<Field> fields,
                      bool keep_empty) {
  return source_of<Row>(engine_, input,
                        std::make_shared<TableReader>(format, std::move(fields), keep_empty));
}

Terms Job::terms(const Analysis& analysis) {
  std::vector<std::string> stop_words;
  if (analysis.stopwords == "english") {
    stop_words = english_stop_words();
  } else if (analysis.stopwords != "none") {
    const auto words_of = [&](std::string_view line, auto& emit) {
      if (analysis.needs_unicode()) require_utf8(line);
      if (line.starts_with('#')) return;
      // Snowball's lists have | comments.
      for_each_word(take_until(line, "|"), [&](std::string_view word) {
        for (const std::string_view part : split(word, ",")) emit(part.empty() ? word : part);
      });
    };
    for (auto& entry :
         lines(input({analysis.stopwords})).distinct<std::string>(words_of).broadcast())
      stop_words.push_back(std::move(entry.first));
  }
  return {engine_, analysis, stop_words};
}

}  // namespace rankfold

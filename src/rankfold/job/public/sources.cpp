// The sources that a Job offers, each as a pass of one format over an Input.

#include "rankfold/base/require.h"
#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/comm/own_part.h"
#include "rankfold/dataset/array_reader.h"
#include "rankfold/formats/lines.h"
#include "rankfold/formats/markers.h"
#include "rankfold/input/conclude.h"
#include "rankfold/input/measured_records.h"
#include "rankfold/input/read_format.h"
#include "rankfold/job/documents.h"
#include "rankfold/job/public/job.h"
#include "rankfold/text/public/words.h"

namespace rankfold {

using namespace detail;

namespace {

Source<Row> rows_for(Engine& engine, Input& input, TableRequest request) {
  const auto reader = std::make_shared<TableReader>(std::move(request));
  return {engine,
          [&engine, &input, reader](Observer& observer, auto visit) {
            const CheckpointedVariable findings(engine, reader->request.found, std::plus{});
            read_rows(input, *reader, observer, visit);
          },
          [&input, reader] { conclude(input, *reader); }};
}

}  // namespace

Source<TextRecord> Job::records(const TextFormat& format, Grain grain) {
  // What is skipped must not depend on where blocks end.
  Input& files = input();
  const auto reader =
      open_documents(engine(), files, format, settings().skip_bad ? Grain::record : grain);
  return {engine(),
          [this, &files, reader](Observer& observer, auto visit) {
            read_documents(engine(), files, *reader, observer, visit);
          },
          [&files, reader] { conclude(files, *reader); }};
}

Source<std::string_view> Job::text(const TextFormat& format) {
  Input& files = input();
  const auto reader =
      open_documents(engine(), files, format, settings().skip_bad ? Grain::record : Grain::words);
  return {engine(),
          [this, &files, reader](Observer& observer, auto visit) {
            read_documents(engine(), files, *reader, observer,
                           [&](const TextRecord& record) { visit(record.text); });
          },
          [&files, reader] { conclude(files, *reader); }};
}

Source<std::string_view> Job::lines(Input& input) {
  return {engine(), [&input](Observer& observer, auto visit) {
            const auto read = [&](ShardReader& shard, const ShardInfo&) {
              read_lines(shard, [&](std::string_view line) {
                visit(line);
                ++shard.records;
              });
            };
            const Sniffer by_lines;
            input.read(observer, read, &by_lines);
          }};
}

Source<Row> Job::rows(Input& input, const TableFormat& format, std::vector<Field> fields,
                      bool keep_empty) {
  return rows_for(engine(), input, {format, std::move(fields), Shape::table, keep_empty});
}

Source<Row> Job::values(const TableFormat& format, const Field& field) {
  return rows_for(engine(), input(), {.format = format, .fields = {field}, .merges_repeats = true});
}

Source<std::string_view> Job::fixed_records(Input& input, std::size_t bytes) {
  require(bytes > 0, "a record has at least one byte");
  return {engine(), [&input, bytes](Observer& observer, auto visit) {
            const auto read = [&](ShardReader& shard, const ShardInfo&) {
              read_fixed(shard, bytes, visit);
            };
            input.read(observer, read, nullptr, Content::binary);
          }};
}

Source<std::string_view> Job::records_between(Input& input, std::string delimiter) {
  require(!delimiter.empty(), "the delimiter has at least one byte");
  return {engine(), [&input, delimiter = std::move(delimiter)](Observer& observer, auto visit) {
            const auto read = [&](ShardReader& shard, const ShardInfo&) {
              read_between(shard, delimiter, visit);
            };
            input.read(observer, read, nullptr, Content::binary);
          }};
}

Source<std::string_view> Job::records_of(Input& input, RecordFormat format) {
  require(format.length != nullptr, "the format has a function for the length");
  const auto read_all = std::make_shared<bool>(true);
  return {engine(),
          [&input, format = std::move(format), read_all](Observer& observer, auto visit) {
            *read_all = read_measured_records(input, format, observer, visit);
          },
          [&input, read_all] {
            if (input.comm().any(!*read_all))
              throw Error("the job's format measured the same bytes in different ways");
          }};
}

void Job::read_slice(Input& input, const ArraySlice& slice, Element element, Observer& observer,
                     VisitBlock visit) {
  read_array_slice(engine(), input, slice, element, observer, visit);
}

void Job::in_chunks(std::uint64_t count, Observer& observer,
                    FunctionRef<void(std::uint64_t)> visit) {
  constexpr std::uint64_t chunk = 1024;
  const auto local = comm().agreement().forbid_collectives();
  observer.start_segment(static_cast<std::uint32_t>(comm().rank()));
  for (std::uint64_t done = 0; done < count; done += chunk) {
    visit(std::min(chunk, count - done));
    engine().report.progress().set_fraction(static_cast<double>(done) / static_cast<double>(count));
    comm().poll();
    observer.consumed(16 * chunk);  // as if each were read from a short line
  }
}

Source<std::uint64_t> Job::range(std::uint64_t count) {
  return {engine(), [this, part = own_part(comm(), count)](Observer& observer, auto visit) {
            std::uint64_t next = part.first;
            in_chunks(part.second - part.first, observer, [&](std::uint64_t some) {
              for (; some > 0; --some) visit(next++);
            });
          }};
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
    Input& list = input({analysis.stopwords});
    list.set_auxiliary();
    for (auto& entry : lines(list).distinct<std::string>(words_of).broadcast())
      stop_words.push_back(std::move(entry.first));
  }
  return {engine(), analysis, stop_words};
}

}  // namespace rankfold

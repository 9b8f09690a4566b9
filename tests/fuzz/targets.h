#pragma once

// The targets of `./dev fuzz`. Each takes any bytes: the first three choose the options and where
// the rest is cut in two. A parser may refuse, but must not crash, and must give the same records
// for the two pieces as for the whole.

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/documents/document_reader.h"
#include "rankfold/formats/documents/mediawiki.h"
#include "rankfold/formats/documents/wex.h"
#include "rankfold/formats/graph/edge_list.h"
#include "rankfold/formats/graph/matrix_market.h"
#include "rankfold/formats/memory_shard_reader.h"
#include "rankfold/sql/parser/statement.h"
#include "rankfold/text/ngram_hasher.h"
#include "rankfold/text/quality/english_tokens.h"
#include "rankfold/text/quality/rules.h"
#include "support/sample_table.h"

namespace fuzz {

using namespace rankfold;
using namespace rankfold::detail;

struct Case {
  explicit Case(std::string_view all) : bytes(all.substr(std::min<std::size_t>(3, all.size()))) {
    for (const char c : all.substr(0, 2)) choices = 256 * choices + static_cast<unsigned char>(c);
    if (all.size() > 2) cut = bytes.size() * static_cast<unsigned char>(all[2]) / 256;
  }
  std::size_t choose(std::size_t count) {
    const std::size_t choice = choices % count;
    choices /= count;
    return choice;
  }
  TableFormat table_format() {
    TableFormat format;
    format.header = std::array<std::optional<bool>, 4>{{{}, {}, true, false}}[choose(4)];
    format.separator = std::array{'\0', '\0', '\0', '\0', '\0', ' ', '\t', ','}[choose(8)];
    return format;
  }

  std::string_view bytes;
  std::size_t choices = 0;
  std::size_t cut = 0;
};

// `read(piece, layout, state, log)` appends what it finds to the log.
template <class Read>
void compare_cuts(const Case& given, const Sniffer& format, Read read) {
  const auto log_of = [&](std::size_t cut) {
    const auto open = [&](Extent extent) {
      return MemoryShardReader("in.csv", given.bytes, mib, extent);
    };
    std::string log;
    try {
      const Layout layout = detect_layout(format, open({}).shard_reader());
      RowState state;
      if (cut > 0) {
        state = RowSummary::extend({}, format.summarize(open({0, cut}).shard_reader(), layout));
        read(open({0, cut}).shard_reader(), layout, RowState{}, log);
      }
      read(open({cut, UINT64_MAX}).shard_reader(), layout, state, log);
    } catch (const Error&) {
      log = "refused";
    }
    return log;
  };
  const std::string whole = log_of(0);
  if (given.cut > 3 && whole != "refused" && log_of(given.cut) != whole)
    throw std::logic_error("the records depend on the cut");
}

inline void tables(Case given) {
  const std::array<std::vector<Field>, 6> fields{{{{"1"}},
                                                  {{"2", Field::Use::number}},
                                                  {{"a"}, {"b"}},
                                                  {{"1,2", Field::Use::time}},
                                                  {{"time", Field::Use::time}},
                                                  {{"3"}, {"a.b"}}}};
  TableReader reader({given.table_format(), fields[given.choose(fields.size())]});
  compare_cuts(given, reader,
               [&](ShardReader& shard, const Layout& layout, RowState state, std::string& log) {
                 reader.read_rows(shard, layout, state, [&](const Row& row) {
                   log.append(row.text(0)).append("|").append(row.raw()).append("\n");
                   if (reader.request.fields[0].use == Field::Use::number)
                     log += Number::text_of(row.number(0).key());
                   if (reader.request.fields[0].use == Field::Use::time)
                     log += std::to_string(row.time(0).seconds);
                 });
               });
}

inline void graphs(Case given) {
  struct Log final : EdgeSink {
    explicit Log(std::string& to) : text(to) {}
    void add_edge(std::string_view from, std::string_view to) override {
      text.append(from).append(">").append(to) += '\n';
    }
    void add_weight(double weight) override { text.append(std::to_string(weight)) += '\n'; }
    void add_vertex(std::string_view name) override { text.append(name) += '\n'; }
    std::string& text;
  };
  const Shape shape =
      std::array{Shape::edges, Shape::edges, Shape::adjacency, Shape::vertices}[given.choose(4)];
  const bool has_weights = shape == Shape::edges && given.choose(3) == 0;
  TableReader table(graph_request(shape, given.table_format(), "", "", has_weights ? "3" : ""));
  const auto format = graph_table_format(table);
  compare_cuts(given, *format,
               [&](ShardReader& shard, const Layout& layout, RowState state, std::string& log) {
                 Log sink(log);
                 if (!looks_like_matrix_market(shard))
                   return format->read(shard, layout, state, sink);
                 const MatrixHeader header = read_matrix_header(shard, has_weights);
                 if (header.order < 1000) read_matrix_entries(shard, header, sink);
               });
}

inline void documents(Case given) {
  for_each_wex_link(given.bytes, [](std::string_view) {});
  WikiSite(MemoryShardReader("dump", given.bytes, mib).shard_reader())
      .for_each_link(given.bytes, [](std::string_view) {});
  TextFormat format;
  if (given.choose(2) == 0) format.kind = static_cast<TextFormat::Kind>(given.choose(10));
  if (given.bytes.starts_with("SEQ"))
    given.cut = 0;  // a stream's pieces cannot go back to a sync mark
  DocumentReader reader(format, Grain::record);
  compare_cuts(given, reader,
               [&](ShardReader& shard, const Layout& layout, RowState state, std::string& log) {
                 reader.read(shard, layout, state, [&](const TextRecord& record) {
                   if (!record.text.empty())
                     log.append(record.id).append("|").append(record.text) += '\n';
                 });
               });
}

// A stream's chunks must give the same records too.
inline void wet(Case given) {
  TableReader reader({{.kind = TableFormat::Kind::wet}, {{"text"}, {"url"}}, Shape::table, true});
  const auto read = [&](ShardReader& shard, const Layout& layout, RowState state,
                        std::string& log) {
    reader.read_rows(shard, layout, state, [&](const Row& row) {
      log.append(row.text(0)).append("|").append(row.text(1)) += '\n';
    });
  };
  compare_cuts(given, reader, read);
  try {
    MemoryShardReader whole("in", given.bytes, mib);
    const Layout layout = detect_layout(reader, whole.shard_reader());
    RowState state;
    const std::size_t length =
        reader.whole_records(whole.shard_reader(), layout, given.bytes.substr(0, given.cut), state);
    std::array<std::string, 2> logs;
    read(whole.shard_reader(), layout, {}, logs[0]);
    for (const std::string_view chunk : {given.bytes.substr(0, length), given.bytes.substr(length)})
      read(MemoryShardReader("in", chunk, mib).shard_reader(), layout, state, logs[1]);
    if (logs[0] != logs[1]) throw std::logic_error("the records depend on the chunks");
  } catch (const Error&) {
    return;
  }
}

// The tokens lie in the text in their order, and no rule lengthens it.
inline void quality(Case given) {
  const char* end = given.bytes.data();
  const auto check = [&](std::string_view token) {
    if (token.empty() || token.data() < end) throw std::logic_error("tokens overlap");
    end = token.data() + token.size();
  };
  for_each_english_token(given.bytes, check, check);
  for (const char* sets : {"repetition", "gopher", "c4", "fineweb"}) {
    if (QualityRules(sets).judge(given.bytes).text.size() > given.bytes.size())
      throw std::logic_error("a text has grown");
  }
  NgramHasher(1 + given.choose(13)).hash(given.bytes, [](std::span<const std::uint64_t>) {});
}

inline void cells(Case given) {
  for (const bool comma : {false, true}) {
    if (const auto number = parse_number(given.bytes, comma)) Number::text_of(number->key());
  }
  if (const Times times = times_in(given.bytes); times.candidates != 0)
    show_time(times.time.seconds);
  try {
    const TimePattern pattern{std::string(take_until(given.bytes, "\n"))};
    if (pattern.matches(given.bytes)) show_time(pattern.read(given.bytes)->seconds);
  } catch (const UsageError&) {
    return;
  }
}

// The bytes are a condition. No row may meet both it and its negation.
inline void expressions(Case given) {
  const std::string condition(given.bytes);
  SampleTable table = sample_table();
  try {
    const auto kept = table.rows_where(condition);
    const auto dropped = table.rows_where("not (" + condition + ")");
    if (std::ranges::find_first_of(kept, dropped) != kept.end())
      throw std::logic_error("a row meets a condition and its negation");
  } catch (const Error&) {
    return;
  }
}

// The bytes are a query. Each of its expressions that binds is worked out for a few rows.
inline void queries(Case given) {
  SampleTable table = sample_table();
  try {
    const StatementPtr query = parse_statement(std::string(given.bytes), {{"p", "1"}});
    for (const SelectItem& item : query->items) table.evaluate(item.value);
    if (query->where) table.evaluate(*query->where);
  } catch (const Error&) {
    return;
  }
}

// The bytes are a Parquet file, all of whose cells are read and printed.
inline void parquet(Case given) {
  struct Owner final : ReadContext {
    void advanced(std::size_t bytes) override {
      // A few bytes can honestly stand for billions of rows.
      if ((bytes_read += bytes) > mib) throw Error("enough");
    }
    void reject(FunctionRef<std::string()> describe) override { throw Error(describe()); }
    bool reread(const std::string& /*name*/, FunctionRef<void(ShardReader&)> /*look*/) override {
      return false;
    }
    std::size_t bytes_read = 0;
  };
  const std::string path =
      std::filesystem::temp_directory_path() / ("rankfold-fuzz-" + std::to_string(getpid()));
  std::ofstream(path) << given.bytes;
  FileSource source(path);
  const std::array<Field, 5> fields{
      {{"1"}, {"2", Field::Use::number}, {"3", Field::Use::time}, {"a.b"}, {"a"}}};
  TableRequest request{{.kind = TableFormat::Kind::parquet}, {fields[given.choose(fields.size())]}};
  request.keep_empty = given.choose(2) == 0;
  request.merges_repeats = given.choose(4) == 0;
  TableReader reader(request);
  BufferedReader in(source);
  Owner owner;
  ShardReader shard("in.parquet", in, {}, mib, Content::text, owner);
  std::size_t rows = 0;
  try {
    reader.read_rows(shard, detect_layout(reader, shard), {}, [&](const Row& row) {
      if (++rows > 200) throw Error("enough");
      if (!request.merges_repeats) row.all_cells();
      if (request.fields[0].use == Field::Use::number) row.number(0);
      if (request.fields[0].use == Field::Use::time) row.time(0);
    });
  } catch (const Error&) {  // a refusal
  }
  std::filesystem::remove(path);
}

inline const std::map<std::string, void (*)(Case)> targets{
    {"tables", tables},           {"graphs", graphs},   {"documents", documents}, {"cells", cells},
    {"expressions", expressions}, {"queries", queries}, {"parquet", parquet},     {"wet", wet},
    {"quality", quality}};

}  // namespace fuzz

#include "rankfold/streaming/map_input.h"

#include <fmt/format.h>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/engine/sample_sort.h"
#include "rankfold/formats/hadoop/sequence_file.h"
#include "rankfold/formats/hadoop/writable.h"
#include "rankfold/formats/lines.h"

namespace rankfold::detail::streaming {
namespace {

using Line = std::tuple<std::string_view, std::uint64_t, std::string_view>;  // file, offset, text

void describe_split(Task& task, std::string_view file, std::uint64_t start, std::uint64_t length) {
  task.input = start == 0 ? std::string(file) : fmt::format("{} from byte {}", file, start);
  task.properties.set("mapreduce.map.input.file",
                      "file:" + std::filesystem::absolute(file).lexically_normal().string());
  task.properties.set("mapreduce.map.input.start", std::to_string(start));
  task.properties.set("mapreduce.map.input.length", std::to_string(length));
}

}  // namespace

MapInput::MapInput(Site& site, Input& input)
    : site_(site), input_(input), tasks_(input.facts().shards) {
  if (site.spec.input_format == Spec::InputFormat::n_lines) deal_lines();
  site.properties.set("mapreduce.job.maps", std::to_string(tasks_));
}

// Such a file is usually short and its tasks long, so the tasks go round the ranks.
void MapInput::deal_lines() {
  Engine& engine = site_.engine;
  LocalPairs read(engine);
  std::vector<std::pair<std::uint32_t, std::uint64_t>> tasks_by_segment;
  input_.read(read, [&](Piece& piece, const Shard&) {
    if (tasks_by_segment.size() < read.segments().size())
      tasks_by_segment.emplace_back(read.segment(), 0);
    read_lines(piece, [&](std::string_view text) {
      const bool starts_task = piece.records++ % site_.spec.lines_per_map == 0;
      tasks_by_segment.back().second += starts_task ? 1 : 0;
      read.add<Line>(starts_task ? "first" : "",
                     Line(piece.name(), piece.offset_of(text.data()), text));
    });
  });
  const SegmentPlaces places = place_segments(engine.comm, tasks_by_segment);
  tasks_ = narrow<std::uint32_t>(places.total);
  if (tasks_ < engine.comm.ranks())
    engine.report.note(fmt::format("{} of {} ranks were idle: there are too few map tasks",
                                   engine.comm.ranks() - tasks_, engine.comm.size()));

  LocalPairs numbered(engine);
  std::size_t segment = 0;
  std::uint64_t next_task = 0;
  Bytes key;
  read.scan(Spool::Reader::drain, numbered, [&](const EncodedPair& record) {
    if (segment != numbered.segments().size()) {
      segment = numbered.segments().size();
      next_task = places.starts[static_cast<std::size_t>(
          std::ranges::lower_bound(tasks_by_segment,
                                   std::pair(numbered.segment(), std::uint64_t{0})) -
          tasks_by_segment.begin())];
    }
    if (!record.key.empty()) {
      key.clear();
      append_big_endian(key, next_task++, partition_bytes);
    }
    numbered.add_raw(key.view(), record.value);
  });
  const auto sorter = sort_by_partition(numbered);
  lines_ = std::make_unique<LocalPairs>(engine);
  lines_->start_own_segment();
  for (EncodedPair record; sorter->next(record);) lines_->add_raw(record.key, record.value);
}

void MapInput::run_line_tasks(Listener& listener, RunTask run_task) {
  Spool::Reader reader(lines_->seal(), Spool::Reader::drain);
  EncodedPair record;
  for (bool more = reader.next(record); more;) {
    const std::uint32_t number = partition_of(record.key);
    Task task(site_, true, number, listener);
    const auto [file, start, first_line] = decode_value<Line>(record.value);
    describe_split(task, file, start, first_line.size() + 1);
    run_task(task, number, [&](PairSink& out) {
      const auto mapper = Step::start(task, site_.spec.mapper, out);
      for (; more && partition_of(record.key) == number; more = reader.next(record)) {
        const Line line = decode_value<Line>(record.value);
        mapper->add(std::to_string(std::get<1>(line)), std::get<2>(line));
      }
      mapper->finish();
    });
    listener.consumed(site_.engine.round_bytes);
  }
}

void MapInput::run(Listener& listener, RunTask run_task) {
  if (lines_) return run_line_tasks(listener, run_task);
  input_.read_shards(listener, [&](const Shard& shard, Input::ReadPieces read_pieces) {
    Task task(site_, true, shard.index, listener);
    run_task(task, shard.index, [&](PairSink& out) {
      read_pieces([&](Piece& piece) {  // an archive's members each get a child
        describe_split(task, piece.name(), shard.begin, shard.end - shard.begin);
        feed_piece(task, piece, out);
      });
    });
  });
}

void MapInput::feed_piece(Task& task, Piece& piece, PairSink& out) const {
  const Spec& spec = site_.spec;
  const bool binary =
      looks_like_sequence_file(piece) || spec.input_format == Spec::InputFormat::sequence_file;
  task.ignores_key = task.properties.boolean("stream.map.input.ignoreKey")
                         .value_or(spec.mapper_ignores_key && !binary);
  const auto mapper = Step::start(task, spec.mapper, out);
  piece.format = binary ? "sequencefile" : "text";
  if (binary) {
    SequenceFile file(piece);
    file.read([&](std::string_view key, std::string_view value) {
      mapper->add(writable_as_text(file.key_type(), key),
                  writable_as_text(file.value_type(), value));
    });
  } else if (spec.input_format == Spec::InputFormat::key_value) {
    read_lines(piece, [&](std::string_view line) {
      const std::string_view key = take_until(line, {&spec.key_value_separator, 1});
      mapper->add(key, line);
      ++piece.records;
    });
  } else {
    read_text_blocks(piece, Cut::lines,
                     [&](std::string_view lines) { mapper->add_lines(lines, piece.offset()); });
  }
  mapper->finish();
}

}  // namespace rankfold::detail::streaming

#include "rankfold/streaming/io/map_input.h"

#include <fmt/format.h>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/engine/sort/sample_sort.h"
#include "rankfold/formats/lines.h"
#include "rankfold/streaming/config/job_paths.h"
#include "rankfold/streaming/io/record_readers.h"

namespace rankfold::detail::streaming {
namespace {

using Line = std::tuple<std::string_view, std::uint64_t, std::string_view>;  // file, offset, text

void describe_split(Task& task, std::string_view file, std::uint64_t start, std::uint64_t length) {
  task.input = start == 0 ? std::string(file) : fmt::format("{} from byte {}", file, start);
  task.properties.set("mapreduce.map.input.file", uri_in_job(task.site.spec, file));
  task.properties.set("mapreduce.map.input.start", std::to_string(start));
  task.properties.set("mapreduce.map.input.length", std::to_string(length));
}

void feed_lines(Task& task, Spool& lines, PairSink& out) {
  task.ignores_key = task.properties.boolean("stream.map.input.ignoreKey").value_or(false);
  std::unique_ptr<Step> mapper;
  Spool::Reader reader(lines, Spool::Reader::keep);
  for (EncodedPair record; reader.next(record);) {
    const auto [file, offset, text] = decode_value<Line>(record.value);
    if (!mapper) {
      describe_split(task, file, offset, text.size() + 1);
      mapper = Step::start(task, task.site.spec.mapper, out);
    }
    mapper->add_numbered(static_cast<std::int64_t>(offset), text);
  }
  mapper->finish();
}

}  // namespace

MapInput::MapInput(Site& site, Input& input)
    : site_(site), input_(input), tasks_(input.facts().lots) {
  if (site.spec.input_format == Spec::InputFormat::n_lines) deal_lines();
  site.properties.set("mapreduce.job.maps", std::to_string(tasks_));
}

// Such a file is usually short and its tasks long, so rank 0 holds them and the ranks claim them.
// If it is too long for that, the tasks go round the ranks.
void MapInput::deal_lines() {
  Engine& engine = site_.engine;
  LocalPairs read(engine);
  std::vector<std::pair<std::uint32_t, std::uint64_t>> tasks_by_segment;
  const auto read_piece = [&](Piece& piece, const Told&) {
    if (tasks_by_segment.size() < read.segments().size())
      tasks_by_segment.emplace_back(read.segment(), 0);
    read_lines(piece, [&](std::string_view text) {
      const bool starts_task = piece.records++ % site_.spec.lines_per_map == 0;
      tasks_by_segment.back().second += starts_task ? 1 : 0;
      read.add<Line>(starts_task ? "first" : "",
                     Line(piece.name(), piece.offset_of(text.data()), text));
    });
  };
  input_.read(read, read_piece, nullptr);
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
  are_lines_claimed_ = engine.comm.sum(numbered.bytes()) + sizeof(Lot) * 2 * tasks_ <=
                       shares::broadcast.of(engine.budget) / 2;
  const auto sorter = sort_by_partition(numbered, are_lines_claimed_ ? 1 : engine.comm.ranks());
  lines_ = std::make_unique<LocalPairs>(engine);
  lines_->start_own_segment();
  for (EncodedPair record; sorter->next(record);) lines_->add_raw(record.key, record.value);
}

void MapInput::run_line_tasks(Listener& listener, RunTask run_task) {
  const auto run_one = [&](std::uint32_t number, Spool& lines) {
    run_task(number, [&](Task& task, PairSink& out) { feed_lines(task, lines, out); });
    listener.consumed(site_.engine.round_bytes);
  };
  // Tasks that go round the ranks are saved only once all are done.
  Breaks* const at_end = are_lines_claimed_ ? nullptr : listener.breaks;
  if (at_end != nullptr && at_end->start(0) > 0) return;
  Spool::Reader reader(lines_->seal(), Spool::Reader::drain);
  EncodedPair record;
  std::vector<std::string> tasks(are_lines_claimed_ && site_.engine.comm.is_root() ? tasks_ : 0);
  for (bool more = reader.next(record); more;) {
    const std::uint32_t number = partition_of(record.key);
    Spool lines(site_.engine.pool);
    for (; more && partition_of(record.key) == number; more = reader.next(record))
      are_lines_claimed_ ? void(tasks[number] += record.whole) : lines.append(record.whole);
    if (!are_lines_claimed_) run_one(number, lines);
  }
  if (at_end != nullptr) at_end->end(1);
  if (!are_lines_claimed_) return;
  Work work{{}, [&](const Lot& lot) { return tasks[lot.segment]; }, tasks_ + 1};
  for (std::uint32_t number = 0; number < tasks.size(); ++number)
    work.lots.push_back(
        {.first_shard = number, .shards = 1, .segment = number, .cost = 1, .is_short = false});
  Teams takers;
  claim_all(site_.engine.comm, std::move(work), takers, listener, [&](Claims& claims) {
    while (const auto claim = claims.next(listener)) {
      Spool lines(site_.engine.pool);
      lines.append(claim->details);
      run_one(claim->lot.segment, lines);
    }
  });
}

void MapInput::run(Listener& listener, RunTask run_task) {
  if (lines_) return run_line_tasks(listener, run_task);
  const bool one_child = site_.spec.input_format == Spec::InputFormat::combined_text;
  input_.read_lots(listener, [&](const Lot& lot, Input::ReadPieces read_pieces) {
    run_task(lot.segment, [&](Task& task, PairSink& out) {
      task.can_repeat = !lot.is_pipe;
      std::unique_ptr<Step> mapper;
      read_pieces([&](Piece& piece, const Told& told) {
        const Shard& shard = told.shard;
        if (mapper && !one_child) {  // an archive's members each get a child
          mapper->finish();
          mapper.reset();
        }
        if (!mapper) {
          describe_split(task, piece.name(), shard.begin, shard.end - shard.begin);
          task.ignores_key = mapper_ignores_key(site_.spec, piece);
          mapper = Step::start(task, site_.spec.mapper, out);
        }
        read_records(site_.spec, piece, *mapper);
      });
      if (mapper) mapper->finish();
    });
  });
}

}  // namespace rankfold::detail::streaming

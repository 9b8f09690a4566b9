// Divides the input into map tasks: Hadoop's input splits, or groups of lines for NLineInputFormat.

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

void describe_split(TaskAttempt& task, std::string_view file, std::uint64_t start,
                    std::uint64_t length) {
  task.input = start == 0 ? std::string(file) : fmt::format("{} from byte {}", file, start);
  task.properties.set("mapreduce.map.input.file", uri_in_job(task.context.spec, file));
  task.properties.set("mapreduce.map.input.start", std::to_string(start));
  task.properties.set("mapreduce.map.input.length", std::to_string(length));
}

void feed_lines(TaskAttempt& task, Spool& lines, PairSink& out) {
  task.ignores_key = task.properties.boolean("stream.map.input.ignoreKey").value_or(false);
  std::unique_ptr<TaskStep> mapper;
  Spool::Reader reader(lines, Spool::Reader::keep);
  for (EncodedPair record; reader.next(record);) {
    const auto [file, offset, text] = decode_value<Line>(record.value);
    if (!mapper) {
      describe_split(task, file, offset, text.size() + 1);
      mapper = TaskStep::start(task, task.context.spec.mapper, out);
    }
    mapper->add_numbered(static_cast<std::int64_t>(offset), text);
  }
  mapper->finish();
}

}  // namespace

MapInput::MapInput(RankContext& context, Input& input)
    : context_(context), input_(input), tasks_(input.facts().tasks) {
  if (context.spec.input_format == Spec::InputFormat::n_lines) distribute_lines();
  context.properties.set("mapreduce.job.maps", std::to_string(tasks_));
}

// Such a file is usually short and its tasks long, so rank 0 holds them and the ranks request them.
// If it is too long for that, the tasks go to the ranks round-robin.
void MapInput::distribute_lines() {
  Engine& engine = context_.engine;
  LocalPairs read(engine);
  std::vector<std::pair<std::uint32_t, std::uint64_t>> tasks_by_segment;
  const auto read_one_shard = [&](ShardReader& shard_reader, const ShardInfo&) {
    if (tasks_by_segment.size() < read.segments().size())
      tasks_by_segment.emplace_back(read.segment(), 0);
    read_lines(shard_reader, [&](std::string_view text) {
      const bool starts_task = shard_reader.records++ % context_.spec.lines_per_map == 0;
      tasks_by_segment.back().second += starts_task ? 1 : 0;
      read.add<Line>(starts_task ? "first" : "",
                     Line(shard_reader.name(), shard_reader.offset_of(text.data()), text));
    });
  };
  input_.read(read, read_one_shard, nullptr);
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
  are_lines_scheduled_ = engine.comm.sum(numbered.bytes()) + sizeof(Task) * 2 * tasks_ <=
                         shares::broadcast.of(engine.budget) / 2;
  const auto sorter = sort_by_partition(numbered, are_lines_scheduled_ ? 1 : engine.comm.ranks());
  lines_ = std::make_unique<LocalPairs>(engine);
  lines_->start_own_segment();
  for (EncodedPair record; sorter->next(record);) lines_->add_raw(record.key, record.value);
}

void MapInput::run_line_tasks(Observer& observer, RunTask run_task) {
  const auto run_one = [&](std::uint32_t number, Spool& lines) {
    run_task(number, [&](TaskAttempt& task, PairSink& out) { feed_lines(task, lines, out); });
    observer.consumed(context_.engine.round_bytes);
  };
  // Tasks that go round the ranks are saved only once all are done.
  CheckpointBarriers* const at_end = are_lines_scheduled_ ? nullptr : observer.barriers;
  if (at_end != nullptr && at_end->start(0) > 0) return;
  Spool::Reader reader(lines_->seal(), Spool::Reader::drain);
  EncodedPair record;
  std::vector<std::string> tasks(are_lines_scheduled_ && context_.engine.comm.is_root() ? tasks_
                                                                                        : 0);
  for (bool more = reader.next(record); more;) {
    const std::uint32_t number = partition_of(record.key);
    Spool lines(context_.engine.pool);
    for (; more && partition_of(record.key) == number; more = reader.next(record))
      are_lines_scheduled_ ? void(tasks[number] += record.whole) : lines.append(record.whole);
    if (!are_lines_scheduled_) run_one(number, lines);
  }
  if (at_end != nullptr) at_end->end(1);
  if (!are_lines_scheduled_) return;
  Workload work{{}, [&](const Task& split) { return tasks[split.segment]; }, tasks_ + 1};
  for (std::uint32_t number = 0; number < tasks.size(); ++number)
    work.tasks.push_back(
        {.first_shard = number, .shards = 1, .segment = number, .cost = 1, .is_short = false});
  ReaderGroups assignees;
  schedule_tasks(context_.engine.comm, std::move(work), assignees, observer,
                 [&](TaskRequester& assignments) {
                   while (const auto assignment = assignments.next(observer)) {
                     Spool lines(context_.engine.pool);
                     lines.append(assignment->details);
                     run_one(assignment->task.segment, lines);
                   }
                 });
}

void MapInput::run(Observer& observer, RunTask run_task) {
  if (lines_) return run_line_tasks(observer, run_task);
  const bool one_child = context_.spec.input_format == Spec::InputFormat::combined_text;
  input_.read_tasks(observer, [&](const Task& split, Input::ReadShards read_shards) {
    run_task(split.segment, [&](TaskAttempt& task, PairSink& out) {
      task.can_repeat = !split.is_pipe;
      std::unique_ptr<TaskStep> mapper;
      read_shards([&](ShardReader& shard_reader, const ShardInfo& info) {
        const Shard& shard = info.shard;
        if (mapper && !one_child) {  // an archive's members each get a child
          mapper->finish();
          mapper.reset();
        }
        if (!mapper) {
          describe_split(task, shard_reader.name(), shard.begin, shard.end - shard.begin);
          task.ignores_key = mapper_ignores_key(context_.spec, shard_reader);
          mapper = TaskStep::start(task, context_.spec.mapper, out);
        }
        read_records(context_.spec, shard_reader, *mapper);
      });
      if (mapper) mapper->finish();
    });
  });
}

}  // namespace rankfold::detail::streaming

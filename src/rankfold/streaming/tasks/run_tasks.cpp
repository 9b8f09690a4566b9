// A Streaming job from end to end: map tasks, the shuffle and sort, and reduce tasks.

#include "rankfold/streaming/tasks/run_tasks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rankfold/memory/shares.h"
#include "rankfold/streaming/config/job_paths.h"
#include "rankfold/streaming/config/locate.h"
#include "rankfold/streaming/io/map_input.h"
#include "rankfold/streaming/io/map_output.h"
#include "rankfold/streaming/io/part_file.h"
#include "rankfold/streaming/io/sorted_pairs.h"
#include "rankfold/streaming/tasks/attempts.h"
#include "rankfold/streaming/tasks/hadoop_log.h"
#include "rankfold/streaming/tasks/saved_tasks.h"

namespace rankfold::detail::streaming {
namespace {

class Discard final : public PairSink {
  void add(std::string_view /*key*/, std::string_view /*value*/) override {}
};

// Runs `tasks` as a stage, which saves the output's files with whatever else is added to `saved`.
using RunTasks =
    FunctionRef<void(StageRun&, LocalPairs& saved, const std::function<void()>& add_files)>;
std::shared_ptr<Pairs> run_as_stage(RankContext& context, const char* name, RunTasks tasks) {
  return run_stage(context.engine, stage_of_tasks(name), [&](StageRun& stage) {
    const Phase phase(context.engine.report, name);
    auto saved = std::make_unique<LocalPairs>(context.engine);
    tasks(stage, *saved, [&] {
      if (saved->segments().empty()) saved->start_own_segment();
      move_files_to(*saved, context);
    });
    return StageResult{std::move(saved)};
  });
}

std::shared_ptr<Pairs> map_to_parts(RankContext& context, MapInput& input) {
  return run_as_stage(context, "map",
                      [&](StageRun& stage, LocalPairs& saved, const auto& add_files) {
                        Attempts attempts(context, true, input.tasks());
                        Observer observer;
                        stage.appends_to(saved, observer, add_files);
                        input.run(observer, [&](std::uint64_t number, MapInput::Feed feed) {
                          attempts.run(number, observer, [&](TaskAttempt& task) {
                            PartFile part(context, number, attempts.may_fail());
                            feed(task, part);
                            part.finish();
                          });
                        });
                        attempts.conclude();
                      });
}

// With checkpoints, the pairs are in the result instead.
std::shared_ptr<Pairs> map_into(Sorter& arrived, RankContext& context, MapInput& input) {
  return run_as_stage(
      context, "map", [&](StageRun& stage, LocalPairs& saved, const auto& add_files) {
        Engine& engine = context.engine;
        Attempts attempts(context, true, input.tasks());
        Shuffle shuffle(engine, [&](std::string_view records) {
          if (!stage.is_saved()) return arrived.add_all(records);
          if (saved.segments().empty()) saved.start_own_segment();
          for_each_pair(records,
                        [&](const EncodedPair& record) { saved.add_raw("", record.whole); });
        });
        stage.appends_to(saved, shuffle, add_files, [&] { shuffle.drain(); });
        Sorter uncombined(engine, engine.pool.share(shares::streaming_combiner));
        MapOutput::ShuffleTarget target{
            input.tasks(), {context.spec, input.tasks()}, shuffle, uncombined};
        input.run(shuffle, [&](std::uint64_t number, MapInput::Feed feed) {
          attempts.run(number, shuffle, [&](TaskAttempt& task) {
            MapOutput mapped(target, task, number, attempts.may_fail());
            feed(task, mapped);
            mapped.finish();
          });
        });
        shuffle.finish();
        attempts.conclude();
      });
}

void send_to_reducers(Pairs& mapped, const PairFormat& format, std::uint64_t first,
                      Sorter& arrived) {
  Engine& engine = mapped.engine();
  LocalPairs& own = mapped.own(Order::any);
  Shuffle shuffle(
      engine, [&](std::string_view records) { arrived.add_all(records); },
      Shuffle::Accounting::off);
  own.scan(Spool::Reader::keep, shuffle, [&](const EncodedPair& saved) {
    if (!saved.key.empty()) return;
    const std::uint32_t partition = format.partition_of(pair_at(saved.value.data()));
    if (partition >= first)
      shuffle.add(partition % engine.comm.ranks(), [&](Bytes& out) { out.append(saved.value); });
  });
  shuffle.finish();
}

void reduce_partition(RankContext& context, Attempts& attempts, SortedPairs& pairs,
                      std::uint32_t partition) {
  const bool has_input = pairs.partition() == partition;
  Spool kept(context.engine.pool);  // for a second attempt
  if (attempts.may_fail())
    pairs.take_records(partition, [&](const EncodedPair& record) { kept.append(record.whole); });
  Observer no_observer;
  attempts.run(partition, no_observer, [&](TaskAttempt& task) {
    PartFile part(context, partition, attempts.may_fail());
    Discard discard;  // as in Hadoop, a reducer without input runs, but what it prints is dropped
    const auto reducer = TaskStep::start(task, context.spec.reducer,
                                         has_input ? static_cast<PairSink&>(part) : discard);
    const auto give = [&](const EncodedPair& record) {
      const auto pair = pairs.pair_of(record);
      context.spec.values_are_null ? reducer->add_key(pair.key)
                                   : reducer->add(pair.key, pair.value);
    };
    pairs.take_records(partition, give);
    Spool::Reader reader(kept, Spool::Reader::keep);
    for (EncodedPair record; reader.next(record);) give(record);
    reducer->finish();
    part.finish();
  });
}

// In waves of a partition for each rank, between which the work can be saved.
void reduce_in_waves(RankContext& context, Attempts& attempts, SortedPairs& pairs, StageRun& stage,
                     std::uint64_t first) {
  Comm& comm = context.engine.comm;
  const std::uint64_t ranks = comm.ranks();
  const std::uint64_t place =
      (static_cast<std::uint64_t>(comm.rank()) + ranks - first % ranks) % ranks;
  for (std::uint64_t done = first, saved = first; done < context.spec.reducers; done += ranks) {
    if (stage.is_saved() && done > saved && comm.any(stage.is_due(done - saved, 0)))
      stage.take(saved = done, "");
    if (done + place < context.spec.reducers)
      reduce_partition(context, attempts, pairs, static_cast<std::uint32_t>(done + place));
  }
}

std::shared_ptr<Pairs> reduce_from(Sorter& arrived, Pairs& mapped, RankContext& context,
                                   std::uint64_t map_tasks) {
  Report& report = context.engine.report;
  if (const std::size_t ranks = context.engine.comm.ranks(); context.spec.reducers < ranks) {
    report.note(fmt::format("{} of {} ranks were idle while reducing; raise -numReduceTasks",
                            ranks - context.spec.reducers, ranks));
  }
  const auto reduce = [&](StageRun& stage, LocalPairs& saved, const auto& add_files) {
    Attempts attempts(context, false, context.spec.reducers);
    Observer no_observer;
    stage.appends_to(saved, no_observer, add_files);
    const std::uint64_t first = stage.is_saved() ? stage.start(0) : 0;
    if (stage.is_saved()) send_to_reducers(mapped, {context.spec, map_tasks}, first, arrived);
    if (first == 0) report.counter("pairs_reduced") = arrived.added();
    SortedPairs pairs(arrived, {context.spec, map_tasks});
    reduce_in_waves(context, attempts, pairs, stage, first);
    attempts.conclude();
  };
  return run_as_stage(context, "reduce", reduce);
}

void describe_job(RankContext& context) {
  Properties& properties = context.properties;
  properties.set("mapreduce.job.id", "job_local0_0001");
  properties.set("mapreduce.job.user.name", hdfs::user_name());
  properties.set("mapreduce.input.fileinputformat.inputdir",
                 fmt::format("{}", fmt::join(context.spec.arguments.inputs, ",")));
  properties.set("mapreduce.output.fileoutputformat.outputdir",
                 uri_in_job(context.spec, context.output.place()));
  properties.set("mapreduce.task.output.dir", uri_in_job(context.spec, context.directory));
}

// Hands this rank's files to an output that is in no file system.
void stage_files(RankContext& context) {
  namespace fs = std::filesystem;
  std::vector<char> buffer(256 * kib);
  for (const auto& entry : std::vector(fs::recursive_directory_iterator(context.directory), {})) {
    if (entry.is_directory() && !entry.is_symlink()) continue;
    FileSource source(entry.path());
    const auto member =
        context.output.open_member(entry.path().lexically_relative(context.directory));
    while (const std::size_t count = source.read(buffer)) {
      member->write_at(source.position() - count, {buffer.data(), count});
      context.engine.comm.poll();
    }
    member->finish();
    fs::remove(entry);
  }
}

void run_in(Workspace& workspace, JobState& job, Spec& spec, Input& files) {
  Engine& engine = job.engine();
  locate_programs(spec, workspace.shipped_directory(), job.report);
  RankContext context{engine,
                      spec,
                      workspace,
                      job.outputs.front(),
                      spec.arguments.properties,
                      job.settings.quiet,
                      job.node.cores};
  context.output.start();
  context.directory = context.output.local_path().value_or(workspace.output_directory());
  describe_job(context);
  MapInput input(context, files);
  const CheckpointedVariable counters(engine, context.counters,
                                      [](Counters all, const Counters& more) {
                                        add_counts(all, more);
                                        return all;
                                      });
  const CheckpointedVariable status(engine, context.status, std::ranges::max);
  if (spec.reducers == 0) {
    put_files_back(*map_to_parts(context, input), context);
  } else {
    Sorter arrived(engine, engine.pool.share(shares::streaming_sorter));
    const auto mapped = map_into(arrived, context, input);
    const auto reduced = reduce_from(arrived, *mapped, context, input.tasks());
    put_files_back(*mapped, context);
    put_files_back(*reduced, context);
  }
  if (!context.output.local_path()) stage_files(context);
  context.output.set_written({.is_final = true});
  if (!context.status.empty()) job.report.note("status: " + context.status);
  if (spec.arguments.as_hadoop)
    print_hadoop_log_at_end(job, context, decode_value<Counters>(counters.total()));
}

}  // namespace

void run_tasks(JobState& job, const Arguments& arguments) {
  Comm& comm = job.engine().comm;
  if (arguments.as_hadoop) job.report.progress().use_lines();
  Spec spec(arguments);
  Input& files = open_job_input(job, spec);
  if (Journal* const journal = job.resuming().journal()) depend_on_programs(*journal, arguments);
  const auto workspace =
      make_workspace(comm, job.node.first_rank, job.scratch.directory(), arguments.shipped);
  try {
    run_in(*workspace, job, spec, files);
    comm.barrier();
  } catch (...) {
    comm.agreement().clean_up_later([workspace] {});
    throw;
  }
}

}  // namespace rankfold::detail::streaming

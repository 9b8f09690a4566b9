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
std::shared_ptr<Pairs> run_as_stage(Site& site, const char* name, RunTasks tasks) {
  return run_stage(site.engine, stage_of_tasks(name), [&](StageRun& stage) {
    const Phase phase(site.engine.report, name);
    auto saved = std::make_unique<LocalPairs>(site.engine);
    tasks(stage, *saved, [&] {
      if (saved->segments().empty()) saved->start_own_segment();
      move_files_to(*saved, site);
    });
    return Made{std::move(saved)};
  });
}

std::shared_ptr<Pairs> map_to_parts(Site& site, MapInput& input) {
  return run_as_stage(site, "map", [&](StageRun& stage, LocalPairs& saved, const auto& add_files) {
    Attempts attempts(site, true, input.tasks());
    Listener listener;
    stage.appends_to(saved, listener, add_files);
    input.run(listener, [&](std::uint64_t number, MapInput::Feed feed) {
      attempts.run(number, listener, [&](Task& task) {
        PartFile part(site, number, attempts.may_fail());
        feed(task, part);
        part.finish();
      });
    });
    attempts.conclude();
  });
}

// With checkpoints, the pairs are in the result instead.
std::shared_ptr<Pairs> map_into(Sorter& arrived, Site& site, MapInput& input) {
  return run_as_stage(site, "map", [&](StageRun& stage, LocalPairs& saved, const auto& add_files) {
    Engine& engine = site.engine;
    Attempts attempts(site, true, input.tasks());
    Shuffle shuffle(engine, [&](std::string_view records) {
      if (!stage.is_saved()) return arrived.add_all(records);
      if (saved.segments().empty()) saved.start_own_segment();
      for_each_pair(records, [&](const EncodedPair& record) { saved.add_raw("", record.whole); });
    });
    stage.appends_to(saved, shuffle, add_files, [&] { shuffle.drain(); });
    Sorter uncombined(engine, engine.pool.share(shares::streaming_combiner));
    MapOutput::Route route{input.tasks(), {site.spec, input.tasks()}, shuffle, uncombined};
    input.run(shuffle, [&](std::uint64_t number, MapInput::Feed feed) {
      attempts.run(number, shuffle, [&](Task& task) {
        MapOutput mapped(route, task, number, attempts.may_fail());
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
      engine, [&](std::string_view records) { arrived.add_all(records); }, Shuffle::Counting::off);
  own.scan(Spool::Reader::keep, shuffle, [&](const EncodedPair& saved) {
    if (!saved.key.empty()) return;
    const std::uint32_t partition = format.partition_of(pair_at(saved.value.data()));
    if (partition >= first)
      shuffle.add(partition % engine.comm.ranks(), [&](Bytes& out) { out.append(saved.value); });
  });
  shuffle.finish();
}

void reduce_partition(Site& site, Attempts& attempts, SortedPairs& pairs, std::uint32_t partition) {
  const bool has_input = pairs.partition() == partition;
  Spool kept(site.engine.pool);  // for a second attempt
  if (attempts.may_fail())
    pairs.take_records(partition, [&](const EncodedPair& record) { kept.append(record.whole); });
  Listener nobody;
  attempts.run(partition, nobody, [&](Task& task) {
    PartFile part(site, partition, attempts.may_fail());
    Discard discard;  // as in Hadoop, a reducer without input runs, but what it prints is dropped
    const auto reducer =
        Step::start(task, site.spec.reducer, has_input ? static_cast<PairSink&>(part) : discard);
    const auto give = [&](const EncodedPair& record) {
      const auto pair = pairs.pair_of(record);
      site.spec.values_are_null ? reducer->add_key(pair.key) : reducer->add(pair.key, pair.value);
    };
    pairs.take_records(partition, give);
    Spool::Reader reader(kept, Spool::Reader::keep);
    for (EncodedPair record; reader.next(record);) give(record);
    reducer->finish();
    part.finish();
  });
}

// In waves of a partition for each rank, between which the work can be saved.
void reduce_in_waves(Site& site, Attempts& attempts, SortedPairs& pairs, StageRun& stage,
                     std::uint64_t first) {
  Comm& comm = site.engine.comm;
  const std::uint64_t ranks = comm.ranks();
  const std::uint64_t place =
      (static_cast<std::uint64_t>(comm.rank()) + ranks - first % ranks) % ranks;
  for (std::uint64_t done = first, saved = first; done < site.spec.reducers; done += ranks) {
    if (stage.is_saved() && done > saved && comm.any(stage.is_due(done - saved, 0)))
      stage.take(saved = done, "");
    if (done + place < site.spec.reducers)
      reduce_partition(site, attempts, pairs, static_cast<std::uint32_t>(done + place));
  }
}

std::shared_ptr<Pairs> reduce_from(Sorter& arrived, Pairs& mapped, Site& site,
                                   std::uint64_t map_tasks) {
  Report& report = site.engine.report;
  if (const std::size_t ranks = site.engine.comm.ranks(); site.spec.reducers < ranks) {
    report.note(fmt::format("{} of {} ranks were idle while reducing; raise -numReduceTasks",
                            ranks - site.spec.reducers, ranks));
  }
  const auto reduce = [&](StageRun& stage, LocalPairs& saved, const auto& add_files) {
    Attempts attempts(site, false, site.spec.reducers);
    Listener nobody;
    stage.appends_to(saved, nobody, add_files);
    const std::uint64_t first = stage.is_saved() ? stage.start(0) : 0;
    if (stage.is_saved()) send_to_reducers(mapped, {site.spec, map_tasks}, first, arrived);
    if (first == 0) report.counter("pairs_reduced") = arrived.added();
    SortedPairs pairs(arrived, {site.spec, map_tasks});
    reduce_in_waves(site, attempts, pairs, stage, first);
    attempts.conclude();
  };
  return run_as_stage(site, "reduce", reduce);
}

void describe_job(Site& site) {
  Properties& properties = site.properties;
  properties.set("mapreduce.job.id", "job_local0_0001");
  properties.set("mapreduce.job.user.name", hdfs::user_name());
  properties.set("mapreduce.input.fileinputformat.inputdir",
                 fmt::format("{}", fmt::join(site.spec.arguments.inputs, ",")));
  properties.set("mapreduce.output.fileoutputformat.outputdir",
                 uri_in_job(site.spec, site.output.place()));
  properties.set("mapreduce.task.output.dir", uri_in_job(site.spec, site.directory));
}

// Hands this rank's files to an output that is in no file system.
void stage_files(Site& site) {
  namespace fs = std::filesystem;
  std::vector<char> buffer(256 * kib);
  for (const auto& entry : std::vector(fs::recursive_directory_iterator(site.directory), {})) {
    if (entry.is_directory() && !entry.is_symlink()) continue;
    FileSource source(entry.path());
    const auto member = site.output.open_member(entry.path().lexically_relative(site.directory));
    while (const std::size_t count = source.read(buffer)) {
      member->write_at(source.position() - count, {buffer.data(), count});
      site.engine.comm.poll();
    }
    member->finish();
    fs::remove(entry);
  }
}

void run_in(Workspace& workspace, JobState& job, Spec& spec, Input& files) {
  Engine& engine = job.engine();
  locate_programs(spec, workspace.shipped_directory(), job.report);
  Site site{engine,
            spec,
            workspace,
            job.outputs.front(),
            spec.arguments.properties,
            job.settings.quiet,
            job.node.cores};
  site.output.start();
  site.directory = site.output.local_path().value_or(workspace.output_directory());
  describe_job(site);
  MapInput input(site, files);
  const Kept counters(engine, site.counters, [](Counters all, const Counters& more) {
    add_counts(all, more);
    return all;
  });
  const Kept status(engine, site.status, std::ranges::max);
  if (spec.reducers == 0) {
    put_files_back(*map_to_parts(site, input), site);
  } else {
    Sorter arrived(engine, engine.pool.share(shares::streaming_sorter));
    const auto mapped = map_into(arrived, site, input);
    const auto reduced = reduce_from(arrived, *mapped, site, input.tasks());
    put_files_back(*mapped, site);
    put_files_back(*reduced, site);
  }
  if (!site.output.local_path()) stage_files(site);
  site.output.set_written({.is_final = true});
  if (!site.status.empty()) job.report.note("status: " + site.status);
  if (spec.arguments.as_hadoop)
    print_hadoop_log_at_end(job, site, decode_value<Counters>(counters.total()));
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

#include "rankfold/streaming/run_tasks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rankfold/comm/node.h"
#include "rankfold/memory/shares.h"
#include "rankfold/streaming/attempts.h"
#include "rankfold/streaming/hadoop_log.h"
#include "rankfold/streaming/job_paths.h"
#include "rankfold/streaming/locate.h"
#include "rankfold/streaming/map_input.h"
#include "rankfold/streaming/map_output.h"
#include "rankfold/streaming/part_file.h"
#include "rankfold/streaming/sorted_pairs.h"

namespace rankfold::detail::streaming {
namespace {

class Discard final : public PairSink {
  void add(std::string_view /*key*/, std::string_view /*value*/) override {}
};

void map_to_parts(Site& site, MapInput& input) {
  const Phase phase(site.engine.report, "map");
  Attempts attempts(site, true, input.tasks());
  Listener nobody;
  input.run(nobody, [&](std::uint64_t number, MapInput::Feed feed) {
    attempts.run(number, nobody, [&](Task& task) {
      PartFile part(site, number, attempts.may_fail());
      feed(task, part);
      part.finish();
    });
  });
  attempts.conclude();
}

void map_into(Sorter& arrived, Site& site, MapInput& input) {
  Engine& engine = site.engine;
  const Phase phase(engine.report, "map");
  Attempts attempts(site, true, input.tasks());
  Shuffle shuffle(engine, [&](std::string_view records) { arrived.add_all(records); });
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

void reduce_from(Sorter& arrived, Site& site, std::uint64_t map_tasks) {
  Comm& comm = site.engine.comm;
  const Phase phase(site.engine.report, "reduce");
  site.engine.report.counter("pairs_reduced") = arrived.added();
  Attempts attempts(site, false, site.spec.reducers);
  SortedPairs pairs(arrived, {site.spec, map_tasks});
  for (auto partition = static_cast<std::uint32_t>(comm.rank()); partition < site.spec.reducers;
       partition += static_cast<std::uint32_t>(comm.size()))
    reduce_partition(site, attempts, pairs, partition);
  attempts.conclude();
  if (site.spec.reducers >= comm.ranks()) return;
  site.engine.report.note(
      fmt::format("{} of {} ranks were idle while reducing; raise -numReduceTasks",
                  comm.ranks() - site.spec.reducers, comm.size()));
}

void describe_job(Site& site) {
  Properties& properties = site.properties;
  properties.set("mapreduce.job.id", "job_local0_0001");
  properties.set("mapreduce.job.user.name", hdfs::user_name());
  properties.set("mapreduce.input.fileinputformat.inputdir",
                 fmt::format("{}", fmt::join(site.spec.arguments.inputs, ",")));
  properties.set("mapreduce.output.fileoutputformat.outputdir",
                 uri_in_job(site.spec, site.output.place()));
  properties.set("mapreduce.task.output.dir", uri_in_job(site.spec, site.output.local_path()));
}

void run_in(Workspace& workspace, JobState& job, Spec& spec, Input& files, const Node& node) {
  Engine& engine = job.engine();
  locate_programs(spec, workspace.shipped_directory(), job.report);
  Site site{engine,
            spec,
            workspace,
            job.outputs.front(),
            spec.arguments.properties,
            job.settings.quiet,
            node.cores};
  site.output.start();
  describe_job(site);
  MapInput input(site, files);
  if (spec.reducers == 0) {
    map_to_parts(site, input);
  } else {
    Sorter arrived(engine, engine.pool.share(shares::streaming_sorter));
    map_into(arrived, site, input);
    reduce_from(arrived, site, input.tasks());
  }
  site.output.set_written({.is_final = true});
  if (!site.status.empty()) job.report.note("status: " + site.status);
  if (spec.arguments.as_hadoop) print_hadoop_log_at_end(job, site);
}

}  // namespace

void run_tasks(JobState& job, const Arguments& arguments) {
  Comm& comm = job.engine().comm;
  if (arguments.as_hadoop) job.report.progress().use_lines();
  Spec spec(arguments);
  Input& files = open_job_input(job, spec);
  const Node node = node_of(comm);
  const auto workspace =
      make_workspace(comm, node.first_rank, job.scratch.directory(), arguments.shipped);
  try {
    run_in(*workspace, job, spec, files, node);
    comm.barrier();
  } catch (...) {
    comm.agreement().clean_up_later([workspace] {});
    throw;
  }
}

}  // namespace rankfold::detail::streaming

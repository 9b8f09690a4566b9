#include "rankfold/streaming/tasks/hadoop_log.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <cstdio>

#include "rankfold/streaming/config/job_paths.h"

namespace rankfold::detail::streaming {
namespace {

// In the layout of Hadoop's stock log4j settings.
void log_info(std::string_view source, std::string_view message) {
  const auto now = std::chrono::system_clock::now();
  const auto milliseconds =
      std::chrono::duration_cast<std::chrono::milliseconds>(now.time_since_epoch());
  const std::time_t seconds = std::chrono::system_clock::to_time_t(now);
  std::tm time{};
  localtime_r(&seconds, &time);
  fmt::print(stderr, "{:%Y-%m-%d %H:%M:%S},{:03} INFO {}: {}\n", time, milliseconds.count() % 1000,
             source, message);
}

// Those of Hadoop's own counters that have a match here.
void add_framework_counters(Counters& counters, std::map<std::string, std::uint64_t> ours,
                            bool reduces) {
  const std::string job = "Job Counters ";
  const std::string framework = "Map-Reduce Framework";
  counters[{"File Input Format Counters ", "Bytes Read"}] = ours["bytes_read"];
  counters[{framework, "Map input records"}] = ours["records_read"];
  counters[{framework, "Map output records"}] = ours[reduces ? "pairs_emitted" : "lines_written"];
  if (reduces) {
    counters[{framework, "Reduce input records"}] = ours["pairs_reduced"];
    counters[{framework, "Reduce output records"}] = ours["lines_written"];
  }
  for (const std::string side : {"map", "reduce"}) {
    if (const std::uint64_t tasks = ours[side + "_tasks"])
      counters[{job, "Launched " + side + " tasks"}] = tasks;
    if (const std::uint64_t failed = ours["failed_" + side + "_attempts"])
      counters[{job, "Failed " + side + " tasks"}] = failed;
  }
}

std::string counters_block(const Counters& counters) {
  std::string text = fmt::format("Counters: {}", counters.size());
  const std::string* group = nullptr;
  for (const auto& [name, amount] : counters) {
    if (group == nullptr || *group != name.first) text += "\n\t" + name.first;
    group = &name.first;
    text += fmt::format("\n\t\t{}={}", name.second, static_cast<std::int64_t>(amount));
  }
  return text;
}

}  // namespace

void print_hadoop_log_at_end(JobState& job, const RankContext& context, Counters totals) {
  job.after_summary = [&job, counters = std::move(totals),
                       id = context.properties.word("mapreduce.job.id"),
                       reduces = context.spec.reducers > 0,
                       directory = uri_in_job(context.spec, context.output.place())]() mutable {
    add_framework_counters(counters, job.report.total().counters, reduces);
    log_info("mapreduce.Job", "Job " + id + " completed successfully");
    log_info("mapreduce.Job", counters_block(counters));
    log_info("streaming.StreamJob", "Output directory: " + directory);
  };
}

}  // namespace rankfold::detail::streaming

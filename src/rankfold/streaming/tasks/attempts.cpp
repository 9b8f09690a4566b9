// Retries a failed task, and keeps the files and counters of only the attempt that succeeds.

#include "rankfold/streaming/tasks/attempts.h"

#include <fmt/format.h>

#include <cstdio>

#include "rankfold/streaming/config/job_paths.h"

namespace rankfold::detail::streaming {
namespace {

namespace fs = std::filesystem;

// Where an attempt puts files of its own, which join the result only if it succeeds.
class SideFiles : Immovable {
 public:
  explicit SideFiles(TaskAttempt& task)
      : result_(task.context.directory),
        own_(result_ / ("_" + task.properties.word("mapreduce.task.attempt.id"))) {
    fs::create_directory(own_);
    task.properties.set("mapreduce.task.output.dir", uri_in_job(task.context.spec, own_));
  }
  ~SideFiles() {
    std::error_code ignored;
    fs::remove_all(own_, ignored);
  }

  void keep() const { move_into(own_, result_); }

 private:
  static void move_into(const fs::path& from, const fs::path& to) {
    for (const fs::directory_entry& entry : std::vector(fs::directory_iterator(from), {})) {
      const fs::path target = to / entry.path().filename();
      if (entry.is_directory() && !entry.is_symlink()) {
        fs::create_directory(target);  // other tasks may share it
        move_into(entry.path(), target);
      } else {
        fs::rename(entry.path(), target);
      }
    }
  }

  fs::path result_;
  fs::path own_;
};

}  // namespace

Attempts::Attempts(RankContext& context, bool is_map, std::uint64_t tasks)
    : context_(context),
      is_map_(is_map),
      side_(is_map ? "map" : "reduce"),
      tasks_(tasks),
      tolerance_(is_map ? context.spec.map_tolerance : context.spec.reduce_tolerance),
      saved_count_(context.engine, failed_, std::plus{}),
      saved_first_(context.engine, first_failure_, std::ranges::min) {}

void Attempts::run(std::uint64_t number, Observer& observer,
                   FunctionRef<void(TaskAttempt&)> attempt) {
  ++context_.engine.report.counter(side_ + "_tasks");
  for (std::uint64_t tried = 1;; ++tried) {
    TaskAttempt task(context_, is_map_, number, tried - 1, observer);
    try {
      return try_once(task, attempt);
    } catch (const TaskFailure& error) {
      if (gives_up(task, number, tried, error)) return;
    } catch (const DamagedData& error) {
      if (gives_up(task, number, tried, error)) return;
    }
  }
}

void Attempts::try_once(TaskAttempt& task, FunctionRef<void(TaskAttempt&)> attempt) {
  std::optional<SideFiles> side_files;
  if (may_fail()) side_files.emplace(task);
  attempt(task);
  if (side_files) side_files->keep();
  for (const auto& [name, amount] : task.counters)
    context_.engine.report.job_counter(name.first + "." + name.second) += amount;
  add_counts(context_.counters, task.counters);
}

bool Attempts::gives_up(const TaskAttempt& task, std::uint64_t number, std::uint64_t tried,
                        const Error& error) {
  ++context_.engine.report.counter("failed_" + side_ + "_attempts");
  const bool is_last = tried >= tolerance_.attempts || !task.can_repeat;
  if (is_last) {
    const std::string message =
        tried > 1 ? fmt::format("in attempt {0} of {0}, {1}", tried, error.what()) : error.what();
    check_share(++failed_, message);
    first_failure_ = std::min(first_failure_, std::pair(number, message));
  }
  if (!context_.quiet) {
    fmt::print(stderr, "rankfold streaming: attempt {} of {} task {} failed: {}\n", tried, side_,
               number, error.what());
  }
  return is_last;
}

void Attempts::check_share(std::uint64_t failed, const std::string& message) const {
  if (100 * failed <= tolerance_.failed_percent * tasks_) return;
  if (tolerance_.failed_percent == 0) throw Error(message);
  throw Error(fmt::format("more than {}% of {} failed. One of them: {}", tolerance_.failed_percent,
                          show_count(tasks_, side_ + " task"), message));
}

void Attempts::conclude() {
  if (tolerance_.failed_percent == 0) return;
  Comm& comm = context_.engine.comm;
  const std::uint64_t failed = comm.sum(failed_);
  if (failed == 0) return;
  if (comm.min(first_failure_.first) == first_failure_.first)
    check_share(failed, first_failure_.second);
  context_.engine.report.note(fmt::format("{} of {} failed, and the result lacks their output",
                                          failed, show_count(tasks_, side_ + " task")));
}

}  // namespace rankfold::detail::streaming

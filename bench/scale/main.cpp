// Usage: many_ranks RANKS RANKS_ON_A_NODE JOB [options] INPUT...
// Runs a job as `rankfold` does, and prints a table of what each rank needed.

#include <fmt/format.h>

#include <mutex>

#include "jobs.h"
#include "rankfold/job/job_state.h"
#include "rankfold/job/request.h"
#include "rankfold/memory/budget.h"
#include "world.h"

using namespace rankfold;

namespace {

Dataset<std::string, std::string> read_pairs(Job& job, const std::string& path) {
  return job.lines(job.input({path}))
      .map<std::string, std::string>([](std::string_view line, auto& emit) {
        const std::string_view key = take_until(line, "\t");
        emit(key, line);
      });
}

struct SortLines {
  static constexpr About about{"sort-lines", "Sort lines by what stands before their tab"};
  void run(Job& job) const {
    read_pairs(job, job.settings().inputs.at(0)).sort_by_key().write(job.output());
  }
};

struct JoinLines {
  static constexpr About about{"join-lines", "Join two files by what stands before the tab"};
  void run(Job& job) const {
    const auto left = read_pairs(job, job.settings().inputs.at(0));
    left.join(read_pairs(job, job.settings().inputs.at(1))).write(job.output());
  }
};

struct AllFail {
  static constexpr About about{"all-fail", "Fail on all ranks, one of which is late"};
  void run(Job& job) const {
    const auto start = detail::Clock::now();
    while (job.comm().rank() == 1 && detail::seconds_since(start) < 1.5) sched_yield();
    throw Error("all gave up");
  }
};

// Threads that wait for one of CLI11's statics get an errno, which it takes for a failed
// conversion.
detail::JobRequest read_under_lock(const std::vector<std::string>& arguments,
                                   const std::vector<Command>& commands) {
  static std::mutex turn;
  const std::lock_guard lock(turn);
  return detail::read_command_line("many_ranks", arguments, commands);
}

Status run_rank(int rank, const std::vector<std::string>& arguments) {
  const std::vector commands{jobs::wordcount(),  jobs::count(),        jobs::pagerank(),
                             jobs::components(), command<SortLines>(), command<JoinLines>(),
                             command<AllFail>(), jobs::sql()};
  Comm comm(MPI_COMM_WORLD);
  try {
    detail::run_or_explain(comm, [&] {
      detail::JobRequest request = read_under_lock(arguments, commands);
      if (request.command == nullptr) throw UsageError(request.reply);
      if (request.settings.memory == 0)
        request.settings.memory = detail::smallest_budget(comm.ranks());
      detail::JobState(comm, request.settings, request.own_options).run(request.command->run);
    });
  } catch (const Error& error) {
    if (rank == 0) fmt::print(stderr, "rankfold: {}\n", error.what());
    return error.status();
  }
  return Status::done;
}

}  // namespace

int main(int argc, char** argv) {
  const auto ranks = argc > 3 ? parse_exactly<int>(argv[1]) : std::nullopt;
  const auto ranks_on_node = argc > 3 ? parse_exactly<int>(argv[2]) : std::nullopt;
  if (ranks < 1 || ranks_on_node < 1) {
    std::fputs("Usage: many_ranks RANKS RANKS_ON_A_NODE JOB [options] INPUT...\n", stderr);
    return 2;
  }
  Status status = Status::done;
  const auto all = scale::run_ranks(*ranks, *ranks_on_node, [&](int rank) {
    const Status own = run_rank(rank, {argv + 3, argv + argc});
    if (rank == 0) status = own;
  });
  std::puts(
      "collectives\tmessages\tpoint_to_point\tmost_peers\tbytes_out\tbytes_in\tbytes_between_"
      "nodes\tpeak_"
      "heap_bytes\tcpu_seconds");
  for (const scale::RankCounts& rank : all) {
    std::puts(fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{:.4f}", rank.collectives, rank.messages,
                          rank.point_to_point, rank.most_peers, rank.bytes_out, rank.bytes_in,
                          rank.bytes_between_nodes, rank.peak_heap_bytes, rank.cpu_seconds)
                  .c_str());
  }
  return static_cast<int>(status);
}

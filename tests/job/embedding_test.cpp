// run_job() inside a host program.

#include <chrono>
#include <thread>

#include "support/samples.h"

namespace {

template <int Step>
struct CountUp {
  using State = std::uint64_t;
  static constexpr std::size_t bytes_per_vertex = 8;

  explicit CountUp(Graph& /*graph*/) {}
  static void start(const Array<State>& /*state*/) {}
  static double step(const Array<State>& state) {
    for (State& count : state) count += Step;
    return 1;
  }
};

}  // namespace

TEST_CASE("a slow rank does not turn another's error into the end of the host", "[ranks]") {
  on_ranks({2}, [](Ranks& ranks) {
    const auto body = [](Job& job) {
      if (job.comm().is_root()) throw Error("it failed");
      std::this_thread::sleep_for(std::chrono::seconds(4));  // longer than the command would wait
    };
    CHECK(ranks.error_of(body) == "it failed");
  });
}

TEST_CASE("communicators side by side share their node's memory", "[ranks]") {
  Comm world(MPI_COMM_WORLD);
  const auto budget_on = [](Comm& comm) {
    return run_job(comm, {.quiet = true}, [](Job& job) { return job.settings().memory; });
  };
  Comm alone(MPI_COMM_SELF);
  const std::size_t together = budget_on(world);
  CHECK(budget_on(alone) < together + together / 2);
}

TEST_CASE("two vertex programs of one job keep their checkpoints apart", "[ranks]") {
  on_ranks({1, 3}, [](Ranks& ranks) {
    ranks.set_inputs({"1\t2\n"});
    ranks.settings.memory = 64 * mib;
    const SuperstepOptions options{.checkpointing = {ranks.path("saved"), 1}};
    for (const std::uint64_t steps : {2U, 3U}) {
      const auto body = [&](Job& job) {
        run_supersteps<CountUp<1>>(job, options, {steps}).write(job.output());
        run_supersteps<CountUp<10>>(job, options, {steps}).write(job.output());
      };
      CHECK(ranks.run(body) == fmt::format("1\t{0}\n2\t{0}\n1\t{0}0\n2\t{0}0\n", steps));
    }
    const auto other = [&](Job& job) {
      run_supersteps<CountUp<10>>(job, options, {4}).write(job.output());
    };
    CHECK(ranks.error_of(other).find("CountUp<10>") != npos);
  });
}

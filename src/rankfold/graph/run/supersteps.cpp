// The bulk-synchronous loop, as in Pregel: a step, a test for convergence, and a checkpoint when
// one is due.

#include "rankfold/graph/run/supersteps.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/checkpoint/journal.h"
#include "rankfold/graph/load/symmetrize.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail {
namespace {

// Saving by time costs at most one part in this many, and waits at least so long.
constexpr double work_per_save = 40;
constexpr double least_seconds_between_saves = 10;

}  // namespace

Supersteps::Supersteps(Engine& engine, const GraphInputs& inputs, const GraphFormat& format,
                       RunOptions options)
    : engine_(engine), options_(std::move(options)) {
  const Phase phase(engine.report, "load");
  engine.report.counter("iterations") = engine.report.counter("resumed_from") = 0;
  const ScopedValue<Journal*> apart_from_the_jobs_stages(engine.journal, nullptr);
  std::optional<Adjacency> adjacency =
      options_.checkpointing.directory.empty()
          ? read_graph(engine, inputs, format, options_.needs, nullptr)
          : load_or_resume(inputs, format);
  stop_if_asked([] {});
  note_size(engine, *adjacency);
  if (options_.needs.views.ignore_direction()) {
    const Phase reversing(engine.report, "reverse edges");
    adjacency->is_symmetric = format.undirected;
    adjacency = symmetrize(engine, std::move(*adjacency), options_.needs);
  }
  graph_.emplace(engine, std::move(*adjacency), options_.needs);
}

Adjacency Supersteps::load_or_resume(const GraphInputs& inputs, const GraphFormat& format) {
  const std::string& directory = options_.checkpointing.directory;
  checkpoints_.emplace(engine_, directory, options_.run, inputs);
  refuse_if_past(checkpoints_->newest());
  Journal loading(engine_, {directory}, options_.run);
  std::optional<Adjacency> graph = checkpoints_->load_graph(options_.needs);
  if (!graph) {
    const EffectsRecorder recorder(engine_, engine_.variables.size());
    graph = read_graph(engine_, inputs, format, options_.needs, &loading);
    checkpoints_->save_graph(*graph, recorder.gather());
    has_new_work_ = !is_ready_graph(inputs, format);
  }
  loading.remove_files();
  return std::move(*graph);
}

bool Supersteps::finished(const Iteration& now) const {
  const Convergence& goal = options_.convergence;
  return goal.iterations ? now.iteration >= *goal.iterations : now.change < goal.tolerance;
}

void Supersteps::refuse_if_past(const Iteration& saved) const {
  const Convergence& goal = options_.convergence;
  if (goal.iterations
          ? saved.iteration <= *goal.iterations
          : saved.least_earlier_change >= goal.tolerance && saved.iteration <= goal.max_iterations)
    return;
  throw Error(
      fmt::format("the checkpoint in {} is at iteration {}, past what {} asks for; name another "
                  "--checkpoint directory",
                  checkpoints_->directory(), saved.iteration,
                  goal.iterations ? "--iterations" : "--tolerance or --max-iterations"));
}

// An attempt that stopped with nothing new would be requeued for ever.
void Supersteps::stop_if_asked(FunctionRef<void()> save) {
  if (!checkpoints_ || !has_new_work_ || !engine_.comm.any(checkpoint_requested())) return;
  save();
  throw stopped_at_checkpoint(checkpoints_->directory());
}

void Supersteps::run(VertexState state, FunctionRef<void()> start, FunctionRef<double()> step) {
  Report& report = engine_.report;
  const auto record = [&](const char* counter, std::uint64_t value) {
    report.counter(counter) = engine_.comm.is_root() ? value : 0;
  };
  const std::optional<Iteration> resumed =
      checkpoints_ ? checkpoints_->load_state(graph_->vertices(), state) : std::nullopt;
  Iteration now = resumed.value_or(Iteration{});
  if (!resumed) start();
  if (resumed) report.note(fmt::format("resumed from iteration {}", now.iteration));
  record("resumed_from", now.iteration);
  record("iterations", now.iteration);

  std::uint64_t saved_iteration = now.iteration;
  auto last_save = Clock::now();
  double seconds_between_saves = least_seconds_between_saves;
  const auto save = [&] {
    if (!checkpoints_ || saved_iteration == now.iteration) return;
    saved_iteration = now.iteration;
    const auto began = Clock::now();
    checkpoints_->save_state(graph_->vertices(), state, now);
    seconds_between_saves =
        std::max(least_seconds_between_saves, work_per_save * seconds_since(began));
    last_save = Clock::now();
  };

  const Convergence& goal = options_.convergence;
  double& seconds = report.seconds("supersteps");
  const bool has_change = state.frontier == nullptr;
  const Phase phase(report, "iterate");
  while (!finished(now)) {
    if (!goal.iterations && now.iteration >= goal.max_iterations) {
      save();
      throw Error(
          fmt::format("did not converge in {}: the change is {:.3g}, and --tolerance is {:g}; "
                      "raise --max-iterations",
                      show_count(now.iteration, "iteration"), now.change, goal.tolerance));
    }
    stop_if_asked(save);
    const auto began = Clock::now();
    now = {now.iteration + 1, step(), std::min(now.change, now.least_earlier_change)};
    seconds += seconds_since(began);
    has_new_work_ = true;
    record("iterations", now.iteration);
    report.progress().set_status(
        has_change ? fmt::format("iteration {}, change {:.2e}", now.iteration, now.change)
                   : fmt::format("step {}", now.iteration));
    if (goal.iterations)
      report.progress().set_fraction(static_cast<double>(now.iteration) /
                                     static_cast<double>(*goal.iterations));
    engine_.comm.poll();
    const auto& every = options_.checkpointing.every;
    if (checkpoints_ &&
        (every ? now.iteration % *every == 0
               : engine_.comm.any(seconds_since(last_save) > seconds_between_saves)))
      save();
  }
  save();
  if (!has_change) return report.note(show_count(now.iteration, "step"));
  if (goal.iterations == 1U && now.change == 0) return;  // a program that needs only one
  report.note(now.iteration == 0 ? "no iterations"
                                 : fmt::format("{}, last change {:.2g}",
                                               show_count(now.iteration, "iteration"), now.change));
}

}  // namespace rankfold::detail

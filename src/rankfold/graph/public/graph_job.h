#pragma once

#include "rankfold/comm/agreement.h"
#include "rankfold/graph/run/run_program.h"
#include "rankfold/job/public/job.h"
#include "rankfold/memory/public/array.h"

namespace rankfold {

// A graph algorithm. Its constructor takes the Graph and then its own arguments. Whatever must last
// from one step to the next belongs in the state, which is all that a checkpoint holds: a number,
// or a plain struct, pair or array of them. step() returns the change, which must be equal on all
// ranks, as Graph::sum is. Its `views` are the tiles, unless it names others. It may also have
// `bytes_per_edge`, and `finish(job, state)`, which is called at the end of every run.
template <class P>
concept VertexProgram = detail::PlainState<typename P::State> &&
    requires(P program, const Array<typename P::State>& state) {
  { P::bytes_per_vertex } -> std::convertible_to<std::size_t>;  // the state and its other arrays
  program.start(state);
  { program.step(state) } -> std::same_as<double>;
};

// The same with a frontier, which checkpoints hold too. It takes steps until no vertex is active,
// however many. Its `views` are the out-edges, and its `bytes_per_vertex` are the state's, unless
// it says otherwise.
template <class P>
concept Traversal = detail::PlainState<typename P::State> &&
    requires(P program, const Array<typename P::State>& state, Frontier& active) {
  program.start(state, active);
  { program.step(state, active) } -> std::same_as<void>;
};

// Collective. Both return each vertex's name and last state, in order of name. The program's name
// and arguments, which may be datasets, identify the run for checkpoints, with the job's name and
// inputs.

template <VertexProgram Program, class... Arguments>
Dataset<std::string, typename Program::State> run_supersteps(Job& job,
                                                             const SuperstepOptions& options,
                                                             const Convergence& convergence,
                                                             const Arguments&... arguments) {
  const auto operation = job.comm().agreement().operation("run_supersteps()");
  const auto run = [](Program& program, detail::Supersteps& driver, const auto& state) {
    driver.run(
        detail::stored_as(state.data()), [&] { program.start(state); },
        [&] { return program.step(state); });
  };
  return detail::run_program<Program>(job, options, convergence, {.tiles = true}, run,
                                      arguments...);
}

template <Traversal Program, class... Arguments>
Dataset<std::string, typename Program::State> run_traversal(Job& job,
                                                            const SuperstepOptions& options,
                                                            const Arguments&... arguments) {
  const auto operation = job.comm().agreement().operation("run_traversal()");
  const auto run = [&job](Program& program, detail::Supersteps& driver, const auto& state) {
    Frontier active(job.engine(), state.size());
    detail::VertexState stored = detail::stored_as(state.data());
    stored.frontier = &active.active();
    const auto step = [&] {
      program.step(state, active);
      return active.active().end_step() ? 1.0 : 0.0;
    };
    driver.run(
        stored, [&] { program.start(state, active); }, step);
  };
  const Convergence until_idle{.tolerance = 1, .max_iterations = UINT64_MAX};
  return detail::run_program<Program>(job, options, until_idle, {.out_edges = true}, run,
                                      arguments...);
}

// Collective. As HDF5 if the output's name ends in .h5 or .hdf5, as rows of edges in CSV and JSON
// Lines or if it has weights, and else as an adjacency list.
void write_graph(Job& job, const GraphSource& source, Output& output);

}  // namespace rankfold

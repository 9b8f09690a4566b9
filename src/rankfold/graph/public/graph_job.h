#pragma once

#include "rankfold/comm/agreement.h"
#include "rankfold/graph/identify.h"
#include "rankfold/graph/supersteps.h"
#include "rankfold/job/public/job.h"
#include "rankfold/memory/public/array.h"

namespace rankfold {

// A graph algorithm. Its constructor takes the Graph and then its own arguments. Whatever must last
// from one step to the next belongs in the state, which is all that a checkpoint holds. step()
// returns the change, which must be equal on all ranks, as Graph::sum is.
template <class P>
concept VertexProgram = VertexValue<typename P::State> &&
    requires(P program, const Array<typename P::State>& state) {
  { P::bytes_per_vertex } -> std::convertible_to<std::size_t>;  // the state and its other arrays
  program.start(state);
  { program.step(state) } -> std::same_as<double>;
};

namespace detail {

// Collective.
std::unique_ptr<Supersteps> load_for_supersteps(Job& job, const SuperstepOptions& options,
                                                const Convergence& convergence,
                                                const std::type_info& program,
                                                const std::vector<ProgramArgument>& arguments,
                                                std::size_t bytes_per_vertex);

}  // namespace detail

// Collective. Returns each vertex's name and last state, in order of name. The program's name and
// arguments, with the job's name and inputs, identify the run for checkpoints.
template <VertexProgram Program, class... Arguments>
Dataset<std::string, typename Program::State> run_supersteps(Job& job,
                                                             const SuperstepOptions& options,
                                                             const Convergence& convergence,
                                                             const Arguments&... arguments) {
  using namespace detail;
  using State = typename Program::State;
  const auto operation = job.comm().agreement().operation("run_supersteps()");
  const auto driver =
      load_for_supersteps(job, options, convergence, typeid(Program),
                          {{&arguments, encode_value(arguments)}...}, Program::bytes_per_vertex);
  Graph& graph = driver->graph();
  const Array<State> state = graph.array<State>();
  {
    Program program(graph, arguments...);
    driver->run(
        {element_of<State>(), reinterpret_cast<std::uint64_t*>(state.data())},
        [&] { program.start(state); }, [&] { return program.step(state); });
  }
  auto named = std::make_unique<LocalPairs>(job.engine());
  const State* next = state.data();
  graph.names().scan(Spool::Reader::drain, *named, [&](const EncodedPair& name) {
    named->template add<State>(name.key, *next++);
  });
  return Dataset<std::string, State>(std::move(named));
}

// Collective. As HDF5 if the output's name ends in .h5 or .hdf5, as rows of edges in CSV and JSON
// Lines, and else as an adjacency list.
void write_graph(Job& job, const GraphSource& source, Output& output);

}  // namespace rankfold

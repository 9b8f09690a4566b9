#pragma once

// What running a vertex program and running a traversal have in common.

#include "rankfold/graph/run/identify.h"
#include "rankfold/graph/run/supersteps.h"
#include "rankfold/job/public/job.h"

namespace rankfold::detail {

template <class Program>
constexpr EdgeViews views_of(EdgeViews usual) {
  if constexpr (requires {
                  { Program::views } -> std::same_as<const EdgeViews&>;
                }) {
    constexpr EdgeViews views = Program::views;
    static_assert(!(views.neighbours || views.triangles) ||
                      !(views.tiles || views.out_edges || views.weights != EdgeWeights::none),
                  "neighbours and triangles cannot be had beside tiles, out-edges or weights");
    static_assert(views.lists == EdgeViews::Kind::none ||
                      !(views.tiles || views.out_edges || views.neighbours || views.triangles ||
                        (views.weights != EdgeWeights::none && !views.ignore_direction())),
                  "lists cannot be had beside other views, and only undirected ones have weights");
    return views;
  } else {
    return usual;
  }
}

template <class Program>
constexpr GraphNeeds needs_of(EdgeViews usual) {
  constexpr std::size_t state_bytes = sizeof(typename Program::State);
  GraphNeeds needs{views_of<Program>(usual), state_bytes, state_bytes};
  if constexpr (requires { Program::bytes_per_vertex; })
    needs.bytes_per_vertex = Program::bytes_per_vertex;
  if constexpr (requires { Program::bytes_per_edge; })
    needs.bytes_per_edge = Program::bytes_per_edge;
  return needs;
}

// Numbers are stored as such, and anything else as its bytes.
template <class State>
VertexState stored_as(State* values, std::size_t per_vertex = 1) {
  if constexpr (std::is_arithmetic_v<State> && sizeof(State) >= 4) {
    return {element_of<State>(), per_vertex, values};
  } else if constexpr (requires {
                         std::tuple_size<State>::value;
                         values->data();
                       }) {
    return stored_as(reinterpret_cast<typename State::value_type*>(values),
                     per_vertex * std::tuple_size_v<State>);
  } else {
    return {Element::u8, per_vertex * sizeof(State), values};
  }
}

// Collective.
std::unique_ptr<Supersteps> load_for_supersteps(Job& job, const SuperstepOptions& options,
                                                const Convergence& convergence,
                                                const std::type_info& program,
                                                const std::vector<ProgramArgument>& arguments,
                                                GraphNeeds needs);

// `run(program, driver, state)` takes the steps.
template <class Program, class Run, class... Arguments>
Dataset<std::string, typename Program::State> run_program(Job& job, const SuperstepOptions& options,
                                                          const Convergence& convergence,
                                                          EdgeViews usual_views, Run run,
                                                          const Arguments&... arguments) {
  using State = typename Program::State;
  require_storable<State>();
  const auto driver =
      load_for_supersteps(job, options, convergence, typeid(Program),
                          {argument_of(job.comm(), arguments)...}, needs_of<Program>(usual_views));
  Graph& graph = driver->graph();
  const Array<State> state = graph.array<State>();
  {
    Program program(graph, arguments...);
    run(program, *driver, state);
    if constexpr (requires { program.finish(job, state); }) program.finish(job, state);
  }
  auto named = std::make_unique<LocalPairs>(job.engine());
  const State* next = state.data();
  graph.names().scan(Spool::Reader::drain, *named, [&](const EncodedPair& name) {
    named->template add<State>(name.key, *next++);
  });
  return Dataset<std::string, State>(std::move(named));
}

}  // namespace rankfold::detail

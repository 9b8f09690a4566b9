// The code and the calls that the manual of 0.1.0 shows. They must go on compiling.

#include <rankfold/rankfold.h>

using namespace rankfold;

void busiest_pages(Job& job) {
  std::uint64_t& errors = job.counter("server errors");  // shown in the summary and the report
  const auto count_visits = [&](const Row& row, auto& emit) {
    if (row.number(1).real >= 500) ++errors;
    emit(row.text(0), 1);
  };
  job.rows({}, {{"path"}, {"status", Field::Use::number}})
      .map_reduce<std::string, std::uint64_t>(count_visits, std::plus{})
      .top(10, largest_value)
      .write(job.output());
}

void longest_pauses(Job& job) {
  const auto by_user = [](const Row& row, auto& emit) { emit(row.text(0), row.time(1).seconds); };
  const auto longest = [](const std::string& user, auto& times, auto& emit) {
    std::int64_t last = *times.begin();
    std::int64_t pause = 0;
    for (const std::int64_t time : times) pause = std::max(pause, time - std::exchange(last, time));
    emit(user, pause);
  };
  job.rows({}, {{"user"}, {"time", Field::Use::time}})
      .group<std::string, std::int64_t>(by_user, {.sort_values = true})
      .reduce<std::string, std::int64_t>(longest)
      .write(job.output());
}

// The smallest id from which each vertex can be reached.
struct Reach {
  using State = VertexId;
  static constexpr std::size_t bytes_per_vertex = 16;  // the state and `next`
  Graph& graph;
  Array<VertexId> next = graph.array<VertexId>();

  explicit Reach(Graph& given) : graph(given) {}
  void start(const Array<VertexId>& from) {
    for (std::size_t v = 0; v < graph.size(); ++v) from[v] = graph.id_of(v);
  }
  double step(const Array<VertexId>& from) {  // returns the change
    std::ranges::copy(from, next.begin());
    graph.pull(from, next, [](VertexId a, VertexId b) { return std::min(a, b); });
    return graph.sum(
        [&](std::size_t v) { return std::exchange(from[v], next[v]) != next[v] ? 1 : 0; });
  }
};

void reach(Job& job, const SuperstepOptions& options) {
  run_supersteps<Reach>(job, options, {.tolerance = 1}).write(job.output());
}

void the_other_calls(Job& job, Options& options, Graph& graph, MPI_Comm ranks) {
  TextFormat format;
  Analysis analysis;
  declare_options(options, format);
  declare_options(options, analysis);
  Terms terms = job.terms(analysis);
  Tally tally(job.engine());
  const auto count = [&](const TextRecord& record, auto& emit) {
    for_each_window(terms, record.text, 1, [&](const Window& at) { tally.add(at.word()); });
    tally.drain(1, [&](const Bag& bag) { emit(record.id, bag); });
  };
  job.records(format).map<std::string, Bag>(count).for_each([](const auto&, const Bag&) {});

  const auto measure = [](std::string_view line, auto& emit) { emit(line, 0.5); };
  const Dataset<std::string, ExactSum> sums =
      job.lines(job.input({"a"})).map_reduce<std::string, ExactSum>(measure, std::plus{});
  const auto keys = job.text().distinct<std::string>([](auto text, auto& emit) { emit(text); });
  sums.join(keys).left_join(keys).sort_by_key().with_positions().broadcast();
  keys.followed_by(keys).filter([](const std::string&, Nothing) { return true; }).size();
  keys.sort_by([](const std::string& key, Nothing) { return Descending{key}; })
      .group<std::string, Nothing>(each_pair, {.partition = [](const std::string&) { return 0U; }})
      .reduce<int>([](const std::string&, auto&, auto& emit) { emit(1); })
      .write(job.output(), "", [](int, Nothing, TextWriter& out) { out.text().append("x"); });
  Plot(job, "a.svg").draw({"title", "x", "y"});

  const Array<VertexId> ids = graph.out_degrees();
  graph.pull_backward(ids, ids, 0, std::plus{});
  graph.point_at(ids).gather(ids, ids);
  graph.point_at(ids).scatter(ids, ids, 0, std::plus{});

  Comm comm(ranks);
  run_job(comm, Settings{}, [](Job& inner) {
    if (inner.settings().inputs.empty()) throw UsageError("no input");
  });
}

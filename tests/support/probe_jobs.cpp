// Jobs that misbehave on request, or strain the budget, for the tests of failure and memory.

#include <fcntl.h>
#include <rankfold/rankfold.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

using namespace rankfold;

namespace {

std::array<struct sigaction, NSIG> earlier_handlers;
int paused_file = -1;

// Tells the test that a signal has come through the launcher.
void note_signals_in(const char* path) {
  paused_file = open(path, O_WRONLY | O_APPEND);
  for (const int number : {SIGINT, SIGTERM, SIGCONT}) {
    sigaction(number, nullptr, &earlier_handlers[number]);
    struct sigaction noting = earlier_handlers[number];
    noting.sa_handler = [](int caught) {
      earlier_handlers[caught].sa_handler(caught);
      [[maybe_unused]] const auto written = write(paused_file, "signalled", 9);
    };
    sigaction(number, &noting, nullptr);
  }
}

// Until the test removes the file.
void pause(Job& job) {
  job.comm().barrier();
  if (job.comm().is_root()) {
    std::ofstream("pausing") << getpid();
    note_signals_in("pausing");
    std::rename("pausing", "paused");
    while (access("paused", F_OK) == 0) {
      job.comm().poll();
      usleep(1000);
    }
  }
  job.comm().barrier();
}

struct Farewell {
  Comm* comm;
  ~Farewell() {
    if (comm != nullptr) comm->barrier();
  }
};

struct OwnN {
  static constexpr About about{"own-n", "Prints its own option -n"};
  int n = 0;
  GraphSource graph;

  void declare(Options& options) {
    graph.declare(options);
    options.add("-n N", n, "");
    for (const char* name : {"--raw N", "--output-format N", "--source N"})
      options.add(name, n, "");
  }
  void run(Job& job) const {
    job.write(std::to_string(n) + " on " + std::to_string(job.comm().size()) + "\n");
  }
};

struct Fault {
  static constexpr About about{"fault", "Word count, with a fault on the last rank"};
  std::string fault;

  void declare(Options& options) { options.add("--fault KIND", fault, ""); }

  void run(Job& job) const {
    const auto now = [&](std::string_view kind) {
      return fault == kind && job.comm().rank() == job.comm().size() - 1;
    };
    const auto source = job.lines();
    if (now("shrink") && truncate(job.settings().inputs[0].c_str(), 10) != 0) std::abort();
    if (fault == "pause") pause(job);
    const Farewell farewell{fault == "collective-in-destructor" ? &job.comm() : nullptr};
    if (now("collective-in-destructor")) throw std::runtime_error("the job gave up");
    if (now("stuck")) {
      std::ofstream("paused") << getpid();
      std::this_thread::sleep_for(std::chrono::minutes(5));
    }
    const auto mapper = [&](std::string_view line, auto& emit) {
      if (now("kill-in-map")) std::raise(SIGKILL);
      if (now("throw") || now("throw-beside-stuck")) throw std::runtime_error("the mapper gave up");
      if (now("throw-int")) throw 1;
      if (fault == "throw-beside-stuck") std::this_thread::sleep_for(std::chrono::minutes(5));
      for_each_word(line, [&](std::string_view word) { emit(word, 1); });
    };
    const auto combine = [&](int a, int b) {  // without local combining, only the exchange calls it
      if (now("kill-in-exchange")) std::raise(SIGKILL);
      if (now("throw-in-exchange")) throw std::runtime_error("the combiner gave up");
      return a + b;
    };
    const auto counts =
        source.map_reduce<std::string, int>(mapper, combine, Combining::none).sort_by_key();
    if (now("kill-in-write") || now("short-write")) {
      const rlimit small{100, 100};
      setrlimit(RLIMIT_FSIZE, &small);
      if (fault == "kill-in-write") std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
    }
    counts.write(job.output());
    if (now("throw-after-write")) throw std::runtime_error("the job gave up");
    if (fault == "pause-after-write") pause(job);
  }
};

// Holds two results while one key takes all the lines, and then joins on that key.
struct Crowd {
  static constexpr About about{"crowd", "Lines, bytes, and pairs after a join"};

  void run(Job& job) const {
    const auto copy = [](auto key, const auto& value, auto& emit) { emit(key, value); };
    const auto lines =
        job.lines().map<int, std::string>([](std::string_view line, auto& emit) { emit(0, line); });
    const auto sorted =
        lines.sort_by([](int, const std::string& line) { return Descending{line}; });
    const auto bytes = sorted.group<int, std::string>(copy).reduce<int, std::uint64_t>(
        [](int key, auto& values, auto& emit) {
          std::uint64_t total = 0;
          for (const std::string& value : values) total += value.size() + 1;
          emit(key, total);
        });
    bytes.write(job.output(), std::to_string(lines.size()) + "\n" +
                                  std::to_string(bytes.join(lines).size()) + "\n");
  }
};

// Gives each line's number of the rank that mapped it. Lines that start with ! are bad.
struct Who {
  static constexpr About about{"who", "Which rank maps each line"};
  std::string slow = "all";
  unsigned microseconds = 0;

  void declare(Options& options) {
    options.add("--slow RANK", slow, "");
    options.add("--microseconds N", microseconds, "");
  }
  void run(Job& job) const {
    const int rank = job.comm().rank();
    const auto mapper = [&](std::string_view line, auto& emit) {
      if (slow == "all" || slow == std::to_string(rank)) usleep(microseconds);
      if (line.starts_with('!')) throw BadRecord("a bad line");
      emit(rank, 1);
    };
    const auto lines = job.lines();
    lines.map_reduce<int, int>(mapper, std::plus{}, Combining::none).write(job.output());
    if (job.settings().inputs[0] == "-") return;
    std::array<std::vector<std::string>, 2> passes;
    for (auto& own : passes) lines.for_each([&](std::string_view line) { own.emplace_back(line); });
    if (passes[0] != passes[1]) throw Error("a rank got other lines in another pass");
  }
};

struct Rounds {
  static constexpr About about{"rounds", "Goes through every kind of stage, again and again"};
  int rounds = 2;

  void declare(Options& options) {
    options.resumable = true;
    options.add("--rounds N", rounds, "");
  }
  void run(Job& job) const {
    using Numbers = Dataset<std::string, std::uint64_t>;
    Accumulator<std::size_t> longest(job.engine(), 0, std::ranges::max);
    const auto by_start = [&](std::string_view line, auto& emit) {
      *longest = std::max(*longest, line.size());
      ++job.counter("lines");
      emit(line.substr(0, 2), line.size());
    };
    const auto in_order = [](const std::string& key, auto& values, auto& emit) {
      std::uint64_t mixed = 0;
      for (const std::uint64_t value : values) emit(key, mixed = (31 * mixed + value) % 1009);
    };
    const char* const stray = std::getenv("STRAY");
    if (stray != nullptr) job.range(1).size();
    const auto lines = job.lines();
    Numbers numbers =
        lines.group<std::string, std::uint64_t>(by_start).reduce<std::string, std::uint64_t>(
            in_order);
    std::string log = std::to_string(lines.size()) + " " + std::to_string(longest.total());
    for (int round = 0; round < rounds; ++round) {
      const Numbers sums = numbers.map_reduce<std::string, std::uint64_t>(each_pair, std::plus{});
      const std::uint64_t first = sums.broadcast().at(0).second;
      const Numbers odd = numbers.filter([](const auto&, auto value) { return value % 2 == 1; });
      numbers = odd.followed_by(numbers.take(100)).look_up(sums).map_values([&](const auto& both) {
        return both.first + *both.second + first;
      });
      log += " " + std::to_string(odd.size()) + " " + std::to_string(numbers.sum());
      if (round == 0) odd.write(job.output());
    }
    numbers.with_positions().write(job.output());
    job.write(log + "\n");
  }
};

// Each line of --chains is steps between semicolons, whose words are between bars. It writes each
// chain's result from the first input to NUMBER.csv. Joins take the second.
struct Chains {
  static constexpr About about{"chains", "Runs chains of a table's operations"};
  std::string chains;

  void declare(Options& options) { options.add("--chains FILE", chains, ""); }

  static Table::Fields words_in(std::string_view text, std::string_view separator) {
    Table::Fields words;
    while (!text.empty()) words.emplace_back(take_until(text, separator));
    return words;
  }

  static Table after(const Table& table, const Table& other, const Table::Fields& step) {
    const Table::Fields fields = words_in(step.at(1), ",");
    const std::optional<std::uint64_t> number = parse_exactly<std::uint64_t>(step.back());
    if (step[0] == "where") return table.where(step[1]);
    if (step[0] == "select") return table.select(fields);
    if (step[0] == "distinct") return table.distinct(fields);
    if (step[0] == "sort") return table.sort_by(fields, number);
    if (step[0] == "join")
      return table.join(other, {{fields[0], fields[1]}}, static_cast<JoinType>(number.value_or(0)));
    std::vector<Aggregate> aggregates;
    for (const std::string& call : words_in(step.at(2), ","))
      aggregates.push_back({static_cast<Aggregate::Kind>(call[0] - '0'), call.substr(1)});
    return table.group(fields, aggregates, number);
  }

  void run(Job& job) const {
    std::ifstream file(chains);
    int number = 0;
    for (std::string line; std::getline(file, line);) {
      Table table(job, job.input({job.settings().inputs.at(0)}));
      const Table other(job, job.input({job.settings().inputs.at(1)}));
      for (const std::string& step : words_in(line, ";"))
        table = after(table, other, words_in(step, "|"));
      table.write(job.add_output(std::to_string(number++) + ".csv"));
    }
  }
};

struct Queried {
  static constexpr About about{"query", "Goes on from a query with a table's operations"};

  void declare(Options& /*options*/) {}
  static void run(Job& job) {
    job.sql("SELECT k, count(*) AS n, sum(y) AS y FROM input WHERE k >= $least GROUP BY k",
            {.parameters = {{"least", "0"}}})
        .with_column("y", "2 * y")
        .with_column("even", "n % 2 = 0")
        .where("k > 0")
        .write(job.output());
  }
};

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv,
             {command<Fault>(), command<Crowd>(), command<OwnN>(), command<Who>(),
              command<Rounds>(), command<Chains>(), command<Queried>()});
}

// Natural code that must give the right answer or stop with a message. What must not compile is in
// install/test_compiling.py.

#include <boost/serialization/base_object.hpp>
#include <cmath>
#include <set>

#include "support/samples.h"

namespace {

void check_stops(Ranks& ranks, std::string_view words, FunctionRef<void(Job&)> body) {
  const std::string message = ranks.error_of(body);
  CAPTURE(message, words);
  CHECK(message.find(words) != npos);
}

template <class V, class Given>
void check_refuses(Ranks& ranks, Given given) {
  check_stops(ranks, "does not fit", [&](Job& job) {
    job.range(1).map<int, V>([&](auto, auto& emit) { emit(0, given); }).write(job.output());
  });
}

struct Labelled : std::vector<int> {
  std::string label;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& static_cast<std::vector<int>&>(*this) & label;
  }
};

const auto number_as_key = [](std::uint64_t number, auto& emit) { emit(number); };

}  // namespace

TEST_CASE("exact sums sort by their value", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    const auto body = [](Job& job) {
      const auto give = [](std::uint64_t i, auto& emit) {
        emit(i, std::array{300.7, 20.1, -5.0, 1000.25}[i]);
      };
      job.range(4)
          .map_reduce<int, ExactSum>(give, std::plus{})
          .top(5, largest_value)
          .write(job.output());
    };
    CHECK(ranks.run(body) == "3\t1000.25\n0\t300.7\n1\t20.1\n2\t-5\n");
  });
}

TEST_CASE("writes append, and a header is a line", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    const auto body = [](Job& job) {
      job.range(3).map<int>(number_as_key).write(job.output(), "first");
      job.write("between\n");
      job.range(2).map<int>(number_as_key).write(job.output(), "second\n");
    };
    CHECK(ranks.run(body) == "first\n0\n1\n2\nbetween\nsecond\n0\n1\n");
    check_stops(ranks, "without writing its output", [](Job&) {});
  });
}

TEST_CASE("a combiner whose result depends on the order is caught", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    const auto fraction = [](std::uint64_t i, auto& emit) {
      emit(i % 3, 1.0 / static_cast<double>(i + 1));
    };
    const auto with = [&](auto combine) {
      return [=](Job& job) {
        job.range(100).map_reduce<int, double>(fraction, combine).write(job.output());
      };
    };
    check_stops(ranks, "depends on the order", with([](double a, double b) { return a + b; }));
    check_stops(ranks, "depends on the order", with([](double a, double) { return a; }));
    CHECK(ranks.run(with([](double a, double b) { return std::max(a, b); })) ==
          "0\t1\n1\t0.5\n2\t0.3333333333333333\n");
    const auto in_place = [](auto&& a, auto&& b) { a = std::min(a, b); };
    CHECK(ranks.run(with(in_place)).starts_with("0\t0.01\n"));
    check_stops(ranks, "depends on the order", [](Job& job) {
      using Vector = std::vector<double>;
      const auto add = [](Vector& total, const Vector& more) {
        std::ranges::transform(total, more, total.begin(), std::plus{});
      };
      const auto give = [](std::uint64_t i, auto& emit) {
        emit(0, Vector{1, 0.1 * static_cast<double>(i)});
      };
      job.range(100).map_reduce<int, Vector>(give, add).write(job.output());
    });
  });
}

TEST_CASE("emit refuses a number that does not fit", "[ranks]") {
  on_ranks({1, 2}, [](Ranks& ranks) {
    check_refuses<int>(ranks, 5000000000);
    check_refuses<unsigned>(ranks, -1);
    check_refuses<std::uint64_t>(ranks, Int128{1} << 64);
    check_refuses<double>(ranks, (std::int64_t{1} << 53) + 1);
    check_refuses<std::pair<int, char>>(ranks, std::pair(1, 300));
    check_refuses<std::vector<unsigned>>(ranks, std::vector{1, -1});
  });
}

TEST_CASE("a container with members of its own keeps them, and NaN is one key", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    const auto body = [](Job& job) {
      const auto give = [](auto, auto& emit) { emit(0, Labelled{{1, 2}, "kept"}); };
      job.range(1).map<int, Labelled>(give).sort_by_key().write(job.output());
      const auto nan = [](std::uint64_t i, auto& emit) {
        emit(std::array{std::nan(""), -std::nan(""), std::nan("7")}[i], 1);
      };
      job.range(3).map_reduce<double, int>(nan, std::plus{}).write(job.output());
    };
    CHECK(ranks.run(body) == "0\t1\t2\tkept\nnan\t3\n");
  });
}

TEST_CASE("values go by once, and a row has only its fields", "[ranks]") {
  on_ranks({1, 3}, [](Ranks& ranks) {
    ranks.set_inputs({"a,1,x\nb,2,y\n"});
    const auto read = [](Job& job) { return job.rows({.header = false}, {{"1"}, {"2"}}); };
    check_stops(ranks, "only once", [&](Job& job) {
      const auto twice = [](int, auto& values, auto& emit) {
        for (int pass = 0; pass < 2; ++pass) {
          for (const int value : values) emit(value);
        }
      };
      read(job)
          .group<int, int>([](const Row&, auto& emit) { emit(0, 1); })
          .reduce<int>(twice)
          .write(job.output());
    });
    check_stops(ranks, "field 2", [&](Job& job) {
      read(job)
          .map<std::string>([](const Row& row, auto& emit) { emit(row.text(2)); })
          .write(job.output());
    });
  });
}

TEST_CASE("collectives that do not match are named", "[ranks]") {
  on_ranks({2, 3, 5}, [](Ranks& ranks) {
    const auto on_root_alone = [](Job& job) {
      const auto numbers = job.range(9).map<int>(number_as_key);
      if (job.comm().is_root()) numbers.size();
      numbers.write(job.output());
    };
    check_stops(ranks, "size()", on_root_alone);
    check_stops(ranks, "write()", on_root_alone);
    check_stops(ranks, "the end of the job", [](Job& job) {
      job.write("");
      if (!job.comm().is_root()) job.comm().barrier();
    });
    check_stops(ranks, "size()", [](Job& job) {
      const std::array both{job.range(1).map<int>(number_as_key),
                            job.range(2).map<int>(number_as_key)};
      job.write(std::to_string(both[job.comm().is_root() ? 0 : 1].size()));
    });
  });
  on_ranks({1, 3}, [](Ranks& ranks) {
    check_stops(ranks, "mapper", [](Job& job) {
      const auto numbers = job.range(9).map<int>(number_as_key);
      numbers.map<int>([&](int, Nothing, auto& emit) { emit(numbers.size()); }).write(job.output());
    });
  });
}

TEST_CASE("a dataset cannot be used after its job", "[ranks]") {
  on_ranks({1, 2}, [](Ranks& ranks) {
    const auto kept =
        ranks.result_of([](Job& job) { return job.range(9).map<int>(number_as_key); });
    CHECK_THROWS_AS(kept.size(), Error);
    check_stops(ranks, "after the end of its job", [&](Job& job) { kept.write(job.output()); });
  });
}

// Jobs as a user would first write them, for the trips and headers of interfaces.py.

#include <rankfold/rankfold.h>

using namespace rankfold;

namespace {

auto count_of(Job& job, const char* field) {
  return job.rows({}, {{field}})
      .map_reduce<std::string, std::uint64_t>(
          [](const Row& row, auto& emit) { emit(row.text(0), 1); }, std::plus{});
}

struct Words {
  static constexpr About about{"wordcount", "Count the words"};

  static void run(Job& job) {
    const auto count_words = [](std::string_view text, auto& emit) {
      for_each_word(text, [&](std::string_view word) { emit(word, 1); });
    };
    job.text().map_reduce<std::string, std::uint64_t>(count_words, std::plus{}).write(job.output());
  }
};

struct Zones {
  static constexpr About about{"count", "Count each zone's trips"};

  static void run(Job& job) { count_of(job, "zone").write(job.output()); }
};

struct TripsPerDriver {
  static constexpr About about{"histogram", "Count the drivers who have made so many trips"};

  static void run(Job& job) {
    count_of(job, "driver")
        .map_reduce<std::uint64_t, std::uint64_t>(
            [](const std::string&, std::uint64_t trips, auto& emit) { emit(trips, 1); },
            std::plus{})
        .write(job.output());
  }
};

struct Fares {
  static constexpr About about{"group", "Add up each driver's fares"};

  static void run(Job& job) {
    job.rows({}, {{"driver"}, {"fare", Field::Use::number}})
        .map_reduce<std::string, ExactSum>(
            [](const Row& row, auto& emit) { emit(row.text(0), row.number(1).real); }, std::plus{})
        .write(job.output());
  }
};

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv,
             {command<Words>(), command<Zones>(), command<TripsPerDriver>(), command<Fares>()});
}

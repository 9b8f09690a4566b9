// The k-means example with sums in 64-bit fixed point. They cost what plain doubles would, which
// the engine refuses to add.

#include <rankfold/rankfold.h>

using namespace rankfold;

namespace {

constexpr std::size_t clusters = 8;
constexpr int rounds = 10;
constexpr double unit = 0x1p30;

using Coordinate = std::pair<std::size_t, std::size_t>;
using Centres = std::vector<std::pair<std::size_t, std::vector<double>>>;

std::size_t nearest_of(const Centres& centres, std::span<const double> point) {
  std::pair<double, std::size_t> best(HUGE_VAL, 0);
  for (const auto& [id, centre] : centres) {
    double squares = 0;
    for (std::size_t i = 0; i < centre.size(); ++i) squares += std::pow(point[i] - centre[i], 2);
    if (squares < best.first) best = {squares, id};
  }
  return best.second;
}

struct FixedPoint {
  static constexpr About about{"kmeans_fixed_point", "Ten rounds of k-means with eight clusters"};

  static void run(Job& job) {
    Centres centres = job.array_rows<double>({"points", {0, clusters}})
                          .map<std::size_t, std::vector<double>>(
                              [](ArrayRow<double> row, auto& emit) { emit(row.index, row.values); })
                          .broadcast();
    const auto assign = [&](ArrayRow<double> row, auto& emit) {
      const std::size_t id = nearest_of(centres, row.values);
      emit(Coordinate(id, 0), 1);
      for (std::size_t i = 0; i < row.values.size(); ++i)
        emit(Coordinate(id, i + 1), static_cast<std::int64_t>(row.values[i] * unit));
    };
    for (int round = 0; round < rounds; ++round) {
      const auto sums = job.array_rows<double>({"points"})
                            .map_reduce<Coordinate, std::int64_t>(assign, std::plus{});
      double count = 0;
      for (const auto& [at, sum] : sums.broadcast()) {
        if (at.second == 0) count = static_cast<double>(sum);
        if (at.second > 0)
          centres[at.first].second[at.second - 1] = static_cast<double>(sum) / unit / count;
      }
    }
    Bytes text;
    for (const auto& centre : centres) append_tsv_line(text, centre);
    job.write(text.view());
  }
};

}  // namespace

int main(int argc, char** argv) { return run<FixedPoint>(argc, argv); }

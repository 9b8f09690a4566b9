// Lloyd's k-means on the rows of the HDF5 array "points", starting from the first k.

#include <rankfold/rankfold.h>

using namespace rankfold;
using Point = std::vector<double>;
using Coordinate = std::pair<std::size_t, std::size_t>;  // a centre and an axis

struct KMeans {
  static constexpr About about{"kmeans", "Find the centres of k clusters", "points.h5 -k 8"};
  std::size_t k = 2;
  int rounds = 10;
  void declare(Options& options) {
    options.resumable = true;
    options.add("-k N", k, std::pair(1U, 100000U), "Clusters");
    options.add("--rounds N", rounds, "How often the centres move");
  }

  void run(Job& job) const {
    const auto number = [](ArrayRow<double> row, auto& emit) { emit(row.index, row.values); };
    auto centres =
        job.array_rows<double>({"points", {0, k}}).map<std::size_t, Point>(number).broadcast();
    const auto add_to_nearest = [&](ArrayRow<double> row, auto& emit) {
      std::pair<double, std::size_t> nearest(HUGE_VAL, 0);
      for (const auto& [id, centre] : centres) {
        double distance = 0;
        for (std::size_t axis = 0; axis < centre.size(); ++axis)
          distance += std::pow(row.values[axis] - centre[axis], 2);
        if (distance < nearest.first) nearest = {distance, id};
      }
      emit(Coordinate(nearest.second, 0), 1);  // axis 0 counts the points
      for (std::size_t axis = 0; axis < row.values.size(); ++axis)
        emit(Coordinate(nearest.second, axis + 1), row.values[axis]);
    };
    const auto points = job.array_rows<double>({"points"});
    for (int round = 0; round < rounds; ++round) {
      const auto sums = points.map_reduce<Coordinate, ExactSum>(add_to_nearest, std::plus{});
      for (double count = 0; const auto& [at, sum] : sums.broadcast()) {
        if (at.second == 0) count = sum.value();
        if (at.second > 0) centres[at.first].second[at.second - 1] = sum.value() / count;
      }
    }
    Bytes text;
    for (const auto& [id, centre] : centres) append_tsv_line(text, id, centre);
    job.write(text.view());
  }
};

int main(int argc, char** argv) { return run<KMeans>(argc, argv); }

// An MPI program that holds particles of its own, and has Rankfold add up the mass in each cell.

#include <rankfold/rankfold.h>

#include <iostream>

struct Particle {
  int cell;
  double mass;
};

// Collective. If the job fails on any rank, all throw the same rankfold::Error.
std::vector<std::pair<int, double>> heaviest_cells(const std::vector<Particle>& own,
                                                   MPI_Comm ranks) {
  using namespace rankfold;
  Comm comm(ranks);
  return run_job(comm, {.memory = 256 * mib, .quiet = true}, [&](Job& job) {
    const auto by_cell = [](const Particle& one, auto& emit) { emit(one.cell, one.mass); };
    return job.from_ranks(own)
        .map_reduce<int, ExactSum>(by_cell, std::plus{})
        .map_values([](const ExactSum& mass) { return mass.value(); })
        .top(3, largest_value)
        .broadcast();
  });
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<Particle> own;
  for (int id = rank; id < 100000; id += ranks)
    own.push_back({id % 101 * (id % 7), 1.0 / (1 + id)});

  int status = 0;
  try {
    for (const auto& [cell, mass] : heaviest_cells(own, MPI_COMM_WORLD)) {
      if (rank == 0) std::cout << cell << '\t' << std::hexfloat << mass << '\n';
    }
  } catch (const rankfold::Error& error) {
    if (rank == 0) std::cerr << error.what() << '\n';
    status = 1;
  }
  MPI_Finalize();
  return status;
}

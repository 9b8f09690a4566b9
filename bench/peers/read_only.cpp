// The limit for any MPI program: start, read a share of the file, and stop.

#include <mpi.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto size = static_cast<std::streamsize>(std::filesystem::file_size(argv[1]));
  std::ifstream file(argv[1], std::ios::binary);
  file.seekg(size * rank / ranks);
  constexpr std::streamsize step = 1 << 16;
  std::vector<char> buffer(step);
  for (std::streamsize left = size / ranks; left > 0; left -= step)
    file.read(buffer.data(), std::min(left, step));
  MPI_Finalize();
  return file ? 0 : 1;
}

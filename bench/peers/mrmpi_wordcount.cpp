// Word count with MR-MPI: each rank maps its share of the file a chunk at a time and compresses
// each chunk locally. Usage: mrmpi_wordcount INPUT OUTPUT SCRATCH

#include <keyvalue.h>
#include <mapreduce.h>
#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <string>

using MAPREDUCE_NS::KeyValue;
using MAPREDUCE_NS::MapReduce;

namespace {

constexpr std::size_t chunk_bytes = 32 << 20;  // its pairs fit a page, so nothing goes to disk
constexpr int page_megabytes = 512;

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

void emit_words(int /*task*/, KeyValue* pairs, void* context) {
  std::string& text = *static_cast<std::string*>(context);
  for (char *at = text.data(), *end = at + text.size(); at < end; ++at) {
    char* const start = at;
    while (at < end && !is_space(*at)) ++at;
    if (at == start) continue;
    *at = '\0';
    pairs->add(start, static_cast<int>(at - start) + 1, nullptr, 0);
  }
}

void count_values(char* key, int key_bytes, char* /*values*/, int count, int* /*sizes*/,
                  KeyValue* pairs, void* /*context*/) {
  pairs->add(key, key_bytes, reinterpret_cast<char*>(&count), sizeof count);
}

void add_values(char* key, int key_bytes, char* values, int count, int* /*sizes*/, KeyValue* pairs,
                void* /*context*/) {
  const auto* counts = reinterpret_cast<const int*>(values);
  int total = std::accumulate(counts, counts + count, 0);
  pairs->add(key, key_bytes, reinterpret_cast<char*>(&total), sizeof total);
}

void write_pair(char* key, int /*key_bytes*/, char* value, int /*value_bytes*/, void* out) {
  *static_cast<std::ofstream*>(out) << key << '\t' << *reinterpret_cast<const int*>(value) << '\n';
}

void count_words(char** paths, int rank, int ranks) {
  MapReduce chunk(MPI_COMM_SELF);
  MapReduce counts(MPI_COMM_WORLD);
  for (MapReduce* object : {&chunk, &counts}) {
    object->memsize = page_megabytes;
    object->freepage = 0;
    object->set_fpath(paths[2]);
  }
  const auto size = static_cast<std::streamoff>(std::filesystem::file_size(paths[0]));
  const std::streamoff end = size * (rank + 1) / ranks;
  std::ifstream file(paths[0], std::ios::binary);
  std::string text;
  std::string rest_of_line;
  if (rank > 0) std::getline(file.seekg(size * rank / ranks - 1), rest_of_line);
  counts.open();
  while (file && file.tellg() < end) {
    text.resize(std::min(chunk_bytes, static_cast<std::size_t>(end - file.tellg())));
    file.read(text.data(), std::ssize(text));
    if (text.back() != '\n' && std::getline(file, rest_of_line)) text += rest_of_line;
    chunk.map(1, emit_words, &text);
    chunk.compress(count_values, nullptr);
    chunk.scan(
        [](char* key, int key_bytes, char* value, int value_bytes, void* pairs) {
          static_cast<KeyValue*>(pairs)->add(key, key_bytes, value, value_bytes);
        },
        counts.kv);
  }
  counts.close();
  counts.compress(add_values, nullptr);
  counts.collate(nullptr);
  counts.reduce(add_values, nullptr);
  counts.gather(1);
  counts.sort_keys(5);  // as strings
  std::ofstream out;
  if (rank == 0) out.open(paths[1]);
  counts.scan(write_pair, &out);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  count_words(argv + 1, rank, ranks);
  MPI_Finalize();
}

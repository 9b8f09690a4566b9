#pragma once

// Writes a sparse matrix of counts. Everything is collective.

#include "rankfold/mapreduce/dataset.h"

namespace rankfold {

struct SparseMatrix {
  // Under its column, each entry's row and count: by row, then column, in one range for each rank.
  Dataset<std::uint64_t, std::pair<std::uint64_t, std::uint64_t>> entries;
  // Names, each with its number from 0.
  Dataset<std::string, std::uint64_t> rows;
  Dataset<std::string, std::uint64_t> columns;
};

void write_matrix_market(const SparseMatrix& matrix, Output& output);
// With a header, and each row's name first. No row is held in memory.
void write_dense_csv(const SparseMatrix& matrix, Output& output, bool raw);
// Compressed sparse rows in HDF5.
void write_csr(const SparseMatrix& matrix, Output& output);

}  // namespace rankfold

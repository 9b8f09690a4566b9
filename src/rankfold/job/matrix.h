#pragma once

// A sparse matrix of counts, with named rows and columns. Everything is collective.

#include "rankfold/mapreduce/dataset.h"
#include "rankfold/mapreduce/tally.h"

namespace rankfold {

struct SparseMatrix {
  using Names = Dataset<std::string, std::uint64_t>;  // in byte order, each with its number from 0
  using Cells = std::vector<std::pair<std::uint64_t, std::uint64_t>>;  // columns and counts

  // `bags` is the result of a reduce that gave, under each row's name, what Tally::drain did.
  // The keys of `columns` are all the strings in them.
  static SparseMatrix from_bags(const Dataset<std::string, Bag>& bags,
                                const Dataset<std::string, std::uint64_t>& columns);

  Names rows;
  Names columns;
  Dataset<std::uint64_t, Cells> cells;  // by row and column; a row may come in several pieces
  std::uint64_t own_cells;              // on this rank
};

void write_matrix_market(const SparseMatrix& matrix, Output& output);
// With a header, and each row's name first. No row is held in memory.
void write_dense_csv(const SparseMatrix& matrix, Output& output, bool raw);
// Compressed sparse rows in HDF5.
void write_csr(const SparseMatrix& matrix, Output& output);

}  // namespace rankfold

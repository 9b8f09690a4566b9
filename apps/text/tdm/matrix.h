#pragma once

// A sparse matrix of counts, with named rows and columns. Everything is collective.

#include "rankfold/dataset/public/dataset.h"
#include "rankfold/dataset/public/tally.h"
#include "text/tdm/packed_numbers.h"

namespace rankfold {

// Some of a row's cells, in order.
struct RowPiece {
  PackedNumbers columns;
  PackedNumbers counts;

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0, size = columns.size(); i < size; ++i) visit(columns[i], counts[i]);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& columns& counts;
  }
};

struct SparseMatrix {
  using Names = Dataset<std::string, std::uint64_t>;  // in byte order, each with its number from 0

  // `bags` is the result of a reduce that gave, under each row's name, what Tally::drain did.
  // The keys of `columns` are all the strings in them.
  static SparseMatrix from_bags(const Dataset<std::string, Bag>& bags,
                                const Dataset<std::string, std::uint64_t>& columns);

  Names rows;
  Names columns;
  Dataset<std::uint64_t, RowPiece> cells;  // by row and column
  std::uint64_t own_cells;                 // on this rank
};

void write_matrix_market(const SparseMatrix& matrix, Output& output);
// With a header, and each row's name first. No row is held in memory.
void write_dense_csv(const SparseMatrix& matrix, Output& output, bool raw);
// Compressed sparse rows in HDF5.
void write_csr(const SparseMatrix& matrix, Output& output);

}  // namespace rankfold

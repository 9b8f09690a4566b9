#pragma once

#include "jobs.h"
#include "text/tdm/packed_numbers.h"

namespace jobs {

// Some of a document's terms, and whether they are its first.
using TermsPiece = std::pair<bool, Bag>;

// Some of a row's cells, in order.
struct RowPiece {
  bool starts_row = false;
  PackedNumbers columns;
  PackedNumbers counts;

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0, size = columns.size(); i < size; ++i) visit(columns[i], counts[i]);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& starts_row& columns& counts;
  }
};

// A piece, and how many rows start before it.
using PlacedPiece = std::pair<RowPiece, std::uint64_t>;
inline std::uint64_t row_of(const PlacedPiece& placed) {
  return placed.second - (placed.first.starts_row ? 0 : 1);
}

// A sparse matrix of counts, with named rows and columns. Everything is collective.
struct SparseMatrix {
  using Names = Dataset<std::string, std::uint64_t>;  // in byte order, each with its number from 0

  // `pieces` has under each row's name what Tally::drain gave. The keys of `vocabulary` are all the
  // strings in them.
  static SparseMatrix from_pieces(Comm& comm, const Dataset<std::string, TermsPiece>& pieces,
                                  const Dataset<std::string, std::uint64_t>& vocabulary);

  Names rows;
  Names columns;
  Dataset<std::string, PlacedPiece> pieces;  // by row and column
  std::uint64_t cells;
  std::uint64_t largest_count;
};

void write_matrix_market(const SparseMatrix& matrix, Output& output);
// With a header, and each row's name first. No row is held in memory.
void write_dense_csv(Job& job, const SparseMatrix& matrix, Output& output, bool raw);
// Compressed sparse rows in HDF5.
void write_csr(Job& job, const SparseMatrix& matrix, Output& output);

}  // namespace jobs

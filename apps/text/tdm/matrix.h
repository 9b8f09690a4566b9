#pragma once

#include "jobs.h"
#include "text/tdm/packed_numbers.h"

namespace jobs {

// Some of a document's terms.
struct TermsPiece {
  std::size_t rank = 0;     // that reduced the document
  std::uint64_t place = 0;  // of the document among that rank's
  bool is_first = true;
  Bag terms;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& rank& place& is_first& terms;
  }
};

struct DocumentTerms {
  Dataset<std::string, TermsPiece> pieces;  // under each document's id, what Tally::drain gave
  std::vector<std::uint64_t> first_rows;    // for each such rank
  std::uint64_t count;
};

using Vocabulary = Dataset<std::string, std::uint64_t>;  // each term with its number of documents

// Some of a row's cells, in order.
struct RowPiece {
  std::uint64_t row = 0;
  bool starts_row = false;
  PackedNumbers columns;
  PackedNumbers counts;  // or the bits of doubles

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0, size = columns.size(); i < size; ++i) visit(columns[i], counts[i]);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& row& starts_row& columns& counts;
  }
};

// A sparse matrix, with named rows and columns. Everything is collective.
struct SparseMatrix {
  using Names = Dataset<std::string, std::uint64_t>;  // in byte order, each with its number from 0

  // Terms that are not in `vocabulary` are left out.
  static SparseMatrix from_terms(Job& job, const DocumentTerms& documents,
                                 const Vocabulary& vocabulary);
  // As scikit-learn's TfidfTransformer weighs counts by default.
  SparseMatrix with_tfidf(const Vocabulary& vocabulary) const;

  Names rows;
  Names columns;
  Dataset<std::string, RowPiece> pieces;  // by row and column
  std::uint64_t cells;
  std::uint64_t count_bits;  // as wide as the largest count
  bool has_doubles = false;
};

void write_matrix_market(const SparseMatrix& matrix, Output& output);
// With a header, and each row's name first. No row is held in memory.
void write_dense_csv(Job& job, const SparseMatrix& matrix, Output& output, bool raw);
// Compressed sparse rows in HDF5.
void write_csr(Job& job, const SparseMatrix& matrix, Output& output);

}  // namespace jobs

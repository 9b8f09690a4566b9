// Builds the sparse matrix from each document's terms, and weights it by TF-IDF.

#include "text/tdm/matrix.h"

#include <cmath>

namespace jobs {

SparseMatrix SparseMatrix::from_terms(Job& job, const DocumentTerms& documents,
                                      const Vocabulary& vocabulary) {
  const Names columns =
      vocabulary.with_positions().map_values([](const auto& placed) { return placed.second; });
  const auto ask_for_columns = [](const std::string&, const TermsPiece& piece, auto& want) {
    piece.terms.for_each([&](std::string_view term, std::uint64_t) { want(term); });
  };

  Accumulator<std::uint64_t> cells(job.engine(), 0, std::plus{});
  Accumulator<std::uint64_t> count_bits(job.engine(), 0, std::bit_or{});
  std::vector<std::uint64_t> order;  // a column, and below it the place of its count
  std::vector<std::uint64_t> counts;
  std::vector<std::uint64_t> counts_in_order;
  RowPiece packed;
  const auto sort_by_column = [&](const std::string& name, const TermsPiece& piece,
                                  const auto& found, auto& emit) {
    constexpr int place_bits = 24;
    order.resize(found.size());
    counts.resize(found.size());
    std::size_t place = 0;
    std::size_t kept = 0;
    piece.terms.for_each([&](std::string_view, std::uint64_t count) {
      if (found[place]) order[kept++] = *found[place] << place_bits | place;
      counts[place++] = count;
    });
    order.resize(kept);
    counts_in_order.resize(kept);
    vector_sort(order);
    for (std::size_t i = 0; i < order.size(); ++i) {
      counts_in_order[i] = counts[order[i] % (1U << place_bits)];
      order[i] >>= place_bits;
    }
    packed.row = documents.first_rows[piece.rank] + piece.place;
    packed.starts_row = piece.is_first;
    packed.columns.assign(order);
    *cells += order.size();
    *count_bits |= packed.counts.assign(counts_in_order);
    emit(name, packed);
  };
  const auto pieces =
      documents.pieces.look_up<std::string, RowPiece>(columns, ask_for_columns, sort_by_column);
  const Names rows = pieces.map<std::string, std::uint64_t>(
      [](const std::string& name, const RowPiece& piece, auto& emit) {
        if (piece.starts_row) emit(name, piece.row);
      });
  return {rows, columns, pieces, cells.total(), count_bits.total()};
}

SparseMatrix SparseMatrix::with_tfidf(const Vocabulary& vocabulary) const {
  const auto documents = static_cast<double>(rows.size());
  const auto rarities = vocabulary.with_positions().map<std::uint64_t, double>(
      [&](const std::string&, const auto& placed, auto& emit) {
        emit(placed.second, std::log((documents + 1) / static_cast<double>(placed.first + 1)) + 1);
      });
  RowPiece changed;
  std::vector<std::uint64_t> bits;
  const auto with_values = [&](const RowPiece& piece, auto value_at) -> const RowPiece& {
    bits.resize(piece.counts.size());
    for (std::size_t i = 0; i < bits.size(); ++i)
      bits[i] = std::bit_cast<std::uint64_t>(value_at(i));
    changed = piece;
    changed.counts.assign(bits);
    return changed;
  };
  const auto weighted = pieces.look_up<std::string, RowPiece>(
      rarities,
      [](const std::string&, const RowPiece& piece, auto& want) {
        piece.for_each([&](std::uint64_t column, std::uint64_t) { want(column); });
      },
      [&](const std::string& name, const RowPiece& piece, const auto& found, auto& emit) {
        emit(name, with_values(piece, [&](std::size_t i) {
               return static_cast<double>(piece.counts[i]) * *found[i];
             }));
      });

  // A long row has several pieces, which depend on the budget, so its length is summed exactly.
  const auto squares_of = [](const std::string&, const RowPiece& piece, auto& emit) {
    ExactSum squares;
    piece.for_each([&](std::uint64_t, std::uint64_t value) {
      squares += std::bit_cast<double>(value) * std::bit_cast<double>(value);
    });
    emit(piece.row, squares);
  };
  const auto lengths =
      weighted.map_reduce<std::uint64_t, ExactSum>(squares_of, std::plus{})
          .map_values([](const ExactSum& squares) { return std::sqrt(squares.value()); });
  SparseMatrix result = *this;
  result.has_doubles = true;
  result.pieces = weighted.look_up<std::string, RowPiece>(
      lengths, [](const std::string&, const RowPiece& piece, auto& want) { want(piece.row); },
      [&](const std::string& name, const RowPiece& piece, const auto& found, auto& emit) {
        emit(name, with_values(piece, [&](std::size_t i) {
               return std::bit_cast<double>(piece.counts[i]) / *found[0];
             }));
      });
  return result;
}

}  // namespace jobs

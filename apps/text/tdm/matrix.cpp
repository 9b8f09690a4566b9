#include "text/tdm/matrix.h"

namespace jobs {

SparseMatrix SparseMatrix::from_terms(Job& job, const DocumentTerms& documents,
                                      const Dataset<std::string, std::uint64_t>& vocabulary) {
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
    counts_in_order.resize(found.size());
    std::size_t place = 0;
    piece.terms.for_each([&](std::string_view, std::uint64_t count) {
      order[place] = *found[place] << place_bits | place;
      counts[place] = count;
      ++place;
    });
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

}  // namespace jobs

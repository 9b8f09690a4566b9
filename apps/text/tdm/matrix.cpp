#include "text/tdm/matrix.h"

namespace jobs {

SparseMatrix SparseMatrix::from_pieces(Comm& comm, const Dataset<std::string, TermsPiece>& pieces,
                                       const Dataset<std::string, std::uint64_t>& vocabulary) {
  const Names columns =
      vocabulary.with_positions().map_values([](const auto& placed) { return placed.second; });
  const auto ask_for_columns = [](const std::string&, const TermsPiece& piece, auto& want) {
    piece.second.for_each([&](std::string_view term, std::uint64_t) { want(term); });
  };

  std::uint64_t cells = 0;
  std::uint64_t largest = 0;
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
    piece.second.for_each([&](std::string_view, std::uint64_t count) {
      order[place] = *found[place] << place_bits | place;
      counts[place] = count;
      ++place;
    });
    vector_sort(order);
    for (std::size_t i = 0; i < order.size(); ++i) {
      counts_in_order[i] = counts[order[i] % (1U << place_bits)];
      largest = std::max(largest, counts_in_order[i]);
      order[i] >>= place_bits;
    }
    packed.starts_row = piece.first;
    packed.columns.assign(order);
    packed.counts.assign(counts_in_order);
    cells += order.size();
    emit(name, packed);
  };
  const auto placed =
      pieces.look_up<std::string, RowPiece>(columns, ask_for_columns, sort_by_column)
          .with_positions(
              [](const std::string&, const RowPiece& piece) { return piece.starts_row ? 1 : 0; });
  const Names rows = placed.map<std::string, std::uint64_t>(
      [](const std::string& name, const PlacedPiece& piece, auto& emit) {
        if (piece.first.starts_row) emit(name, row_of(piece));
      });
  return {rows, columns, placed, comm.sum(cells), comm.max(largest)};
}

}  // namespace jobs

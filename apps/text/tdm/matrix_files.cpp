// Writes the matrix as Matrix Market, dense CSV, or compressed sparse rows in HDF5.

#include <fmt/format.h>

#include "text/tdm/matrix.h"

namespace jobs {
namespace {

constexpr const char* matrix_format = "rankfold matrix";
constexpr std::uint64_t version_of_counts = 1;
constexpr std::uint64_t version_of_doubles = 2;

// Writes four digits at a time from a table, without a branch on their number.
[[gnu::always_inline]] inline char* put_decimal(char* to, std::uint64_t number) {
  static constexpr auto digits = [] {
    std::array<std::uint32_t, 10000> all{};
    for (std::uint32_t n = 0; n < all.size(); ++n)
      all[n] = n / 1000 | n / 100 % 10 << 8 | n / 10 % 10 << 16 | n % 10 << 24;
    return all;
  }();
  if (number == 0 || number >= 100'000'000) return std::to_chars(to, to + 20, number).ptr;
  const std::uint64_t eight = digits[number / 10000] | std::uint64_t{digits[number % 10000]} << 32;
  const int zeros = std::countr_zero(eight) / 8;
  const std::uint64_t text = (eight | 0x3030303030303030) >> (8 * zeros);
  std::memcpy(to, &text, sizeof text);
  return to + 8 - zeros;
}

}  // namespace

void write_matrix_market(const SparseMatrix& matrix, Output& output) {
  const std::uint64_t rows = matrix.rows.size();
  const std::uint64_t columns = matrix.columns.size();
  const std::string header =
      fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}",
                  matrix.has_doubles ? "real" : "integer", rows, columns, matrix.cells);
  matrix.pieces.write(output, header,
                      [has_doubles = matrix.has_doubles](const std::string&, const RowPiece& piece,
                                                         TextWriter& out) {
                        const std::uint64_t row = piece.row;
                        char* to = out.text().room(72 * piece.columns.size());
                        const auto put = [&to](std::uint64_t number, char after) {
                          to = put_decimal(to, number);
                          *to++ = after;
                        };
                        piece.for_each([&](std::uint64_t column, std::uint64_t count) {
                          put(row + 1, ' ');
                          put(column + 1, ' ');
                          if (!has_doubles) return put(count, '\n');
                          to = std::to_chars(to, to + 25, std::bit_cast<double>(count)).ptr;
                          *to++ = '\n';
                        });
                        out.text().end_at(to);
                      });
}

void write_dense_csv(Job& job, const SparseMatrix& matrix, Output& output, bool raw) {
  // The header is line 0, and the names are column 0.
  using MatrixCell = std::pair<std::uint64_t, std::string>;
  const auto header = matrix.columns.map<std::uint64_t, MatrixCell>(
      [](const std::string& name, std::uint64_t column, auto& emit) {
        emit(0, MatrixCell(column + 1, name));
      });
  const auto names = matrix.rows.map<std::uint64_t, MatrixCell>(
      [](const std::string& name, std::uint64_t row, auto& emit) {
        emit(row + 1, MatrixCell(0, name));
      });
  const auto counts = matrix.pieces.map<std::uint64_t, MatrixCell>(
      [&](const std::string&, const RowPiece& piece, auto& emit) {
        piece.for_each([&](std::uint64_t column, std::uint64_t count) {
          emit(piece.row + 1,
               MatrixCell(column + 1, matrix.has_doubles
                                          ? fmt::to_string(std::bit_cast<double>(count))
                                          : std::to_string(count)));
        });
      });
  const std::uint64_t last_column = matrix.columns.size();
  // The zeros before a cell; whether it is a line's first; whether the line ends instead.
  using Chunk = std::tuple<std::uint64_t, bool, bool>;
  const auto fill_gaps = [&](std::uint64_t, auto& cells, auto& emit) {
    std::uint64_t done = 0;
    for (const auto& [column, text] : cells) {
      emit(text, Chunk(column == 0 ? 0 : column - done - 1, column == 0, false));
      done = column;
    }
    emit("", Chunk(last_column - done, false, true));
  };
  job.write(output, last_column == 0 ? "document\r\n" : "document");
  header.followed_by(names)
      .followed_by(counts)
      .group<std::uint64_t, MatrixCell>(each_pair, {.sort_values = true})
      .reduce<std::string, Chunk>(fill_gaps)
      .write(output, "", [raw](const std::string& text, const Chunk& chunk, TextWriter& out) {
        const auto [zeros, is_first, ends_line] = chunk;
        for (std::uint64_t i = 0; i < zeros; ++i, out.appended()) out.text().append(",0");
        if (ends_line) return out.text().append("\r\n");
        if (!is_first) out.text().push_back(',');
        append_csv_cell(out.text(), text, raw);
      });
}

void write_csr(Job& job, const SparseMatrix& matrix, Output& output) {
  const std::vector shape{matrix.rows.size(), matrix.columns.size()};
  const auto piece_size = [](const std::string&, const RowPiece& piece, auto& emit) {
    emit(piece.starts_row, piece.columns.size());
  };
  const auto end_of_rows = [](std::uint64_t, auto& emit) { emit(true, 0); };
  const auto starts = matrix.pieces.map<bool, std::uint64_t>(piece_size)
                          .followed_by(job.range(1).map<bool, std::uint64_t>(end_of_rows))
                          .with_positions([](bool, std::uint64_t size) { return size; });
  const auto columns = [](const std::string&, const RowPiece& piece, auto& add) {
    piece.for_each([&](std::uint64_t column, std::uint64_t) { add(column); });
  };
  const auto counts = [](const std::string&, const RowPiece& piece, auto& add) {
    piece.for_each([&](std::uint64_t, std::uint64_t count) { add(count); });
  };
  const auto doubles = [](const std::string&, const RowPiece& piece, auto& add) {
    piece.for_each([&](std::uint64_t, std::uint64_t bits) { add(std::bit_cast<double>(bits)); });
  };
  job.write_hdf5(output, matrix_format, matrix.has_doubles ? version_of_doubles : version_of_counts,
                 [&](Hdf5Arrays& file) {
                   file.write("shape", shape);
                   const auto write_cells = [&]<class Width>(Width) {
                     file.write<Width>("indices", matrix.pieces, columns);
                     matrix.has_doubles ? file.write<double>("data", matrix.pieces, doubles)
                                        : file.write<Width>("data", matrix.pieces, counts);
                   };
                   const bool is_wide = std::max(shape[1], matrix.count_bits) > INT32_MAX;
                   is_wide ? write_cells(std::uint64_t{}) : write_cells(std::uint32_t{});
                   file.write<std::uint64_t>("indptr", starts,
                                             [](bool starts_row, const auto& placed, auto& add) {
                                               if (starts_row) add(placed.second);
                                             });
                 });
}

}  // namespace jobs

#include <fmt/format.h>

#include "rankfold/hdf5/hdf5_file.h"
#include "rankfold/output/public/csv.h"
#include "text/tdm/matrix.h"

namespace rankfold {
namespace {

constexpr const char* matrix_format = "rankfold matrix";
constexpr std::uint64_t matrix_format_version = 1;

// Writes four digits at a time from a table, without a branch on their number.
char* put_decimal(char* to, std::uint64_t number) {
  static constexpr auto digits = [] {
    std::array<std::uint32_t, 10000> all{};
    for (std::uint32_t n = 0; n < all.size(); ++n)
      all[n] = n / 1000 | n / 100 % 10 << 8 | n / 10 % 10 << 16 | n % 10 << 24;
    return all;
  }();
  if (number == 0 || number >= 100'000'000) return std::to_chars(to, to + 20, number).ptr;
  const std::uint64_t eight = digits[number / 10000] | std::uint64_t{digits[number % 10000]} << 32;
  const int zeros = std::countr_zero(eight) / 8;
  store(to, (eight | 0x3030303030303030) >> (8 * zeros));
  return to + 8 - zeros;
}

}  // namespace

void write_matrix_market(const SparseMatrix& matrix, Output& output) {
  const std::uint64_t rows = matrix.rows.size();
  const std::uint64_t columns = matrix.columns.size();
  const std::uint64_t count = matrix.cells.engine().comm.sum(matrix.own_cells);
  const std::string header = fmt::format(
      "%%MatrixMarket matrix coordinate integer general\n{} {} {}\n", rows, columns, count);
  matrix.cells.write(output, header, [](std::uint64_t row, const RowPiece& cells, TextWriter& out) {
    char* to = out.text().room(64 * cells.columns.size());
    cells.for_each([&](std::uint64_t column, std::uint64_t value) {
      *(to = put_decimal(to, row + 1)) = ' ';
      *(to = put_decimal(to + 1, column + 1)) = ' ';
      *(to = put_decimal(to + 1, value)) = '\n';
      ++to;
    });
    out.text().end_at(to);
  });
}

void write_dense_csv(const SparseMatrix& matrix, Output& output, bool raw) {
  // The header is line 0, and the names are column 0.
  using Cell = std::pair<std::uint64_t, std::string>;
  const auto header =
      matrix.columns.map<std::uint64_t, Cell>([](const std::string& name, std::uint64_t column,
                                                 auto& emit) { emit(0, Cell(column + 1, name)); });
  const auto names = matrix.rows.map<std::uint64_t, Cell>(
      [](const std::string& name, std::uint64_t row, auto& emit) { emit(row + 1, Cell(0, name)); });
  const auto counts = matrix.cells.map<std::uint64_t, Cell>(
      [](std::uint64_t row, const RowPiece& cells, auto& emit) {
        cells.for_each([&](std::uint64_t column, std::uint64_t count) {
          emit(row + 1, Cell(column + 1, std::to_string(count)));
        });
      });
  const std::uint64_t last_column = matrix.columns.size();
  // The zeros before a cell; whether it is a line's first; whether the line ends instead.
  using Stretch = std::tuple<std::uint64_t, bool, bool>;
  const auto fill_gaps = [&](std::uint64_t, auto& cells, auto& emit) {
    std::uint64_t done = 0;
    for (const auto& [column, text] : cells)
      emit(text,
           Stretch(column - std::min(column, std::exchange(done, column) + 1), column == 0, false));
    emit("", Stretch(last_column - done, false, true));
  };
  header.followed_by(names)
      .followed_by(counts)
      .group<std::uint64_t, Cell>(each_pair, {.sort_values = true})
      .reduce<std::string, Stretch>(fill_gaps)
      .write(output, last_column == 0 ? "document\r\n" : "document",
             [raw](const std::string& text, const Stretch& stretch, TextWriter& out) {
               const auto [zeros, is_first, ends_line] = stretch;
               for (std::uint64_t i = 0; i < zeros; ++i, out.appended()) out.text().append(",0");
               if (ends_line) return out.text().append(csv_line_end);
               if (!is_first) out.text().push_back(',');
               append_csv_cell(out.text(), text, raw);
             });
}

void write_csr(const SparseMatrix& matrix, Output& output) {
  Comm& comm = matrix.cells.engine().comm;
  const Phase phase(matrix.cells.engine().report, "write");
  const std::uint64_t rows = matrix.rows.size();
  const std::uint64_t columns = matrix.columns.size();
  Hdf5Writer file(comm, output, matrix_format, matrix_format_version);
  file.write<std::uint64_t>("shape", comm.is_root() ? 2 : 0, [&](auto add) {
    if (comm.is_root()) std::ranges::for_each(std::array{rows, columns}, add);
  });
  std::uint64_t rows_seen = 0;
  std::uint64_t largest = columns;
  matrix.cells.for_each([&](std::uint64_t row, const RowPiece& cells) {
    rows_seen = row + 1;
    cells.for_each([&](std::uint64_t, std::uint64_t count) { largest = std::max(largest, count); });
  });
  const auto write_cells = [&]<class T>(T /*width*/) {
    for (const bool counts : {false, true}) {
      file.write<T>(counts ? "data" : "indices", matrix.own_cells, [&](auto add) {
        matrix.cells.for_each([&](std::uint64_t, const RowPiece& cells) {
          cells.for_each([&](std::uint64_t column, std::uint64_t count) {
            add(static_cast<T>(counts ? count : column));
          });
        });
      });
    }
  };
  comm.any(largest > INT32_MAX) ? write_cells(std::uint64_t{}) : write_cells(std::uint32_t{});

  // A rank writes the starts of the rows that no lower rank has reached; the last writes the rest.
  const std::vector<std::uint64_t> seen = comm.all_gather(rows_seen);
  std::uint64_t row =
      comm.is_root() ? 0 : *std::max_element(seen.begin(), seen.begin() + comm.rank());
  const std::uint64_t end = comm.rank() + 1 == comm.size() ? rows + 1 : std::max(row, rows_seen);
  std::uint64_t position = comm.sum_before(matrix.own_cells);
  file.write<std::uint64_t>("indptr", end - row, [&](auto add) {
    matrix.cells.for_each([&](std::uint64_t cells_row, const RowPiece& cells) {
      for (; row <= cells_row; ++row) add(position);
      position += cells.columns.size();
    });
    for (; row < end; ++row) add(position);
  });
  file.finish();
}

}  // namespace rankfold

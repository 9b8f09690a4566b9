#include "rankfold/formats/table/delimited.h"

#include <algorithm>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/formats/lines.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

// A quote opens a cell only at its start, so the one in `5" disk` is text.
bool opens_cell(const char* quote, const char* earliest, char separator) {
  while (quote > earliest && quote[-1] != separator && (quote[-1] == ' ' || quote[-1] == '\t'))
    --quote;
  return quote == earliest || quote[-1] == separator || is_line_end(quote[-1]);
}

// The quote that ends a quoted cell, or null.
const char* closing_quote(const char* from, const char* end) {
  while (true) {
    const auto* quote =
        static_cast<const char*>(std::memchr(from, '"', static_cast<std::size_t>(end - from)));
    if (quote == nullptr || quote + 1 == end || quote[1] != '"') return quote;
    from = quote + 2;
  }
}

bool ends_in_quotes(std::string_view lines, char separator, bool in_quotes) {
  const char* const end = lines.data() + lines.size();
  for (const char* at = lines.data(); at < end; ++at) {
    at = in_quotes
             ? closing_quote(at, end)
             : static_cast<const char*>(std::memchr(at, '"', static_cast<std::size_t>(end - at)));
    if (at == nullptr) break;
    in_quotes = !in_quotes && opens_cell(at, lines.data(), separator);
  }
  return in_quotes;
}

class RowScanner {
 public:
  struct TooManyCells {
    const char* row;
  };

  RowScanner(Dialect dialect, std::size_t most_cells)
      : dialect_(dialect), most_cells_(most_cells) {}

  // Gives the whole rows that start in the first `owned` bytes of `text`, and returns their length.
  // `visit` also gets what is wrong with the row, or null.
  template <class Visit>
  std::size_t scan(std::string_view text, std::uint64_t owned, bool is_last, Visit visit) {
    const char* const end = text.data() + text.size();
    const char* const stop = text.data() + std::min<std::uint64_t>(owned, text.size());
    const bool at_blanks = dialect_.separator == Dialect::blanks;
    const char separator = dialect_.separator;
    const char fourth = at_blanks ? '\t' : (dialect_.quoting ? '"' : separator);
    const char* row = text.data();
    const char* cell = row;
    const char* resume = row;
    std::size_t count = 0;
    std::string_view* cells = cells_.data();
    std::size_t room = cells_.size();
    opening_ = nullptr;
    forget_row();
    const auto end_cell = [&](const char* at) __attribute__((always_inline)) {
      if (count == room) [[unlikely]] {
        room = grow_cells(row);
        cells = cells_.data();
      }
      std::string_view content(cell, at);
      if (opening_ != nullptr) [[unlikely]] {
        content = quoted_cell(cell, at, end);
      } else if (at == cell || std::min<unsigned char>(static_cast<unsigned char>(*cell),
                                                       static_cast<unsigned char>(at[-1])) <= ' ')
          [[unlikely]] {
        content = trim(content);
      }
      cells[count] = content;
      count += at_blanks && content.empty() ? 0U : 1U;
      cell = at + 1;
    };
    const auto end_row = [&](const char* at) __attribute__((always_inline)) {
      end_cell(at);
      visit(Cells(cells, count), std::string_view(row, at), fault_);
      count = 0;
      if (special_) [[unlikely]]
        forget_row();
    };

    Positions found;
    for (const char* base = row; base < end;
         base = std::max(base + std::min<std::ptrdiff_t>(scan_stretch, end - base), resume)) {
      const std::size_t marks = find_bytes(std::string_view(base, end).substr(0, scan_stretch),
                                           {separator, '\n', '\r', fourth}, found.data());
      for (std::size_t i = 0; i < marks; ++i) {
        const char* const at = base + found[i];
        if (at < resume) continue;
        if (is_line_end(*at)) {
          if (*at == '\r' && at + 1 == end && !is_last)
            return static_cast<std::size_t>(row - text.data());
          end_row(at);
          row = cell = resume = at + (*at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1);
          if (row >= stop) return static_cast<std::size_t>(row - text.data());
        } else if (*at != '"') {
          end_cell(at);
        } else if (opening_ == nullptr && opens_cell(at, cell, separator)) {
          closing_ = closing_quote(at + 1, end);
          if (closing_ == nullptr) return static_cast<std::size_t>(row - text.data());
          opening_ = at;
          resume = closing_ + 1;
        }
      }
    }
    if (!is_last) return static_cast<std::size_t>(row - text.data());
    if (row < end) end_row(end);
    return text.size();
  }

 private:
  [[gnu::noinline]] std::size_t grow_cells(const char* row) {
    if (cells_.size() >= most_cells_) throw TooManyCells{row};
    cells_.resize(std::min(2 * cells_.size(), most_cells_));
    return cells_.size();
  }

  [[gnu::noinline]] void forget_row() {
    special_ = false;
    fault_ = nullptr;
    unescaped_.clear();
  }

  [[gnu::noinline]] std::string_view quoted_cell(const char* start, const char* end,
                                                 const char* text_end) {
    const std::string_view inside(opening_ + 1, closing_);
    opening_ = nullptr;
    if (!trim({closing_ + 1, end}).empty()) {  // as in `"Weird Al" Yankovic`
      special_ = true;
      if (inside.find_first_of("\r\n") != npos)
        fault_ = "a quote is not closed at the end of its cell";
      return trim({start, end});
    }
    if (inside.find('"') == npos) return inside;
    special_ = true;
    // Room for the whole rest at once, so that the row's earlier cells never move.
    char* const plain = unescaped_.room(static_cast<std::size_t>(text_end - inside.data()));
    char* to = plain;
    for (std::size_t i = 0; i < inside.size(); i += inside[i] == '"' ? 2U : 1U) *to++ = inside[i];
    unescaped_.end_at(to);
    return {plain, to};
  }

  Dialect dialect_;
  std::size_t most_cells_;
  std::vector<std::string_view> cells_ = std::vector<std::string_view>(16);
  Bytes unescaped_;
  const char* opening_ = nullptr;
  const char* closing_ = nullptr;
  const char* fault_ = nullptr;
  bool special_ = false;  // the row has a fault, or cells in unescaped_
};

// Moves past the end of a row that an earlier piece owns.
void skip_open_row(Piece& piece, char separator) {
  for (bool in_quotes = true; in_quotes && piece.offset() < piece.end();) {
    const std::string_view view = piece.view();
    std::size_t length = 0;
    while (length < view.size() && !is_line_end(view[length])) ++length;
    if (length + 1 >= view.size() && piece.fill()) continue;
    length =
        std::min(length + (piece.view().substr(length, 2) == "\r\n" ? 2 : 1), piece.view().size());
    in_quotes = length > 0 && ends_in_quotes(piece.view().substr(0, length), separator, true);
    piece.consume(length);
  }
}

}  // namespace

RowSummary summarize_rows(Piece& piece, Dialect dialect, std::uint64_t data_start) {
  RowSummary summary;
  if (!skip_to_start(piece, Cut::lines)) return summary;
  for_each_block(piece, Cut::lines, [&](std::string_view block) {
    summary.lines += count_line_ends(block);
    if (piece.offset() < data_start)
      block.remove_prefix(std::min<std::uint64_t>(block.size(), data_start - piece.offset()));
    if (!dialect.quoting || block.find('"') == npos) return;
    auto& [from_outside, from_inside] = summary.ends_in_quotes;
    const bool agree = from_outside == from_inside;
    from_outside = ends_in_quotes(block, dialect.separator, from_outside);
    from_inside = agree ? from_outside : ends_in_quotes(block, dialect.separator, from_inside);
  });
  return summary;
}

void read_delimited(Piece& piece, Dialect dialect, std::uint64_t data_start, RowState state,
                    VisitRow visit) try {
  if (!skip_to_start(piece, Cut::lines)) return;
  if (state.line > 1) piece.know_line(piece.offset(), state.line);
  if (state.in_quotes) skip_open_row(piece, dialect.separator);
  piece.skip_to(data_start);
  RowScanner scanner(dialect, piece.most_values());
  for (bool is_last = false; piece.offset() < piece.end();) {
    piece.consume(scanner.scan(
        piece.view(), piece.end() - piece.offset(), is_last,
        [&](Cells cells, std::string_view raw, const char* fault) __attribute__((always_inline)) {
          if (fault != nullptr) [[unlikely]]
            return piece.reject(raw.data(), fault);
          piece.guard(raw.data(), [&] { visit(cells, raw); });
        }));
    if (piece.offset() >= piece.end() || (is_last && piece.view().empty())) return;
    // Skipping this would drop the rest of the file as one record.
    if (is_last)
      throw Error(piece.place_of(piece.view().data()) + ": a quote in this row is never closed");
    if (piece.view().size() > piece.record_limit() && dialect.quoting &&
        count_line_ends(piece.view()) > 1) {
      throw Error(piece.place_of(piece.view().data()) +
                  ": a quote in this row is not closed within the limit of " +
                  show_size(piece.record_limit()));
    }
    is_last = !piece.fill();
  }
} catch (const RowScanner::TooManyCells& excess) {
  piece.refuse_values(excess.row, "cells");
}

std::size_t HeadRow::filled() const {
  return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
}

std::optional<std::size_t> HeadRow::column_named(const std::string& name) const {
  auto found = std::ranges::find(cells, name);
  if (found == cells.end()) {
    found = std::ranges::find(cells, fold_case(trim(name)),
                              [](const std::string& cell) { return fold_case(trim(cell)); });
  }
  if (found == cells.end()) return std::nullopt;
  return found - cells.begin();
}

std::vector<HeadRow> head_rows(const Piece& piece, Dialect dialect, std::uint64_t start,
                               std::size_t most) {
  std::vector<HeadRow> rows;
  std::string_view rest = piece.head().substr(start - piece.origin());
  RowScanner scanner(dialect, piece.most_values());
  for (std::size_t length = 1; length > 0 && !rest.empty() && rows.size() < most;
       rest.remove_prefix(length)) {
    std::optional<HeadRow> row;
    length = scanner.scan(rest, 1, piece.head_is_all(),
                          [&](Cells cells, std::string_view raw, const char*) {
                            row = HeadRow{{cells.begin(), cells.end()}, raw, 0};
                          });
    start += length;
    if (!row || row->filled() == 0) continue;
    row->end = start;
    rows.push_back(std::move(*row));
  }
  return rows;
}

bool quotes_its_text(const std::vector<HeadRow>& rows) {
  const auto is_quoted = [](const std::string& cell) {
    return cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
  };
  const auto is_open = [&](const std::string& cell) {
    return cell.starts_with('"') && !is_quoted(cell);
  };
  return !rows.empty() && std::ranges::all_of(rows[0].cells, is_quoted) &&
         std::ranges::none_of(
             rows, [&](const HeadRow& row) { return std::ranges::any_of(row.cells, is_open); });
}

char declared_separator(const Piece& piece, std::uint64_t& start) {
  const std::string_view head = piece.head();
  const std::size_t quotes = head.starts_with('"') ? 1 : 0;
  const std::size_t length = 5 + 2 * quotes;
  if (head.size() <= length || ascii_lower(head.substr(quotes, 4)) != "sep=" ||
      !is_line_end(head[length]))
    return 0;
  start = piece.origin() + length + (head.substr(length, 2) == "\r\n" ? 2 : 1);
  return head[quotes + 4];
}

}  // namespace rankfold::detail

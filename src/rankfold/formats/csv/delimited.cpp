// The general CSV scanner, a row at a time. Vector instructions find the separators, quotes and
// line ends, and a state machine goes through those. It takes every dialect; delimited_batch.cpp
// has a faster way for regular rows.

#include "rankfold/formats/csv/delimited.h"

#include <algorithm>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/columns/name_index.h"
#include "rankfold/formats/csv/formula_mark.h"
#include "rankfold/formats/lines.h"

namespace rankfold::detail {
namespace {

// A quote opens a cell only at its start, so the one in `5" disk` is text.
bool opens_cell(const char* quote, const char* earliest, char separator) {
  while (quote > earliest && quote[-1] != separator && (quote[-1] == ' ' || quote[-1] == '\t'))
    --quote;
  return quote == earliest || quote[-1] == separator || is_line_end(quote[-1]);
}

bool starts_escape(const char* at, const char* end, bool backslashes) {
  if (at + 1 >= end) return false;
  return *at == '"' ? at[1] == '"' : backslashes && *at == '\\' && (at[1] == '"' || at[1] == '\\');
}

// The quote that ends a quoted cell, or null.
const char* closing_quote(const char* from, const char* end, bool backslashes) {
  for (; backslashes && from < end; ++from) {
    if (starts_escape(from, end, true)) {
      ++from;
    } else if (*from == '"') {
      return from;
    }
  }
  while (true) {
    const auto* quote =
        static_cast<const char*>(std::memchr(from, '"', static_cast<std::size_t>(end - from)));
    if (quote == nullptr || quote + 1 == end || quote[1] != '"') return quote;
    from = quote + 2;
  }
}

bool ends_in_quotes(std::string_view lines, Dialect dialect, bool in_quotes) {
  const char* const end = lines.data() + lines.size();
  for (const char* at = lines.data(); at < end; ++at) {
    at = in_quotes
             ? closing_quote(at, end, dialect.backslashes)
             : static_cast<const char*>(std::memchr(at, '"', static_cast<std::size_t>(end - at)));
    if (at == nullptr) break;
    in_quotes = !in_quotes && opens_cell(at, lines.data(), dialect.separator);
  }
  return in_quotes;
}

std::string_view without_mark(std::string_view cell, Dialect dialect) {
  const bool is_csv = dialect.quoting && (dialect.separator == ',' || dialect.separator == ';' ||
                                          dialect.separator == Dialect::none);
  return is_csv ? without_formula_mark(cell) : cell;
}

// From a quoted cell on, both guesses about the state before it mostly come to the same. Then the
// end of a shard tells its last state, and the rest need not be read.
std::optional<bool> state_by_last_lines(const ShardReader& shard, Dialect dialect,
                                        std::uint64_t data_start) {
  constexpr std::size_t enough = 64 * kib;
  if (shard.file() == nullptr || shard.end() + enough > shard.file()->size() ||
      shard.end() < std::max(shard.begin(), data_start) + 2 * enough)
    return std::nullopt;
  std::string bytes(2 * enough, '\0');
  shard.file()->file().read_at(shard.end() - enough, bytes.data(), bytes.size());
  const std::size_t first = bytes.find_first_of("\r\n");
  const std::size_t last = bytes.find_first_of("\r\n", enough - 1);
  if (last == npos || first == last) return std::nullopt;
  const std::string_view lines = std::string_view(bytes).substr(first + 1, last - first);
  const bool in_quotes = ends_in_quotes(lines, dialect, false);
  return in_quotes == ends_in_quotes(lines, dialect, true) ? std::optional(in_quotes)
                                                           : std::nullopt;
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
    const bool at_spaces = dialect_.separator == Dialect::spaces;
    const char separator = dialect_.separator;
    const char fourth = at_spaces ? '\t' : (dialect_.quoting ? '"' : separator);
    const bool regroups = at_spaces && dialect_.quoting;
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
        content = unmarked(quoted_cell(cell, at, end));
      } else if (at == cell || std::min<unsigned char>(static_cast<unsigned char>(*cell),
                                                       static_cast<unsigned char>(at[-1])) <= '\'')
          [[unlikely]] {
        content = unmarked(trim(content));
      }
      cells[count] = content;
      count += at_spaces && content.empty() ? 0U : 1U;
      cell = at + 1;
    };
    const auto end_row = [&](const char* at) __attribute__((always_inline)) {
      end_cell(at);
      if (regroups) [[unlikely]]
        count = regroup_quoted(count, at);
      visit(Cells(cells, count), std::string_view(row, at), fault_);
      count = 0;
      if (special_) [[unlikely]]
        forget_row();
    };

    Positions found;
    for (const char* base = row; base < end;
         base = std::max(base + std::min<std::ptrdiff_t>(scan_chunk, end - base), resume)) {
      const std::size_t marks = find_bytes(std::string_view(base, end).substr(0, scan_chunk),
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
          closing_ = closing_quote(at + 1, end, dialect_.backslashes);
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

  bool saw_stray_quote() const { return stray_quote_; }  // in the row being visited

 private:
  std::string_view unmarked(std::string_view cell) const { return without_mark(cell, dialect_); }

  // Joins the cells that were split at spaces within quotes. A quote that does not close is text.
  [[gnu::noinline]] std::size_t regroup_quoted(std::size_t count, const char* row_end) {
    std::size_t kept = 0;
    const char* searched_to = nullptr;
    for (std::size_t i = 0; i < count; ++i) {
      std::string_view cell = cells_[i];
      if (cell.starts_with('"') && (searched_to == nullptr || cell.data() > searched_to)) {
        const char* const closing = closing_quote(cell.data() + 1, row_end, true);
        searched_to = closing == nullptr ? row_end : closing;
        if (closing != nullptr && (closing + 1 == row_end || is_space(closing[1]))) {
          while (i + 1 < count && cells_[i + 1].data() <= closing) ++i;
          cell = without_escapes({cell.data() + 1, closing}, row_end, true);
        }
      }
      cells_[kept++] = cell;
    }
    return kept;
  }

  std::string_view without_escapes(std::string_view inside, const char* text_end,
                                   bool backslashes) {
    if (inside.find('"') == npos && (!backslashes || inside.find('\\') == npos)) return inside;
    special_ = true;
    // Room for the whole rest at once, so that the row's earlier cells never move.
    char* const plain = unescaped_.room(static_cast<std::size_t>(text_end - inside.data()));
    char* to = plain;
    const char* const end = inside.data() + inside.size();
    for (const char* from = inside.data(); from < end; ++from) {
      if (starts_escape(from, end, backslashes)) ++from;
      *to++ = *from;
    }
    unescaped_.end_at(to);
    return {plain, to};
  }

  [[gnu::noinline]] std::size_t grow_cells(const char* row) {
    if (cells_.size() >= most_cells_) throw TooManyCells{row};
    cells_.resize(std::min(2 * cells_.size(), most_cells_));
    return cells_.size();
  }

  [[gnu::noinline]] void forget_row() {
    special_ = false;
    stray_quote_ = false;
    fault_ = nullptr;
    unescaped_.clear();
  }

  [[gnu::noinline]] std::string_view quoted_cell(const char* start, const char* end,
                                                 const char* text_end) {
    const std::string_view inside(opening_ + 1, closing_);
    opening_ = nullptr;
    if (!trim({closing_ + 1, end}).empty()) {  // as in `"Weird Al" Yankovic`
      special_ = stray_quote_ = true;
      if (inside.ends_with('\\') && !dialect_.backslashes) {
        fault_ = "a backslash escapes a quote here; give --quoting backslash";
      } else if (inside.find_first_of("\r\n") != npos) {
        fault_ = "a quote is not closed at the end of its cell";
      }
      return trim({start, end});
    }
    return without_escapes(inside, text_end, dialect_.backslashes);
  }

  Dialect dialect_;
  std::size_t most_cells_;
  std::vector<std::string_view> cells_ = std::vector<std::string_view>(16);
  Bytes unescaped_;
  const char* opening_ = nullptr;
  const char* closing_ = nullptr;
  const char* fault_ = nullptr;
  bool stray_quote_ = false;
  bool special_ = false;  // the row has a fault, or cells in unescaped_
};

// Moves past the end of a row that an earlier shard owns.
void skip_open_row(ShardReader& shard, Dialect dialect) {
  for (bool in_quotes = true; in_quotes && shard.offset() < shard.end();) {
    const std::string_view view = shard.view();
    std::size_t length = 0;
    while (length < view.size() && !is_line_end(view[length])) ++length;
    if (length + 1 >= view.size() && shard.fill()) continue;
    length =
        std::min(length + (shard.view().substr(length, 2) == "\r\n" ? 2 : 1), shard.view().size());
    in_quotes = length > 0 && ends_in_quotes(shard.view().substr(0, length), dialect, true);
    shard.consume(length);
  }
}

}  // namespace

RowSummary summarize_rows(ShardReader& shard, Dialect dialect, std::uint64_t data_start,
                          bool counts_lines) {
  RowSummary summary;
  if (const auto known =
          counts_lines ? std::nullopt : state_by_last_lines(shard, dialect, data_start))
    return {{*known, *known}};
  if (!skip_to_start(shard, Cut::lines)) return summary;
  for_each_block(shard, Cut::lines, [&](std::string_view block) {
    if (counts_lines) summary.lines += count_line_ends(block);
    if (shard.offset() < data_start)
      block.remove_prefix(std::min<std::uint64_t>(block.size(), data_start - shard.offset()));
    if (!dialect.quoting || dialect.separator == Dialect::spaces || block.find('"') == npos) return;
    auto& [from_outside, from_inside] = summary.ends_in_quotes;
    const bool agree = from_outside == from_inside;
    from_outside = ends_in_quotes(block, dialect, from_outside);
    from_inside = agree ? from_outside : ends_in_quotes(block, dialect, from_inside);
  });
  return summary;
}

void read_delimited(ShardReader& shard, Dialect dialect, std::uint64_t data_start, RowState state,
                    VisitRow visit, std::optional<Shortcut> shortcut, std::size_t least_view) try {
  if (!skip_to_start(shard, Cut::lines)) return;
  if (state.line > 1) shard.know_line(shard.offset(), state.line);
  if (state.in_quotes) skip_open_row(shard, dialect);
  shard.skip_to(data_start);
  RowScanner scanner(dialect, shard.most_values());
  for (bool is_last = false; shard.offset() < shard.end();) {
    if (!is_last) shard.peek(least_view);
    if (shortcut) shard.consume((*shortcut)(shard.view().substr(0, shard.end() - shard.offset())));
    if (shard.offset() >= shard.end()) return;
    shard.consume(scanner.scan(
        shard.view(), shard.end() - shard.offset(), is_last,
        [&](Cells cells, std::string_view raw, const char* fault) __attribute__((always_inline)) {
          if (fault != nullptr) [[unlikely]]
            return shard.reject(raw.data(), fault);
          shard.guard(raw.data(), [&] { visit(cells, raw); });
        }));
    if (shard.offset() >= shard.end() || (is_last && shard.view().empty())) return;
    // Skipping this would drop the rest of the file as one record.
    if (is_last)
      throw Error(shard.place_of(shard.view().data()) + ": a quote in this row is never closed");
    if (shard.view().size() > shard.record_limit() && dialect.quoting &&
        count_line_ends(shard.view()) > 1) {
      throw Error(shard.place_of(shard.view().data()) +
                  ": a quote in this row is not closed within the limit of " +
                  show_size(shard.record_limit()));
    }
    is_last = !shard.fill();
  }
} catch (const RowScanner::TooManyCells& excess) {
  shard.refuse_values(excess.row, "cells");
}

std::size_t through_last_row(std::string_view text, Dialect dialect) {
  const std::string_view lines = text.substr(0, through_last_cut(text, Cut::lines));
  if (!dialect.quoting || dialect.separator == Dialect::spaces ||
      !ends_in_quotes(lines, dialect, false))
    return lines.size();
  std::size_t whole = 0;
  bool in_quotes = false;
  for_each_line(lines, [&](std::string_view line) {
    if (!in_quotes) whole = static_cast<std::size_t>(line.data() - lines.data());
    in_quotes = ends_in_quotes({line.data(), line.size() + 1}, dialect, in_quotes);
  });
  return whole;
}

bool find_cell_in(std::string_view& text, Dialect dialect, bool may_have_doubled_quotes,
                  Bytes& unquoted) {
  const bool is_quoted = dialect.quoting && text.starts_with('"');
  text = without_mark(is_quoted ? text.substr(1, text.size() - 2) : trim(text), dialect);
  if (!is_quoted || !may_have_doubled_quotes || text.find('"') == npos) return true;
  for (std::size_t quote = 0; (quote = text.find('"')) != npos; text.remove_prefix(quote + 2))
    unquoted.append(text.substr(0, quote + 1));
  unquoted.append(text);
  return false;
}

void split_as_written(std::string_view row, Dialect dialect, std::vector<std::string_view>& cells) {
  cells.clear();
  const char* const end = row.data() + row.size();
  const char* cell = row.data();
  for (const char* at = cell; at < end; ++at) {
    if (*at == dialect.separator) {
      cells.emplace_back(cell, at);
      cell = at + 1;
    } else if (*at == '"' && dialect.quoting && opens_cell(at, cell, dialect.separator)) {
      const char* const closing = closing_quote(at + 1, end, dialect.backslashes);
      at = closing == nullptr ? end - 1 : closing;
    }
  }
  cells.emplace_back(cell, end);
}

std::string_view after_spaced_cells(std::string_view line, std::size_t count, bool quoting) {
  for (line = trim(line); count > 0 && !line.empty(); --count) {
    const char* const end = line.data() + line.size();
    const char* const closing =
        quoting && line[0] == '"' ? closing_quote(line.data() + 1, end, true) : nullptr;
    const bool is_quoted = closing != nullptr && (closing + 1 == end || is_space(closing[1]));
    line = trim({std::find_if(is_quoted ? closing : line.data(), end, is_space), end});
  }
  return line;
}

std::size_t HeadRow::filled() const {
  return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
}

std::optional<std::size_t> HeadRow::column_named(std::string_view name) const {
  return NameIndex(cells).find(name);
}

std::vector<HeadRow> head_rows(const ShardReader& shard, Dialect dialect, std::size_t start,
                               std::size_t most) try {
  constexpr std::size_t most_cells = 100000;
  std::vector<HeadRow> rows;
  std::string_view rest = shard.head().substr(start);
  RowScanner scanner(dialect, shard.most_values());
  for (std::size_t length = 1, cells_seen = 0; length > 0 && !rest.empty() && rows.size() < most &&
                                               (cells_seen < most_cells || rows.size() < 3);
       rest.remove_prefix(length)) {
    std::optional<HeadRow> row;
    const auto take = [&](Cells cells, std::string_view raw, const char*) {
      row = HeadRow{{cells.begin(), cells.end()}, raw, 0, scanner.saw_stray_quote()};
    };
    constexpr std::size_t usual_row = 256;  // spares scanning a whole chunk for a short one
    length = rest.size() > usual_row ? scanner.scan(rest.substr(0, usual_row), 1, false, take) : 0;
    if (length == 0) length = scanner.scan(rest, 1, shard.head_is_all(), take);
    start += length;
    if (!row || row->filled() == 0) continue;
    row->end = start;
    cells_seen += row->cells.size();
    rows.push_back(std::move(*row));
  }
  return rows;
} catch (const RowScanner::TooManyCells&) {
  throw Error(shard.name() + ":1: one of the first rows has more than " +
              show_count(shard.most_values(), "cell") + "; a larger --memory raises that limit");
}

}  // namespace rankfold::detail

#include "rankfold/formats/graph/edge_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/formats/lines.h"
#include "rankfold/formats/public/number.h"
#include "rankfold/text/public/words.h"

namespace rankfold::detail {
namespace {

constexpr std::size_t most_list_titles = 10;

// A name may start with %, as in percent-encoded titles.
bool is_comment(std::string_view line) {
  while (line.starts_with(' ')) line.remove_prefix(1);
  return line.starts_with('#') ||
         (line.starts_with('%') && (line.size() == 1 || line[1] == ' ' || line[1] == '%'));
}

std::uint64_t after_leading_comments(const Piece& piece, std::uint64_t start) {
  std::string_view rest = piece.head().substr(start - piece.origin());
  while (true) {
    const std::size_t length = rest.find_first_of("\r\n");
    if (length == npos ||
        !(is_comment(rest.substr(0, length)) || trim(rest.substr(0, length)).empty()))
      break;
    rest.remove_prefix(length + 1);
  }
  return piece.origin() + piece.head().size() - rest.size();
}

Dialect choose_dialect(const Piece& piece, ListKind kind) {
  std::vector<std::string_view> lines;
  for (const std::string_view line :
       first_lines(piece, kind == ListKind::edges ? rows_inspected : SIZE_MAX)) {
    if (!is_comment(line)) lines.push_back(trim(line));
  }
  const auto lines_with = [&](std::string_view any) {
    return static_cast<std::size_t>(std::ranges::count_if(
        lines, [&](std::string_view line) { return line.find_first_of(any) != npos; }));
  };
  // Numbers have no blanks inside, however the file mixes spaces and tabs.
  const auto numbers_at_blanks =
      static_cast<std::size_t>(std::ranges::count_if(lines, [](std::string_view line) {
        std::vector<std::string_view> words;
        for_each_word(line, [&](std::string_view word) { words.push_back(word); });
        return words.size() >= 2 && all_digits(words[0]) && all_digits(words[1]);
      }));
  const std::size_t split_somehow = lines_with("\t ,;|");
  const bool spaces_between_numbers =
      std::ranges::any_of(lines,
                          [](std::string_view line) {
                            return all_digits(take_until(line, " ")) && !line.empty();
                          }) ||
      (kind == ListKind::adjacency && lines_with(" ") > 0 &&
       std::ranges::all_of(lines, [](std::string_view line) {
         return line.find_first_not_of("0123456789 \t") == npos;
       }));
  if (numbers_at_blanks == split_somehow && spaces_between_numbers) return {Dialect::blanks, false};
  if (2 * lines_with("\t") > split_somehow || (kind != ListKind::edges && lines_with("\t") > 0))
    return {'\t', false};
  // A list of names alone has no separator, whatever the names hold.
  const std::size_t needed =
      kind == ListKind::vertices ? std::max<std::size_t>(lines.size(), 2) - 1 : split_somehow / 2;
  for (const char separator : {';', '|', ','}) {
    const std::size_t count = lines_with({&separator, 1});
    if (count > needed && count >= lines_with(",")) return {separator, true};
  }
  const bool named = kind == ListKind::vertices && 2 * numbers_at_blanks <= lines.size();
  return {named ? '\t' : Dialect::blanks, false};
}

bool names_columns(const HeadRow& row, ListLayout& layout) {
  for (const auto& [from, to] : {std::pair{"source", "target"}, {"from", "to"}, {"src", "dst"}}) {
    const auto from_column = row.column_named(from);
    const auto to_column = row.column_named(to);
    if (!from_column || !to_column) continue;
    if (layout.kind == ListKind::edges)
      std::tie(layout.from_column, layout.to_column) = std::pair(*from_column, *to_column);
    return true;
  }
  return false;
}

// The header's index. Rows above it are titles, which must not look like data.
std::optional<std::size_t> find_header(const std::vector<HeadRow>& rows, ListLayout& layout) {
  const std::size_t names = layout.kind == ListKind::edges ? 2 : 1;
  const auto numbers_in = [&](const HeadRow& row) {
    return static_cast<std::size_t>(std::count_if(
        row.cells.begin(),
        row.cells.begin() + static_cast<std::ptrdiff_t>(std::min(names, row.cells.size())),
        is_number));
  };
  for (std::size_t at = 0; at < std::min(rows.size(), most_list_titles); ++at) {
    const HeadRow& row = rows[at];
    if (numbers_in(row) == names || printable_prefix(row.raw) < row.raw.size()) break;
    if (names_columns(row, layout)) return at;
    const std::span below(rows.begin() + static_cast<std::ptrdiff_t>(at) + 1, rows.end());
    const auto numeric = static_cast<std::size_t>(std::ranges::count_if(
        below, [&](const HeadRow& other) { return numbers_in(other) == names; }));
    if (below.empty()) break;
    // In a sorted list, names with letters follow numbers; a header is the other way round.
    if (numbers_in(row) == 0 && numbers_in(below[0]) == names && 10 * numeric >= 9 * below.size())
      return at;
    const bool named_next = [&] {
      ListLayout trial = layout;
      return names_columns(below[0], trial);
    }();
    const bool looks_like_data =
        layout.kind != ListKind::edges || row.filled() == rows.back().filled();
    if (looks_like_data && !(named_next && 2 * numeric > below.size())) break;
  }
  return std::nullopt;
}

[[noreturn]] void reject_edge(Cells cells, std::string_view raw, const ListLayout& layout) {
  if (cells.size() == layout.width && layout.filled > 1)
    throw BadRecord("an edge needs two names: " + excerpt(raw));
  throw BadRecord(
      fmt::format("{} has {} where {} were expected; for a vertex and all its targets on a line, "
                  "use --format adjacency",
                  excerpt(raw), show_count(cells.size(), "column"), layout.width));
}

struct ListReader {
  Piece& piece;
  const ListLayout& layout;
  EdgeSink& sink;
  std::uint64_t comments = 0;
  std::uint64_t printable_to = 0;

  [[gnu::noinline]] void read_row(Cells cells, std::string_view raw) {
    const std::size_t filled = without_empty_tail(cells);
    if (filled == 0) return;
    if (is_comment(raw)) return void(++comments);
    if (const std::uint64_t start = piece.offset_of(raw.data());
        start + raw.size() > printable_to) {
      printable_to = start + printable_prefix(piece.view().substr(start - piece.offset()));
      if (start + raw.size() > printable_to)
        throw BadRecord("binary data, not names: " + excerpt(raw));
    }
    layout.kind == ListKind::edges ? read_edge(cells, filled, raw) : read_vertex(cells, raw);
    ++piece.records;
  }

  void read_edge(Cells cells, std::size_t filled, std::string_view raw) const {
    if (filled == 1 && layout.dialect.separator == '\t' && layout.from_column == 0 &&
        layout.filled == 2) {
      // Published lists have the odd line of numbers with a space for the tab.
      std::string_view to = cells[0];
      const std::string_view from = take_until(to, " ");
      if (all_digits(from) && all_digits(trim(to))) return sink.add_edge(from, trim(to));
    }
    // Empty cells at the end may be there or not.
    const bool fits = filled > std::max(layout.from_column, layout.to_column) &&
                      filled <= layout.width && cells.size() >= layout.filled;
    if (!fits || cells[layout.from_column].empty() || cells[layout.to_column].empty())
      reject_edge(cells, raw, layout);
    sink.add_edge(cells[layout.from_column], cells[layout.to_column]);
  }

  void read_vertex(Cells cells, std::string_view raw) const {
    if (cells[0].empty()) throw BadRecord("the row does not start with a name: " + excerpt(raw));
    sink.add_vertex(cells[0]);
    for (std::size_t i = 1; layout.kind == ListKind::adjacency && i < cells.size(); ++i) {
      if (!cells[i].empty()) sink.add_edge(cells[0], cells[i]);
    }
  }
};

}  // namespace

ListLayout inspect_list(const Piece& piece, ListKind kind, std::optional<bool> header) {
  ListLayout layout;
  layout.kind = kind;
  layout.data_start = piece.origin();
  const char declared = declared_separator(piece, layout.data_start);
  layout.dialect = declared != 0 ? Dialect{declared, true} : choose_dialect(piece, kind);
  layout.data_start = after_leading_comments(piece, layout.data_start);
  std::vector<HeadRow> rows = head_rows(piece, layout.dialect, layout.data_start, rows_inspected);
  std::erase_if(rows, [](const HeadRow& row) { return is_comment(row.raw); });
  if (rows.empty()) return layout;
  if (layout.dialect.separator == '\t' && !layout.dialect.quoting && quotes_its_text(rows)) {
    layout.dialect.quoting = true;
    rows = head_rows(piece, layout.dialect, layout.data_start, rows_inspected);
    if (rows.empty()) return layout;
  }

  std::optional<std::size_t> header_row =
      header == false ? std::nullopt : find_header(rows, layout);
  if (header == true && !header_row) header_row = 0;
  if (header_row) {
    layout.header = trim(rows[*header_row].raw);
    layout.data_start = rows[*header_row].end;
  }
  const std::size_t first_data = std::min(header_row ? *header_row + 1 : 0, rows.size() - 1);
  layout.width =
      std::max({rows[first_data].cells.size(), layout.from_column + 1, layout.to_column + 1});
  layout.filled = rows[first_data].filled();
  return layout;
}

std::uint64_t read_list(Piece& piece, const ListLayout& layout, RowState state, EdgeSink& sink) {
  ListReader reader{piece, layout, sink};
  const bool two_names =
      layout.kind == ListKind::edges && layout.from_column == 0 && layout.to_column == 1;
  const std::size_t usual_width = two_names ? layout.width : SIZE_MAX;
  read_delimited(piece, layout.dialect, layout.data_start, state,
                 [&reader, usual_width](Cells cells, std::string_view raw) {
                   const bool usual =
                       cells.size() == usual_width && !cells[0].empty() && !cells[1].empty() &&
                       raw[0] > '%' &&
                       reader.piece.offset_of(raw.data()) + raw.size() <= reader.printable_to;
                   if (!usual) [[unlikely]]
                     return reader.read_row(cells, raw);
                   ++reader.piece.records;
                   reader.sink.add_edge(cells[0], cells[1]);
                 });
  return reader.comments;
}

}  // namespace rankfold::detail

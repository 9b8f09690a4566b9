#include "rankfold/formats/sniff/comments.h"

#include "rankfold/formats/lines.h"

namespace rankfold::detail {
namespace {

char take_declared_separator(std::string_view head, std::size_t& end) {
  const std::size_t quotes = head.starts_with('"') ? 1 : 0;
  const std::size_t length = 5 + 2 * quotes;
  if (head.size() <= length || ascii_lower(head.substr(quotes, 4)) != "sep=" ||
      !is_line_end(head[length]))
    return 0;
  end = length + (head.substr(length, 2) == "\r\n" ? 2 : 1);
  return head[quotes + 4];
}

// Whether a graph's lines that start with # are comments.
Comments comments_among_names(const ShardReader& shard) {
  std::size_t rows = 0;
  std::size_t numeric = 0;
  for (const std::string_view line : first_lines(shard, SIZE_MAX)) {
    if (is_comment(line, Comments::marked)) continue;
    const std::string_view row = trim(line);
    for (std::size_t at = row.find('#', 1); at != npos && at + 1 < row.size();
         at = row.find('#', at + 1)) {
      // The colour in 1,2,#ff0000 is no name.
      const bool starts_cell = std::string_view("\t ,;|\"").find(row[at - 1]) != npos;
      const bool is_second = row.find_first_not_of("\t ,;|\"", row.find_first_of("\t ,;|")) == at;
      if (starts_cell && !is_space(row[at + 1]) && (is_second || !is_digit(row[0])))
        return Comments::marked;
    }
    if (row.starts_with('#')) continue;
    ++rows;
    numeric += all_digits(row.substr(0, row.find_first_of("\t ,;|:"))) ? 1U : 0U;
  }
  return numeric > 0 && numeric + 1 >= rows ? Comments::with_any_hash
                                            : Comments::marked_and_unsure_of_hash;
}

}  // namespace

Preface read_preface(const ShardReader& shard, const Wanted& wanted) {
  Preface preface;
  preface.separator = take_declared_separator(shard.head(), preface.end);
  const bool is_graph = wanted.shape != Shape::table;
  if (wanted.format.comments) {
    preface.comments = *wanted.format.comments ? Comments::with_any_hash : Comments::none;
    if (preface.comments == Comments::none) return preface;
  } else if (is_graph) {
    preface.comments = comments_among_names(shard);
  }
  const std::vector<HeadRow> lines = head_rows(shard, {Dialect::none, false}, preface.end,
                                               shard.head().find_first_of("#%") == npos ? 0 : 5000);
  for (const HeadRow& line : lines) {
    if (!line.raw.starts_with('#')) break;
    if (!declared_fields(line.raw)) continue;
    return {line.end, 0, Comments::with_any_hash, 0, line.raw};
  }
  const auto names_fields = [&](const HeadRow& line) {
    return wanted.named && std::ranges::all_of(wanted.fields, [&](const Field& field) {
             return ascii_lower(line.raw).find(ascii_lower(field.name)) != npos;
           });
  };
  const Comments above = preface.comments == Comments::marked_and_unsure_of_hash
                             ? Comments::with_any_hash
                             : preface.comments;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::string_view line = lines[at].raw;
    // In a table, "# of items,price" is a header, and "#" before a tab is a value.
    const bool is_plainly_one =
        (line == "#" || (line.starts_with("# ") && !line.starts_with("# of "))) &&
        wanted.format.header != false;
    if (!(above == Comments::none ? is_plainly_one : is_comment(line, above))) break;
    // The header itself may be written as the last comment.
    const bool is_last = at + 1 == lines.size() || !lines[at + 1].raw.starts_with('#');
    if (is_last && names_fields(lines[at]) &&
        (at + 1 == lines.size() || !names_fields(lines[at + 1])))
      break;
    preface.end = lines[at].end;
    ++preface.comment_lines;
  }
  return preface;
}

}  // namespace rankfold::detail

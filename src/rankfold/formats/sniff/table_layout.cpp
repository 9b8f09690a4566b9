// The sniffer for delimited text, step by step: comments, dialect, header, columns and row widths.

#include "rankfold/formats/sniff/table_layout.h"

#include <fmt/format.h>

#include "rankfold/formats/graph/edge_columns.h"
#include "rankfold/formats/sniff/cell_kinds.h"
#include "rankfold/formats/sniff/choose_dialect.h"
#include "rankfold/formats/sniff/find_header.h"
#include "rankfold/text/public/words.h"

namespace rankfold::detail {
namespace {

// `names` is the header, or has no cells.
std::size_t column_for_field(const ShardReader& shard, const Field& field, const HeadRow& names,
                             const NameIndex& index, const HeadRow& first, std::size_t width) {
  const auto named =
      all_digits(field.name) && !field.usual_name.empty() ? std::nullopt : index.find(field.name);
  if (named) {
    if (!index.has_several(names.cells[*named])) return *named;
    throw Error(fmt::format("{} has several fields named {}; give {} a number", shard.name(),
                            excerpt(field.name), field.option));
  }
  const auto number = parse_exactly<std::uint32_t>(field.name);
  if (number == 0U) throw UsageError(field.option + ": fields are numbered from 1");
  if (number && *number <= width) return *number - 1;
  const bool may_split = number && width == 1 && trim(first.raw).find(' ') != npos;
  throw Error(fmt::format("{} has no field {} for {}; it has {}: {}{}", shard.name(),
                          number ? field.name : excerpt(field.name), field.option,
                          show_count(width, "field"), excerpt(first.raw),
                          may_split ? ". To split at spaces, give --separator space" : ""));
}

void find_columns(const ShardReader& shard, const Wanted& wanted, const HeadRow& names,
                  const HeadRow& first, std::size_t width, Layout& layout) {
  const bool has_usual = has_usual_names(names, wanted);
  const NameIndex index(names.cells);
  for (const Field& field : wanted.fields) {
    const auto start = index.find(field.name) ? std::nullopt : index.find_start_of(field.name);
    if (start && wanted.shape == Shape::table) {
      layout.members[layout.columns.size()] = start->second;
      layout.columns.push_back(start->first);
      continue;
    }
    layout.columns.push_back(has_usual && !field.usual_name.empty()
                                 ? usual_column(names, field).value_or(0)
                                 : column_for_field(shard, field, names, index, first, width));
  }
  layout.by_name = has_usual || (wanted.named && wanted.shape != Shape::edges);
  layout.of<DelimitedLayout>().fewest_cells = std::ranges::max(layout.columns) + 1;
  const std::size_t asked = wanted.fields.size() - wanted.joining.size();
  for (std::size_t i = 0; i < wanted.joining.size(); ++i)
    layout.clocks[wanted.joining[i]] = layout.columns[asked + i];
  layout.columns.resize(asked);
}

void detect_extended_log(const ShardReader& shard, const Wanted& wanted, const Preface& preface,
                         Layout& layout) {
  auto& delimited = layout.of<DelimitedLayout>();
  HeadRow names{{}, declared_fields(preface.fields_line).value_or(""), 0};
  for_each_word(names.raw, [&](std::string_view name) { names.cells.emplace_back(name); });
  find_columns(shard, wanted, names, names, names.cells.size(), layout);
  delimited.is_extended_log = layout.clocks_are_utc = layout.locale.dash_is_null = true;
  delimited.header_line = preface.fields_line;
  delimited.usual_cells = delimited.fewest_cells = delimited.most_cells = names.cells.size();
  layout.names = std::move(names.cells);
}

bool names_a_message(std::string_view name) {
  return std::ranges::count(std::array{"message", "msg", "text", "description", "comment"},
                            ascii_lower(name)) > 0;
}

// How many cells a row may have.
void detect_width(const Wanted& wanted, const TableHead& head, const HeadRow& first,
                  Layout& layout) {
  auto& delimited = layout.of<DelimitedLayout>();
  const std::size_t width = layout.names.empty() ? first.cells.size() : layout.names.size();
  const char separator = head.dialect.separator;
  delimited.usual_cells = separator != '\t' || head.misfits == 0 ? std::max(width, head.width) : 0;
  if (wanted.shape == Shape::adjacency || wanted.shape == Shape::vertices || head.has_open_end)
    return;
  if (separator == Dialect::spaces && wanted.shape == Shape::table && delimited.rule_line.empty()) {
    const auto clock = head.clock_column();
    const bool is_ragged = !head.fits() || head.width != width;
    if (clock && (is_ragged || layout.names.empty())) delimited.clock_column = *clock;
    if (!layout.names.empty() && (names_a_message(layout.names.back()) || (clock && is_ragged)))
      delimited.message_column = width - 1;
    if (delimited.message_column != Layout::no_column) delimited.usual_cells = width;
    if (layout.names.empty() && (clock || 4 * head.usual_rows < 3 * head.rows.size())) return;
  }
  if (separator == '\t' && wanted.shape == Shape::table) return;
  delimited.usual_cells = delimited.most_cells = std::max(width, delimited.fewest_cells);
  // Empty cells at the end may be there or not.
  std::size_t needed = wanted.shape == Shape::edges ? first.filled() : width;
  while (wanted.shape == Shape::table && needed > 1 && !layout.names.empty() &&
         layout.names[needed - 1].empty())
    --needed;
  delimited.fewest_cells = std::max(delimited.fewest_cells, std::min(needed, width));
}

// In a log, a date alone would put every entry at midnight.
void join_dates_to_clock(const Wanted& wanted, const TableHead& head, Layout& layout) {
  if (head.dialect.separator != Dialect::spaces || !wanted.joining.empty() ||
      !wanted.format.time_format.empty())
    return;
  for (std::size_t field = 0; field < layout.columns.size(); ++field) {
    const std::size_t next = layout.columns[field] + 1;
    if (wanted.fields[field].use != Field::Use::time || head.clock_column() != next) continue;
    layout.clocks[field] = next;
    layout.of<DelimitedLayout>().fewest_cells =
        std::max(layout.of<DelimitedLayout>().fewest_cells, next + 1);
  }
}

void detect_wanted(const ShardReader& shard, const Wanted& wanted, Layout& layout) {
  auto& delimited = layout.of<DelimitedLayout>();
  const Preface preface = read_preface(shard, wanted);
  const TableHead head = choose_dialect(shard, wanted, preface);
  delimited.dialect = head.dialect;
  layout.locale.point_is_usual = head.dialect.separator != ';';
  delimited.comments = preface.comments;
  delimited.preamble = shard.head().substr(0, preface.end);
  if (!preface.fields_line.empty()) return detect_extended_log(shard, wanted, preface, layout);
  if (preface.comment_lines > 0 && wanted.shape == Shape::table)
    layout.notes.push_back(show_count(preface.comment_lines, "leading comment line") + " skipped");
  if (head.rows.empty()) {
    if (wanted.named && !shard.head_is_all())
      throw Error(shard.name() + ":1: no header ends within the first " +
                  show_size(shard.head().size()));
    Wanted by_place = wanted;
    for (Field& field : by_place.fields) field.name = all_digits(field.name) ? field.name : "1";
    return find_columns(shard, by_place, {}, {}, SIZE_MAX, layout);
  }

  const TableTop top = find_header(shard, wanted, head);
  const std::span<const HeadRow> data =
      top.is_header ? head.below(top.row) : std::span(head.rows).subspan(top.row);
  if (top.row > 0 || top.is_header)
    delimited.preamble =
        shard.head().substr(0, head.rows[top.is_header ? top.row : top.row - 1].end);
  if (top.row > 0)
    layout.notes.push_back(fmt::format("{} skipped, from {}", show_count(top.row, "title row"),
                                       excerpt(head.rows[0].raw)));
  if (!wanted.named && (top.is_header || wanted.shape == Shape::table))
    layout.notes.push_back(
        fmt::format("the first row was read as {}", top.is_header ? "a header" : "data"));

  HeadRow names{};
  if (top.is_header) {
    names = head.rows[top.row];
    if (names.cells.size() > 1 || !head.rule.empty()) delimited.header_line = names.raw;
    if (top.row == 0) delimited.rule_line = head.rule;
    if (wanted.shape != Shape::adjacency && is_one_name_short(head, top.row))
      names.cells.insert(names.cells.begin(), "");
    const auto has_one_more = [&](const HeadRow& row) {
      return without_empty_tail(std::vector<std::string_view>(
                 row.cells.begin(), row.cells.end())) == names.cells.size() + 1;
    };
    if (wanted.named && head.dialect.separator == '\t' && data.size() > 1 &&
        std::ranges::all_of(data, has_one_more))
      throw Error(shard.name() +
                  ": its header is one name short, and nothing tells which; give the field by its "
                  "number, with --header");
    // Such as a count of the edges, which --header passes over.
    if (!wanted.named && names.cells.size() < head.width && head.fits() &&
        wanted.shape == Shape::edges)
      names.cells.clear();
    layout.names = names.cells;
  }
  const HeadRow& first = data.empty() ? head.rows[top.row] : data[0];
  std::size_t width = std::max({names.cells.size(), first.cells.size(), head.width});
  for (const HeadRow& row : data) width = std::max(width, row.cells.size());
  const bool may_widen = head.dialect.separator == '\t' && head.width > 1 && wanted.widest < 1000;
  find_columns(shard, wanted, names, head.rows[top.row],
               may_widen || wanted.shape == Shape::edges ? std::max(width, wanted.widest) : width,
               layout);
  if (wanted.shape != Shape::table) detect_graph_columns(shard, wanted, data, layout);
  detect_width(wanted, head, first, layout);
  join_dates_to_clock(wanted, head, layout);
}

}  // namespace

// A folder's key says nothing of the header. But a column of that name wins over the folder.
void detect_delimited(const ShardReader& shard, const TableRequest& request, Layout& layout) {
  std::vector<Field> in_file;
  std::vector<bool> is_key;
  for (const Field& field : request.fields) {
    is_key.push_back(request.shape == Shape::table &&
                     request.is_folder_key(shard.name(), field.name));
    if (!is_key.back()) in_file.push_back(field);
  }
  detect_wanted(shard, Wanted(shard, request, in_file), layout);
  if (in_file.size() == request.fields.size())
    return layout.columns.resize(std::min(layout.columns.size(), in_file.size()));

  const Layout found = layout;
  layout.columns.clear();
  layout.clocks.clear();
  layout.members.clear();
  const NameIndex header(layout.names);
  for (std::size_t field = 0, next = 0; field < request.fields.size(); ++field) {
    if (is_key[field]) {
      layout.columns.push_back(header.find(request.fields[field].name).value_or(Layout::no_column));
      continue;
    }
    if (found.clocks.contains(next)) layout.clocks[field] = found.clocks.at(next);
    if (found.members.contains(next)) layout.members[field] = found.members.at(next);
    layout.columns.push_back(found.columns[next++]);
  }
}

}  // namespace rankfold::detail

// Checks the rows of a delimited table against its layout, and drops comments and repeated headers.

#include "rankfold/formats/csv/table_rows.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/sniff/cell_kinds.h"
#include "rankfold/formats/sniff/table_head.h"
#include "rankfold/formats/sniff/table_layout.h"

namespace rankfold::detail {
namespace {

constexpr std::string_view order_mark = "\xef\xbb\xbf";

bool starts_with_preamble(const ShardReader& shard, const DelimitedLayout& layout) {
  return shard.head().starts_with(layout.preamble) ||
         (!shard.head_is_all() && layout.preamble.starts_with(shard.head()));
}

// As when its columns are in another order, or its title differs.
bool has_own_header(const ShardReader& shard, const Layout& layout) {
  const auto& delimited = layout.of<DelimitedLayout>();
  const bool has_titles = trim(delimited.preamble).size() > trim(delimited.header_line).size();
  std::set<std::string> names;
  for (const std::string& name : layout.names) names.insert(ascii_lower(name));
  const auto is_header = [&](const HeadRow& row) {
    std::set<std::string> known;
    for (const std::string& cell : row.cells) {
      if (!cell.empty() && names.contains(ascii_lower(cell))) {
        known.insert(ascii_lower(cell));
      } else if (is_number_or_time(cell)) {
        return false;
      }
    }
    return known.size() >= 2;
  };
  return std::ranges::any_of(head_rows(shard, delimited.dialect, 0, has_titles ? most_titles : 1),
                             is_header);
}

}  // namespace

TableRows::TableRows(TableRequest& request, const Layout& shared, ShardReader& shard)
    : request_(request), shared_(shared), shard_(shard), rules_(&shared.of<DelimitedLayout>()) {
  bool has_preamble =
      !shared.has_parts || rules_->preamble.empty() || starts_with_preamble(shard, *rules_);
  if (!has_preamble && has_own_header(shard, shared)) {
    own_.emplace();
    detect_delimited(shard, request, *own_);
    own_->name = shared.name;
    own_->is_shared = shared.is_shared;
    own_->locale = shared.locale;
    own_->locales = shared.locales;
    rules_ = &own_->of<DelimitedLayout>();
    has_preamble = true;
  }
  const DelimitedLayout& rules = *rules_;
  data_start_ = shard.origin() + (has_preamble ? rules.preamble.size() : 0);
  has_widths_ = !rules.rule_line.empty() && rules.dialect.separator == Dialect::spaces;
  const bool is_plain = rules.clock_column == Layout::no_column && !has_widths_ &&
                        rules.usual_cells >= std::max<std::size_t>(1, rules.fewest_cells) &&
                        rules.usual_cells <= rules.most_cells;
  quick_cells_ = is_plain ? rules.usual_cells : SIZE_MAX;
  header_ = rules.header_line;
  if (!header_.empty()) header_ends_ = {header_.front(), header_.back()};
  const std::string special = std::string(rules.comments == Comments::none ? "" : "#% ") +
                              (rules.is_extended_log ? "#" : "") + rules.rule_line.substr(0, 1) +
                              (rules.header_line.empty() ? "" : "\xef");
  for (const char c : special) starts_special_[static_cast<unsigned char>(c)] = true;
}

RowSummary TableRows::summarize() {
  const Dialect dialect = rules_->dialect;
  const bool spans_lines = dialect.quoting && dialect.separator != Dialect::spaces;
  return spans_lines || request_.numbers_lines
             ? summarize_rows(shard_, dialect, data_start_, request_.numbers_lines)
             : RowSummary{};
}

std::size_t TableRows::whole_rows(std::string_view text) const {
  const std::size_t above =
      std::min<std::uint64_t>(text.size(), data_start_ - std::min(data_start_, shard_.begin()));
  const std::size_t rows = through_last_row(text.substr(above), dialect());
  return rows == 0 ? 0 : above + rows;
}

bool TableRows::is_passed_over(std::string_view raw) {
  const DelimitedLayout& rules = *rules_;
  if (raw.starts_with(order_mark)) raw.remove_prefix(order_mark.size());
  if (!rules.header_line.empty() && raw == rules.header_line) {
    ++request_.found.repeated_headers;
    return true;
  }
  if (raw == rules.rule_line) return true;
  if (rules.is_extended_log && declared_fields(raw))
    throw Error(shard_.place_of(raw.data()) +
                ": the log's fields change here; split it at this line");
  if (is_comment(raw, rules.comments)) {
    ++request_.found.comments;
    return true;
  }
  if (rules.comments == Comments::marked_and_unsure_of_hash &&
      is_comment(raw, Comments::with_any_hash))
    throw UnskippableRecord(
        excerpt(raw) + " may be a comment or a row; choose with --comments yes or --comments no");
  return false;
}

void TableRows::check_width(Cells cells, std::string_view raw) const {
  const DelimitedLayout& rules = *rules_;
  const std::size_t filled = without_empty_tail(cells);
  const bool maybe_quoted = !rules.dialect.quoting && rules.usual_cells > 1 &&
                            cells.size() != rules.usual_cells &&
                            request_.format.quoting == TableFormat::Quoting::recognized &&
                            std::ranges::any_of(cells, [](std::string_view cell) {
                              return cell.starts_with('"') != cell.ends_with('"');
                            });
  const bool is_short = cells.size() < (maybe_quoted ? rules.usual_cells : rules.fewest_cells);
  if (!is_short && filled <= (maybe_quoted ? rules.usual_cells : rules.most_cells)) return;
  const std::size_t expected =
      maybe_quoted ? rules.usual_cells : (is_short ? rules.fewest_cells : rules.most_cells);
  throw BadRecord(
      fmt::format("a {} row, with {} instead of {}: {}{}", is_short ? "short" : "long",
                  show_count(cells.size(), "field"), expected, excerpt(raw),
                  maybe_quoted ? "; if its cells are quoted, give --quoting rfc" : rules.advice));
}

Cells TableRows::admit(Cells cells, std::string_view raw) {
  const DelimitedLayout& rules = *rules_;
  const std::size_t filled = without_empty_tail(cells);
  // Where there is one column, "" is how a null is written.
  const bool is_null = raw == "\"\"" && rules.usual_cells == 1 && request_.shape == Shape::table;
  if (filled == 0 && !is_null) {
    ++request_.found.empty_rows;
    return {};
  }
  if (may_be_special(raw) && is_passed_over(raw)) return {};
  if (request_.shape == Shape::edges && filled == 1 && rules.dialect.separator == '\t' &&
      rules.most_cells == 2) {
    // Published lists have the odd line of numbers with a space for the tab.
    std::string_view to = cells[0];
    const std::string_view from = take_until(to, " ");
    if (all_digits(from) && all_digits(trim(to))) return changed_ = {from, trim(to)};
  }
  if (has_widths_ && cut_by_rule(raw, rules.rule_line, changed_)) {
    // A table has nulls for the cells that a row lacks, but a graph's reader needs its own.
    if (request_.shape != Shape::table && changed_.size() < rules.fewest_cells)
      check_width(changed_, raw);
    return changed_;
  }
  const std::size_t clock = rules.clock_column;
  if (clock != Layout::no_column && (clock >= cells.size() || !has_clock(cells[clock])))
    throw BadRecord("not an entry of this log: " + excerpt(raw));
  if (rules.message_column != Layout::no_column && cells.size() > rules.message_column + 1) {
    // A quoted cell may not lie in the line any more, so the message is found by counting.
    changed_.assign(cells.begin(),
                    cells.begin() + static_cast<std::ptrdiff_t>(rules.message_column));
    changed_.push_back(after_spaced_cells(raw, rules.message_column, rules.dialect.quoting));
    cells = changed_;
  }
  check_width(cells, raw);
  return cells;
}

}  // namespace rankfold::detail

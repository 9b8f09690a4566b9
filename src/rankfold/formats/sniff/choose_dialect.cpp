// Sniffs the separator and the quoting: each candidate splits the file's head, and the one that
// gives rows of one width wins. A tie that would change the result is refused.

#include "rankfold/formats/sniff/choose_dialect.h"

#include <fmt/format.h>

#include "rankfold/formats/sniff/cell_kinds.h"
#include "rankfold/formats/sniff/find_header.h"

namespace rankfold::detail {
namespace {

bool is_in_quotes(std::string_view cell) {
  return cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
}

template <class Test>
bool any_cell(const TableHead& head, Test test) {
  return std::ranges::any_of(
      head.rows, [&](const HeadRow& row) { return std::ranges::any_of(row.cells, test); });
}

// As in 1,5 or "Smith, Jo", or in Slurm's cpu=4,mem=1G and node[1,3].
bool commas_are_text(const TableHead& head) {
  return !any_cell(head, [](const std::string& cell) {
    const std::size_t comma = cell.find(',');
    if (comma == npos || cell[comma + 1] == ' ' || is_number(cell)) return false;
    const auto is_setting = [](std::string_view part) { return part.find('=') != npos; };
    return !std::ranges::all_of(split(cell, ","), is_setting) &&
           !(cell.find('[') < comma && cell.ends_with(']'));
  });
}

class DialectChooser {
 public:
  DialectChooser(const ShardReader& shard, const Wanted& wanted, const Preface& preface)
      : shard_(shard), wanted_(wanted), preface_(preface) {}

  TableHead choose() const {
    const TableFormat& format = wanted_.format;
    if (format.separator != 0) return split_at(format.separator);
    if (format.kind == TableFormat::Kind::tsv) return split_at('\t');
    if (preface_.separator != 0) return split_at(preface_.separator);
    TableHead spaces = split_at(Dialect::spaces);
    if (!preface_.fields_line.empty()) {
      if (spaces.rows.empty() || spaces.rows[0].raw.find('\t') == npos)
        return read({Dialect::spaces, true});
      return read({'\t', false});
    }
    if (!spaces.rule.empty() && spaces.width > 1 && spaces.rule.find('\t') == npos) return spaces;
    if (!wanted_.named && format.kind != TableFormat::Kind::csv &&
        is_plainly_space_separated(spaces))
      return spaces;
    return wanted_.shape == Shape::adjacency ? for_rows_of_any_length(std::move(spaces))
                                             : by_fit(std::move(spaces));
  }

 private:
  TableHead read(Dialect dialect) const {
    // A header that was kept above, as the last comment, must not be dropped here.
    const bool starts_with_hash = shard_.head().substr(preface_.end).starts_with('#');
    return {shard_, dialect, preface_.end,
            wanted_.named && starts_with_hash ? Comments::none : preface_.comments};
  }
  bool has(std::string_view text) const { return shard_.head().find(text, preface_.end) != npos; }

  // RFC 4180's quoting comes before backslashes.
  TableHead read_quoted(char separator) const {
    TableHead doubled = read({separator, true});
    const std::size_t faults = doubled.misfits + doubled.stray_quotes;
    if (faults == 0 || !has("\\\"")) return doubled;
    TableHead escaped = read({separator, true, true});
    return escaped.misfits + escaped.stray_quotes < faults ? escaped : doubled;
  }

  TableHead split_at(char separator) const {
    using Quoting = TableFormat::Quoting;
    const Quoting given = wanted_.format.quoting;
    if (given != Quoting::recognized)
      return read({separator, given != Quoting::none, given == Quoting::backslash});
    const bool is_csv = wanted_.format.kind == TableFormat::Kind::csv;
    if (separator != Dialect::spaces && (separator != '\t' || is_csv))
      return read_quoted(separator);
    TableHead plain = read({separator, false});
    if (!has("\"") || plain.rows.empty() || wanted_.format.kind == TableFormat::Kind::tsv)
      return plain;
    TableHead quoted = read_quoted(separator);
    return (separator == '\t' ? quotes_tabbed_cells(plain, quoted)
                              : quotes_spaced_cells(plain, quoted))
               ? quoted
               : plain;
  }

  // Hadoop's output has bare quotes, so it takes evidence.
  bool quotes_tabbed_cells(const TableHead& plain, const TableHead& quoted) const {
    if (plain.width == 1 || quoted.rows.empty() || quoted.stray_quotes > 0) return false;
    if (!plain.fits()) return quoted.fits() && wanted_.shape != Shape::adjacency;
    if (quoted.misfits > 0) return false;
    if (quoted.usual_rows == quoted.rows.size() && plain.usual_rows < plain.rows.size())
      return true;
    const std::vector<std::string>& top = plain.rows[0].cells;
    if (std::ranges::all_of(top, is_in_quotes)) return true;
    // Below a header, doubled quotes or a whole column in quotes show that the writer used quoting.
    if (std::ranges::any_of(top, is_number_or_time) || quoted.rows.size() != plain.rows.size())
      return false;
    return (plain.rows.size() > 1 && has_column_in_quotes(plain.below(0), plain.width)) ||
           any_cell(plain, [](std::string_view cell) {
             return is_in_quotes(cell) && cell.substr(1, cell.size() - 2).find("\"\"") != npos;
           });
  }

  static bool quotes_spaced_cells(const TableHead& plain, const TableHead& quoted) {
    if (!plain.fits() || (quoted.misfits == 0 && quoted.width != plain.width)) return true;
    return has_column_in_quotes(plain.rows, plain.width);
  }

  static bool has_column_in_quotes(std::span<const HeadRow> rows, std::size_t width) {
    for (std::size_t column = 0; column < width; ++column) {
      const auto is_quoted = [&](const HeadRow& row) {
        return column < row.cells.size() && is_in_quotes(row.cells[column]);
      };
      if (std::ranges::all_of(rows, is_quoted)) return true;
    }
    return false;
  }

  // Rows whose commas, if any, must be something else: numbers with spaces between them, NetworkX's
  // attributes, or a log with milliseconds.
  bool is_plainly_space_separated(TableHead& spaces) const {
    const auto all = [&](auto test) {
      return !spaces.rows.empty() && std::ranges::all_of(spaces.rows, test);
    };
    if (wanted_.shape == Shape::edges && all([](const HeadRow& row) {
          return row.cells.size() > 2 && row.cells[2].starts_with('{') &&
                 row.cells.back().ends_with('}') && row.raw.find('\t') == npos;
        })) {
      spaces.has_open_end = true;
      return true;
    }
    if (all([](const HeadRow& row) {
          return row.cells.size() > 2 && has_clock(row.cells[1]) && row.cells[1].size() == 12 &&
                 row.cells[1][8] == ',' && all_digits(row.cells[1].substr(9)) &&
                 row.raw.find_first_of("\t;|") > 24;
        }))
      return true;
    const auto has_space = [](const HeadRow& row) {
      return row.cells.size() > 1 && trim(row.raw)[row.cells[0].size()] == ' ';
    };
    const bool is_list = wanted_.shape == Shape::adjacency;
    return (wanted_.widest > 1 || wanted_.shape != Shape::table) && all([&](const HeadRow& row) {
             if (is_list) return std::ranges::all_of(row.cells, all_digits);
             return all_digits(row.cells[0]) &&
                    (row.cells.size() == 1 || all_digits(row.cells[1])) &&
                    row.raw.find_first_of(";\"") == npos;
           }) &&
           (is_list ? has(" ") : std::ranges::any_of(spaces.rows, has_space));
  }

  TableHead for_rows_of_any_length(TableHead spaces) const {
    if (has("\t")) {
      if (TableHead tabs = split_at('\t'); tabs.split_rows > 0) return tabs;
    }
    for (const char separator : {';', '|', ','}) {
      if (!has({&separator, 1})) continue;
      if (TableHead head = split_at(separator);
          head.split_rows > 0 && head.split_rows >= spaces.split_rows)
        return head;
    }
    return spaces;
  }

  // In the order of preference.
  std::vector<TableHead> candidates() const {
    std::vector<TableHead> all;
    for (const char separator : {'\t', ';', ',', '|'}) {
      if (!has({&separator, 1})) continue;
      TableHead head = split_at(separator);
      // Titles may outnumber the rows of a small table.
      bool splits = 2 * head.split_rows > head.rows.size() ||
                    (head.split_rows > 0 && head.rows.back().cells.size() > 1 &&
                     (wanted_.widest > 1 || head.split_rows > 1));
      if (wanted_.named) {
        const auto header = head.row_naming(wanted_.fields);
        splits = header && (head.rows[*header].cells.size() > 1 ||
                            (separator != '|' && has_row_names(head, *header)));
      } else if (wanted_.widest == 1 && !head.fits() &&
                 separator != '\t') {  // perhaps a list of names
        splits &= wanted_.shape == Shape::table &&
                  !(separator == ',' && std::ranges::all_of(head.rows, has_commas_of_prose));
      }
      if (splits) all.push_back(std::move(head));
    }
    return all;
  }

  static bool has_commas_of_prose(const HeadRow& row) {
    const std::size_t comma = row.raw.find(',');
    return comma == npos || (row.raw.substr(comma + 1).starts_with(' ') &&
                             std::ranges::none_of(row.cells, is_number_or_time));
  }

  // As R writes one column: its name, and below it rows numbered from 1.
  static bool has_row_names(const TableHead& head, std::size_t header) {
    const auto rows = head.below(header);
    if (head.dialect.separator == '\t')
      return head.fits() && head.width == 2 && rows.size() == head.usual_rows;
    return head.fits() && head.width == 2 && rows.size() == head.usual_rows &&
           rows[0].cells[0] == "1" && rows.back().cells[0] == std::to_string(rows.size()) &&
           (head.dialect.separator != ',' || rows[0].raw.starts_with('"'));
  }

  [[noreturn]] void refuse_between(std::string_view a, std::string_view b) const {
    throw Error(fmt::format("{}: both {} and {} could separate its fields; choose with --separator",
                            shard_.name(), a, b));
  }

  TableHead by_fit(TableHead spaces) const {
    std::vector<TableHead> all = candidates();
    if (all.empty()) return without_separator(std::move(spaces));
    const auto is_common = [](const TableHead& head) {
      return 2 * head.split_rows > head.rows.size();
    };
    if (all[0].dialect.separator == '\t' && is_common(all[0])) return all[0];
    std::ranges::stable_sort(all, std::greater{}, &TableHead::usual_rows);
    const TableHead& best = all[0];
    if (wanted_.named) return best;
    if (best.usual_rows < spaces.usual_rows && spaces.usual_rows == spaces.rows.size() &&
        wanted_.widest > 1 && spaces.width >= wanted_.widest) {
      if (!is_common(best)) return spaces;
      if (!best.fits()) refuse_between({&best.dialect.separator, 1}, "space");
    }
    // A comma in every message leaves a first cell that is more than a time.
    const std::string& first = best.rows.back().cells[0];
    if ((!best.fits() ||
         (has_clock(first) && !is_number_or_time(first) && best.dialect.separator == ',')) &&
        is_log(spaces))
      return spaces;
    if (all.size() > 1 && all[1].usual_rows == best.usual_rows) {
      const char second = all[1].dialect.separator;
      if (second == ',' && !commas_are_text(best))
        refuse_between({&best.dialect.separator, 1}, ",");
      if (best.dialect.separator == ',' && commas_are_text(all[1])) return all[1];
      if (best.dialect.separator == ',' && second == '|' && first.find('|') != npos)
        refuse_between(",", "|");
    }
    return best.dialect.separator == ',' && wanted_.widest == 1 ? unless_one_column(best) : best;
  }

  // With a clock that stands alone, so not one in the first cell of a CSV row.
  bool is_log(const TableHead& spaces) const {
    const auto column = spaces.clock_column();
    return wanted_.shape == Shape::table && column && spaces.width > *column + 2 &&
           std::ranges::none_of(spaces.rows, [&](const HeadRow& row) {
             return *column < row.cells.size() && has_clock(row.cells[*column]) &&
                    row.cells[*column].find_first_of(",;|") != npos;
           });
  }

  TableHead read_as_one_column() const { return split_at(Dialect::none); }

  TableHead without_separator(TableHead spaces) const {
    TableHead single = read_as_one_column();
    if (wanted_.named) {
      const auto header = spaces.row_naming(wanted_.fields);
      const bool has_numbered_rows =
          header && spaces.rows[*header].raw.starts_with('"') && has_row_names(spaces, *header);
      if (single.row_naming(wanted_.fields) && !has_numbered_rows) return single;
      if (header) return spaces;
    } else if (wanted_.widest == 1) {
      return one_column_or_first(std::move(single), std::move(spaces));
    } else if (wanted_.shape == Shape::edges || is_log(spaces) ||
               (spaces.fits() && 2 * spaces.usual_rows >= spaces.rows.size())) {
      return spaces;
    }
    for (const char separator : {'\t', ';', '|', ','}) {  // for the list of fields in the error
      TableHead head = split_at(separator);
      if (head.usual_rows > single.usual_rows) single = std::move(head);
    }
    return wanted_.named && single.width == 1 && spaces.fits() &&
                   spaces.usual_rows == spaces.rows.size()
               ? spaces
               : single;
  }

  // The first field of lines with spaces in them: the line, or its first word?
  TableHead one_column_or_first(TableHead single, TableHead spaces) const {
    if (single.rows.empty() || wanted_.format.kind == TableFormat::Kind::csv ||
        spaces.split_rows < spaces.rows.size())
      return single;
    const auto data = spaces.rows.size() > 1 ? spaces.below(0) : spaces.rows;
    const auto all = [&](auto test) { return std::ranges::all_of(data, test); };
    const auto is_one_value = [](const HeadRow& row) {
      return is_number_or_time(trim(row.raw)) && !std::ranges::all_of(row.cells, all_digits);
    };
    if (wanted_.fields[0].use == Field::Use::time && !wanted_.format.time_format.empty())
      return single;
    if (all(is_one_value)) return single;
    if (wanted_.shape == Shape::vertices) {
      const bool has_header = spaces.fits() && has_usual_names(spaces.rows[0], wanted_);
      return has_header || all([](const HeadRow& row) { return all_digits(row.cells[0]); })
                 ? spaces
                 : single;
    }
    const bool has_values =
        all([](const HeadRow& row) { return std::ranges::any_of(row.cells, is_number_or_time); });
    if (is_log(spaces) || (spaces.fits() && has_values)) return spaces;
    if (!spaces.fits() || spaces.usual_rows < spaces.rows.size()) return single;
    throw Error(fmt::format(
        "{}: {} may be one field or {}; choose with --separator none or --separator space",
        shard_.name(), excerpt(data[0].raw), spaces.width));
  }

  // A column of numbers with commas in them looks like two.
  TableHead unless_one_column(const TableHead& split) const {
    TableHead single = read_as_one_column();
    const bool headed = split.rows[0].cells.size() == 1 && !is_number(split.rows[0].cells[0]);
    if (single.rows.empty()) return split;
    const std::span data(single.rows.begin() + (headed ? 1 : 0), single.rows.end());
    const auto reads_with = [&](bool comma) {
      return std::ranges::all_of(
          data, [&](const HeadRow& row) { return parse_number(row.cells[0], comma).has_value(); });
    };
    if (wanted_.format.decimal != DecimalMark::any)
      return reads_with(wanted_.format.decimal == DecimalMark::comma) ? single : split;
    if (wanted_.fields[0].use != Field::Use::number || !(reads_with(true) || reads_with(false)))
      return split;
    if (headed || data.empty() || split.usual_rows < data.size()) return single;
    throw Error(
        fmt::format("{}: {} may be one number or two fields; choose with --decimal comma, "
                    "--decimal point or --separator ,",
                    shard_.name(), excerpt(data[0].raw)));
  }

  const ShardReader& shard_;
  const Wanted& wanted_;
  const Preface& preface_;
};

}  // namespace

TableHead choose_dialect(const ShardReader& shard, const Wanted& wanted, const Preface& preface) {
  return DialectChooser(shard, wanted, preface).choose();
}

}  // namespace rankfold::detail

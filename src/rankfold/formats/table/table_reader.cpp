#include "rankfold/formats/table/table_reader.h"

#include <bit>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/memory_piece.h"
#include "rankfold/formats/parquet/parquet.h"

namespace rankfold::detail {
namespace {

// Collects what a table's cells say about its numbers and times.
class Scales {
 public:
  explicit Scales(const TableRequest& request) : request_(request) {}

  // Until `is_enough` says so after a row.
  void weigh(Piece& piece, const Layout& layout, RowState state,
             FunctionRef<bool(const Row&)> is_enough) {
    struct Enough {};
    try {
      TableReader({request_.format, request_.fields, Shape::table, true})
          .read(piece, layout, state, [&](const Row& row) {
            add(row);
            if (is_enough(row)) throw Enough{};
          });
    } catch (const Enough&) {
      return;
    }
  }

  Evidence evidence;
  bool has_doubtful_point = false;
  bool has_doubtful_comma = false;
  bool has_doubtful_order = false;

 private:
  static void note(std::vector<Readings>& sets, Readings set) {
    if (set != 0 && std::ranges::count(sets, set) == 0) sets.push_back(set);
  }

  void add(const Row& row) {
    for (std::size_t field = 0; field < request_.fields.size(); ++field) {
      const std::string_view cell = row.text(field);
      const Field::Use use = request_.fields[field].use;
      if (use == Field::Use::number && request_.format.decimal == DecimalMark::any) {
        const DecimalMark mark = decimal_mark_in(cell);
        note(evidence.marks, readings_of(mark));
        if (mark == DecimalMark::either)
          (cell.find(',') == npos ? has_doubtful_point : has_doubtful_comma) = true;
      } else if (use == Field::Use::time && request_.format.time_format.empty() &&
                 !needs_no_order(cell)) {
        const Times times = times_in(cell);
        note(evidence.orders, times.readings);
        has_doubtful_order |= times.differ || std::popcount(times.readings) == 2;  // 01/01/2024 too
      }
    }
  }

  const TableRequest& request_;
};

std::string_view whole_lines_of_head(const Piece& piece) {
  const std::size_t last = piece.head().find_last_of("\r\n");
  return piece.head_is_all() || last == npos ? piece.head() : piece.head().substr(0, last + 1);
}

}  // namespace

TableReader::TableReader(TableRequest given)
    : FormatList(&Layout::table_format), request(std::move(given)) {
  using Kind = TableFormat::Kind;
  request.found.records_with.resize(request.fields.size());
  if (!request.format.time_format.empty()) TimePattern{request.format.time_format};
  const Kind kind = request.format.kind;
  const bool is_open = kind == Kind::recognized && request.format.separator == 0 &&
                       request.shape != Shape::adjacency;
  add(parquet_format(request));
  if (kind == Kind::parquet) return;
  if (is_open || kind == Kind::jsonl) add(json_format(request));
  if (is_open || kind == Kind::access) add(access_log_format(request));
  if (kind == Kind::jsonl || kind == Kind::access) return;
  add(delimited_format(request));
  delimited_ = is_open ? 3 : 1;
}

void TableReader::settle(Piece& piece, Layout& layout) const {
  constexpr std::size_t usual_rows = 1000;
  FormatList::settle(piece, layout);
  if (is_parquet(layout)) return;
  if (std::ranges::count(request.fields, Field::Use::text, &Field::use) ==
      std::ssize(request.fields))
    return;
  Spelling& spelling = layout.spelling;
  Scales scales(request);
  const auto judge = [&] {
    spelling.narrow(scales.evidence);
    spelling.doubts_marks =
        spelling.marks == any_mark && (scales.has_doubtful_point || scales.has_doubtful_comma);
    spelling.doubts_orders = scales.has_doubtful_order && !std::has_single_bit(spelling.orders);
  };
  std::size_t rows = 0;
  try {
    scales.weigh(
        MemoryPiece(piece.name(), whole_lines_of_head(piece), piece.record_limit()).piece(), layout,
        {}, [&](const Row& row) {
          for (const std::string_view cell : row.all())
            spelling.marks_of_other_columns &= readings_of(decimal_mark_in(cell.substr(0, 100)));
          judge();
          return ++rows >= usual_rows && !spelling.in_doubt();
        });
  } catch (const Error&) {  // the head may end within a record; a true fault is met again when it
                            // is read
    judge();
  }
  // Three decimals are so common that they must not cost a pass of their own.
  if (spelling.doubts_marks && !scales.has_doubtful_comma && spelling.point_is_usual &&
      spelling.marks_of_other_columns != readings_of(DecimalMark::comma)) {
    spelling.marks = readings_of(DecimalMark::point);
    spelling.doubts_marks = false;
  }
}

Evidence TableReader::weigh(Piece& piece, const Layout& layout, RowState state) const {
  const Spelling& before = layout.spelling;
  // Between two readings, the first cell that allows only one decides, whatever lies before the
  // piece.
  const auto is_decided = [](Readings open, const std::vector<Readings>& sets) {
    return std::popcount(open) == 2 && std::ranges::any_of(sets, [&](Readings set) {
             return std::popcount<Readings>(set & open) == 1;
           });
  };
  Scales scales(request);
  scales.weigh(piece, layout, state, [&](const Row&) {
    return (!before.doubts_marks || is_decided(before.marks, scales.evidence.marks)) &&
           (!before.doubts_orders || is_decided(before.orders, scales.evidence.orders));
  });
  // The search stops early, so what it saw of a matter that was not in doubt depends on the shards.
  if (!before.doubts_marks) scales.evidence.marks.clear();
  if (!before.doubts_orders) scales.evidence.orders.clear();
  return scales.evidence;
}

TableFindings operator+(TableFindings a, const TableFindings& b) {
  a.empty_rows += b.empty_rows;
  a.empty_cells += b.empty_cells;
  a.comments += b.comments;
  a.repeated_headers += b.repeated_headers;
  a.json_records += b.json_records;
  a.records_with.resize(std::max(a.records_with.size(), b.records_with.size()));
  for (std::size_t i = 0; i < b.records_with.size(); ++i) a.records_with[i] += b.records_with[i];
  if (a.json_names.empty()) a.json_names = b.json_names;
  a.notes.insert(b.notes.begin(), b.notes.end());
  for (const auto& [table, seen] : b.spellings) a.spellings[table].add(seen);
  return a;
}

}  // namespace rankfold::detail

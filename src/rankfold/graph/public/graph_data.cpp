// Reads a list of vertices, with or without weights.

#include "rankfold/graph/public/graph_data.h"

#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/columns/text/json_text.h"
#include "rankfold/formats/csv/delimited.h"
#include "rankfold/formats/graph/edge_columns.h"
#include "rankfold/formats/json/json_scanner.h"
#include "rankfold/formats/sniff/cell_kinds.h"
#include "rankfold/input/conclude.h"
#include "rankfold/input/read_format.h"

namespace rankfold {

using namespace detail;

namespace {

// Finds the weight in a row of a list of vertices: under a usual name, or else in a column of
// numbers after the vertex's.
class WeightBesideName {
 public:
  void start(const SourceBatch& table) {
    const Layout& layout = table.layout;
    is_json_ = table.kind == TableKind::json;
    parser_.emplace(layout.locale);
    column_.reset();
    is_detected_ = table.kind == TableKind::delimited;
    if (!is_detected_) return;
    const std::size_t next = layout.columns[0] + 1;
    const auto has_number = [next](const HeadRow& row) {
      return next < row.cells.size() && is_number(row.cells[next]);
    };
    const auto& delimited = layout.of<DelimitedLayout>();
    const std::size_t start = std::min(delimited.preamble.size(), table.shard.head().size());
    detect(layout.names, next,
           std::ranges::any_of(head_rows(table.shard, delimited.dialect, start, 200), has_number));
  }

  double of(const Row& row) {
    const std::optional<std::string_view> cell =
        is_json_ ? in_record(trim(row.raw())) : in_cells(row);
    if (!cell) return 1;
    if (cell->empty() || marks_missing(*cell))
      throw BadRecord(excerpt(row.text(0)) + " has no weight");
    return checked_weight(parser_->number(*cell).real, *cell);
  }

 private:
  void detect(std::span<const std::string> names, std::size_t next, bool next_has_numbers) {
    is_detected_ = true;
    if (next_has_numbers) column_ = next;
    for (std::size_t column = names.size(); column-- > 0;) {
      if (is_usual_name_of_weight(names[column])) column_ = column;
    }
  }

  std::optional<std::string_view> in_record(std::string_view record) {
    auto value = record[0] == '[' ? find_member(record, "1", NameMatch::exact) : std::nullopt;
    for (const char* name : usual_names_of_weights) {
      if (!value) value = find_member(record, name, NameMatch::any_case);
    }
    if (!value) return std::nullopt;
    text_.clear();
    if (!is_json_null(*value)) append_json_cell(text_, *value);
    return text_.view();
  }

  std::optional<std::string_view> in_cells(const Row& row) {
    const Row::Cells cells = row.all();
    if (!is_detected_) {  // Parquet, whose columns have types
      const CellType type = cells.size() > 1 ? row.all_cells()[1].first : CellType::text;
      detect(row.names(), 1,
             cells[0] == row.text(0) && type >= CellType::integer && type <= CellType::single);
    }
    if (!column_) return std::nullopt;
    return *column_ < cells.size() ? cells[*column_] : "";
  }

  bool is_json_ = false;
  bool is_detected_ = false;
  std::optional<std::size_t> column_;
  std::optional<CellParser> parser_;
  Bytes text_;
};

}  // namespace

Dataset<std::string, double> read_vertices(Job& job, const std::string& path,
                                           const std::string& option) {
  using Listed = std::pair<std::string_view, double>;
  Input& input = job.input({path});
  WeightBesideName weight;
  TableRequest request = graph_request(Shape::vertices, {}, "", "", "");
  request.fields[0].option = option;
  request.wants_shard = [&](const SourceBatch& table) {
    weight.start(table);
    return true;
  };
  TableReader table(std::move(request));
  const auto read = [&](Observer& observer, Source<Listed>::Visit visit) {
    const CheckpointedVariable findings(job.engine(), table.request.found, std::plus{});
    read_rows(input, table, observer, [&](const Row& row) {
      if (row.text(0).empty()) throw BadRecord("the row has no vertex: " + excerpt(row.raw()));
      visit({row.text(0), weight.of(row)});
    });
  };
  return Source<Listed>(job.engine(), read, [&] { conclude(input, table); })
      .map<std::string, double>([](const Listed& one, auto& emit) { emit(one.first, one.second); });
}

}  // namespace rankfold

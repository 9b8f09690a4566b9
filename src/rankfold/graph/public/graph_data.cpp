#include "rankfold/graph/public/graph_data.h"

#include <cmath>

#include "rankfold/checkpoint/kept.h"
#include "rankfold/formats/table/cell_kinds.h"
#include "rankfold/formats/table/json.h"
#include "rankfold/input/conclude.h"
#include "rankfold/input/read_format.h"

namespace rankfold {

using namespace detail;

namespace {

// Finds the weight in a row of a list of vertices: under a usual name, or else after the vertex's.
class WeightBesideName {
 public:
  void start(const PieceOfTable& table) {
    record_ = table.record;
    name_column_ = table.kind == PieceOfTable::Kind::delimited ? table.layout.columns[0] : 0;
    reader_.emplace(format_, table.layout.spelling);
  }

  double of(const Row& row) {
    const std::optional<std::string_view> cell = record_ != nullptr ? in_record() : in_cells(row);
    if (!cell) return 1;
    if (cell->empty() || marks_missing(*cell))
      throw BadRecord(excerpt(row.text(0)) + " has no weight");
    return checked_weight(reader_->number(*cell).real, *cell);
  }

 private:
  static constexpr std::array usual_names{"weight", "score", "value"};

  std::optional<std::string_view> in_record() {
    if (record_->is_array())
      return record_->field("2", text_) ? std::optional<std::string_view>(text_) : std::nullopt;
    for (const char* name : usual_names) {
      if (record_->field(name, text_)) return text_;
    }
    return std::nullopt;
  }

  std::optional<std::string_view> in_cells(const Row& row) const {
    const Row::Cells cells = row.all();
    for (const char* name : usual_names) {
      const auto named = std::ranges::find_if(
          row.names(), [name](const std::string& given) { return ascii_lower(given) == name; });
      const auto column = static_cast<std::size_t>(named - row.names().begin());
      if (named != row.names().end()) return column < cells.size() ? cells[column] : "";
    }
    const std::size_t next = name_column_ + 1;
    const bool is_there = next < cells.size() && !cells[next].empty();
    return is_there ? std::optional(cells[next]) : std::nullopt;
  }

  TableFormat format_;
  const JsonRecord* record_ = nullptr;
  std::size_t name_column_ = 0;
  std::optional<CellReader> reader_;
  std::string text_;
};

}  // namespace

double detail::weight_from_dataset(double weight, std::string_view from, std::string_view to) {
  if (weight >= 0 && std::isfinite(weight)) return std::abs(weight);
  throw Error(fmt::format(
      "the dataset's edge from {} to {} has the weight {}, which is negative or not finite",
      excerpt(from), excerpt(to), weight));
}

Dataset<std::string, double> read_vertices(Job& job, const std::string& path,
                                           const std::string& option) {
  using Listed = std::pair<std::string_view, double>;
  Input& input = job.input({path});
  WeightBesideName weight;
  TableRequest request = graph_request(Shape::vertices, {}, "", "", "");
  request.fields[0].option = option;
  request.on_piece = [&](const PieceOfTable& table) { weight.start(table); };
  TableReader table(std::move(request));
  const auto read = [&](Listener& listener, Source<Listed>::Visit visit) {
    const Kept findings(job.engine(), table.request.found, std::plus{});
    read_format<VisitFields>(input, table, listener, [&](const Row& row) {
      if (row.text(0).empty()) throw BadRecord("the row has no vertex: " + excerpt(row.raw()));
      visit({row.text(0), weight.of(row)});
    });
  };
  return Source<Listed>(job.engine(), read, [&] { conclude(input, table); })
      .map<std::string, double>([](const Listed& one, auto& emit) { emit(one.first, one.second); });
}

}  // namespace rankfold

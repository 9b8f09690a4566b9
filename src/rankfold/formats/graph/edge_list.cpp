// Turns a table's rows into edges and vertices.

#include "rankfold/formats/graph/edge_list.h"

#include <cmath>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/csv/table_rows.h"
#include "rankfold/formats/graph/attributes.h"
#include "rankfold/formats/graph/edge_columns.h"
#include "rankfold/formats/graph/graph_layout.h"
#include "rankfold/formats/graph/numbered_edges.h"
#include "rankfold/formats/graph/other_formats.h"
#include "rankfold/formats/parquet/parquet.h"
#include "rankfold/formats/sniff/cell_kinds.h"
#include "rankfold/formats/table/row_view.h"
#include "rankfold/text/public/words.h"

namespace rankfold::detail {
namespace {

constexpr std::size_t weight_field = 2;

void check_has_weight(std::string_view cell, std::string_view raw) {
  if (cell.empty() || marks_missing(cell))
    throw BadRecord("the edge has no weight" + (raw.empty() ? "" : ": " + excerpt(raw)));
}

double weight_in(const Row& row) {
  check_has_weight(row.text(weight_field), row.raw());
  return checked_weight(row.number(weight_field).real, row.text(weight_field));
}

// As `graph` writes a vertex without edges, in JSON or in Parquet.
bool is_null_target(const Row& row) {
  if (!row.raw().empty()) return row.raw().find("\"target\":null") != npos;
  return row.names().size() > 1 && row.names()[0] == "source" && row.names()[1] == "target";
}

// Turns one shard's delimited rows into edges and vertices.
class RowsToGraph {
 public:
  RowsToGraph(ShardReader& shard, const Layout& layout, EdgeSink& sink, std::uint64_t& records)
      : shard_(shard), layout_(layout), sink_(sink), records_(records) {}

  [[gnu::always_inline]] void add_edge(Cells cells, std::string_view raw) {
    if (is_lone_vertex(cells)) [[unlikely]]
      return add_vertex(cells[0], raw);
    const auto [from, to] = names_in(cells, raw);
    sink_.add_edge(from, to);
    if (goes_both_ways(cells)) sink_.add_edge(to, from);
    ++records_;
  }

  template <class ReadWeight>
  void add_weighted_edge(Cells cells, std::string_view raw, ReadWeight read_weight) {
    if (is_lone_vertex(cells)) return add_vertex(cells[0], raw);
    const double weight = read_weight();
    const auto [from, to] = names_in(cells, raw);
    detail::add_weighted_edge(sink_, from, to, weight, goes_both_ways(cells));
    ++records_;
  }

  void add_vertex(std::string_view name, std::string_view raw) {
    check_printable(raw);
    if (name.empty()) throw BadRecord("the row does not start with a name: " + excerpt(raw));
    sink_.add_vertex(as_name(name));
    ++records_;
  }

  void add_list(Cells cells, std::string_view raw) {
    std::array<std::string_view, 2> parts;
    if (graph_.name_ends_in_colon) {
      const std::string_view line = cells[0];
      const std::size_t colon = line.substr(0, line.find_first_of(" \t")).rfind(':');
      if (colon == npos) throw BadRecord("no colon follows the name: " + excerpt(raw));
      parts = {line.substr(0, colon), line.substr(colon + 1)};
      cells = parts;
    }
    add_vertex(cells[0], raw);
    const auto add_target = [&](std::string_view name) {
      if (!name.empty()) sink_.add_edge(cells[0], name);
    };
    for (std::string_view cell : cells.subspan(1)) {
      if (graph_.between_targets == 0) {
        add_target(cell);
      } else if (graph_.between_targets == ' ') {
        for_each_word(cell, [&](std::string_view word) { add_target(bare_target(word)); });
      } else {
        while (!cell.empty())
          add_target(bare_target(take_until(cell, {&graph_.between_targets, 1})));
      }
    }
  }

 private:
  [[gnu::always_inline]] bool is_lone_vertex(Cells cells) const {
    return cells[to_].empty() && is_as_graph_writes_a_vertex(cells);
  }

  // In other tables, such a row may be a note below the edges.
  [[gnu::noinline]] bool is_as_graph_writes_a_vertex(Cells cells) const {
    const std::vector<std::string> header{"source", "target", "weight"};
    const bool has_its_columns =
        layout_.names.empty()
            ? layout_.of<DelimitedLayout>().dialect.separator == '\t' &&
                  cells.size() == header.size()
            : std::ranges::equal(layout_.names, std::span(header).first(cells.size() > 2 ? 3 : 2));
    return has_its_columns && from_ == 0 && to_ == 1 && without_empty_tail(cells) == 1;
  }

  [[gnu::always_inline]] bool goes_both_ways(Cells cells) const {
    const std::size_t column = graph_.direction_column;
    return graph_.is_symmetric || (column < cells.size() && says_undirected(cells[column]));
  }

  // pandas writes 2.0 for 2 in a column that has had a missing value.
  [[gnu::always_inline]] std::string_view as_name(std::string_view cell) const {
    const bool may_have_zeros = graph_.has_numeric_names && cell.size() > 2 &&
                                (cell.ends_with(".0") || cell.ends_with("00"));
    return may_have_zeros ? without_zero_fraction(cell) : cell;
  }

  [[gnu::always_inline]] std::pair<std::string_view, std::string_view> names_in(
      Cells cells, std::string_view raw) {
    check_edge(cells[from_], cells[to_], raw);
    return {as_name(cells[from_]), as_name(cells[to_])};
  }

  [[gnu::always_inline]] void check_edge(std::string_view from, std::string_view to,
                                         std::string_view raw) {
    if (from.empty() || to.empty() ||
        (graph_.has_numeric_names && !(is_digit(from[0]) && is_digit(to[0]))) ||
        shard_.offset_of(raw.data()) + raw.size() > printable_to_) [[unlikely]]
      check_names(from, to, raw);
  }

  [[gnu::noinline]] void check_names(std::string_view from, std::string_view to,
                                     std::string_view raw) {
    check_printable(raw);
    for (const std::string_view name : {from, to}) {
      if (name.empty() || (graph_.has_numeric_names && marks_missing(name)))
        throw BadRecord("an edge needs two names: " + excerpt(raw));
    }
  }

  void check_printable(std::string_view raw) {
    const std::uint64_t start = shard_.offset_of(raw.data());
    if (start + raw.size() <= printable_to_) return;
    printable_to_ = start + printable_prefix(shard_.view().substr(start - shard_.offset()));
    if (start + raw.size() > printable_to_)
      throw BadRecord("binary data, not names: " + excerpt(raw));
  }

  ShardReader& shard_;
  const Layout& layout_;
  const GraphLayout graph_ = layout_.of<GraphLayout>();
  EdgeSink& sink_;
  std::uint64_t& records_;
  std::size_t from_ = layout_.columns.front();
  std::size_t to_ = layout_.columns[std::min<std::size_t>(1, layout_.columns.size() - 1)];
  std::uint64_t printable_to_ = 0;
};

// Of JSON or Parquet.
void add_record(const TableRequest& request, const Row& row, EdgeSink& sink) {
  const auto name = [&](std::size_t field) {
    const auto [type, text] = row.cell(field);
    return type == CellType::text ? text : without_zero_fraction(text);
  };
  if (request.shape == Shape::edges && row.text(1).empty() && !row.text(0).empty() &&
      !request.fields[0].usual_name.empty() && is_null_target(row))
    return sink.add_vertex(name(0));
  if (row.text(0).empty() || (request.shape == Shape::edges && row.text(1).empty())) {
    throw BadRecord((request.shape == Shape::edges
                         ? "an edge needs two names, from the fields of --source and --target"
                         : "a vertex needs an id") +
                    (row.raw().empty() ? "" : ": " + excerpt(row.raw())));
  }
  if (request.fields.size() > weight_field)
    return add_weighted_edge(sink, name(0), name(1), weight_in(row), false);
  request.shape == Shape::edges ? sink.add_edge(name(0), name(1)) : sink.add_vertex(name(0));
}

class GraphTable final : public Format<EdgeSink&> {
 public:
  explicit GraphTable(TableReader& table) : table_(table), shape_(table.request.shape) {}

  void detect(ShardReader& shard, Layout& layout) const override {
    if (!looks_like_parquet(shard)) refuse_other_graph_formats(shard);
    if (has_weights_ && !looks_like_parquet(shard) && has_edge_attributes(shard)) {
      TableRequest names_alone = table_.request;
      names_alone.fields.pop_back();
      names_alone.uses.pop_back();
      TableReader(std::move(names_alone)).detect(shard, layout);
      layout.notes.clear();  // they would call the attributes ignored
    } else {
      table_.detect(shard, layout);
    }
    layout.of<GraphLayout>().is_symmetric = is_declared_symmetric(shard);
  }

  RowSummary summarize(ShardReader& shard, const Layout& layout) const override {
    return table_.summarize(shard, layout);
  }
  std::size_t whole_records(ShardReader& shard, const Layout& layout, std::string_view text,
                            RowState& state) const override {
    return table_.whole_records(shard, layout, text, state);
  }

  bool can_be_cut(const Layout& layout) const override { return table_.can_be_cut(layout); }
  std::vector<Evidence> sample_evidence(ShardReader& shard, const Layout& layout,
                                        RowState state) const override {
    return table_.sample_evidence(shard, layout, state);
  }

  void read(ShardReader& shard, const Layout& layout, RowState state, EdgeSink& sink) override {
    if (!table_.is_delimited(layout))
      return table_.read_rows(shard, layout, state,
                              [&](const Row& row) { add_record(table_.request, row, sink); });
    if (shape_ != Shape::vertices) shard.format = shape_ == Shape::edges ? "edges" : "adjacency";
    TableRows rows(table_.request, layout, shard);
    RowsToGraph graph(shard, rows.layout(), sink, shard.records);
    if (has_weights_ && layout.columns.size() == weight_field) {
      rows.read(state, [&, &name = table_.request.fields[weight_field].name](Cells cells,
                                                                             std::string_view raw) {
        graph.add_weighted_edge(cells, raw, [&] { return weight_among_attributes(raw, name); });
      });
    } else if (has_weights_) {
      CellParser parser(layout.locale_of(weight_field));
      const std::size_t column = rows.layout().columns[weight_field];
      rows.read(state, [&](Cells cells, std::string_view raw) {
        graph.add_weighted_edge(cells, raw, [&] {
          check_has_weight(cells[column], raw);
          return checked_weight(parser.number(cells[column]).real, cells[column]);
        });
      });
      table_.request.note_candidates(layout, weight_field, parser);
    } else if (shape_ == Shape::edges) {
      const auto by_numbers = [&](std::string_view text) {
        return give_numbered_edges(text, rows.dialect().separator, sink, shard.records);
      };
      rows.read(
          state, [&graph](Cells cells, std::string_view raw) { graph.add_edge(cells, raw); },
          takes_plain_numbers(rows.layout()) ? std::optional<Shortcut>(by_numbers) : std::nullopt);
    } else {
      rows.read(state, [&](Cells cells, std::string_view raw) {
        shape_ == Shape::vertices ? graph.add_vertex(cells[rows.layout().columns[0]], raw)
                                  : graph.add_list(cells, raw);
      });
    }
  }

 private:
  TableReader& table_;
  Shape shape_;
  bool has_weights_ = table_.request.fields.size() > weight_field;
};

}  // namespace

TableRequest graph_request(Shape shape, const TableFormat& format, const std::string& source,
                           const std::string& target, const std::string& weight) {
  TableRequest request{format, {{"1", Field::Use::text, "--vertices"}}, shape, true};
  if (shape == Shape::vertices && source.empty())
    request.fields[0].usual_name = "id|name|vertex|node";
  if (shape == Shape::vertices && !source.empty())
    request.fields[0] = {source, Field::Use::text, "--vertex-field"};
  if (shape == Shape::adjacency && !weight.empty())
    throw UsageError("an adjacency list has no column for --weight");
  if (shape != Shape::edges) return request;
  if (source.empty() != target.empty()) throw UsageError("--source and --target need each other");
  const bool is_open = source.empty() && format.header != false;
  request.fields = {
      {source.empty() ? "1" : source, Field::Use::text, "--source",
       is_open ? "source|from|src|source_id|from_id|src_id|fromnodeid|:start_id" : ""},
      {target.empty() ? "2" : target, Field::Use::text, "--target",
       is_open ? "target|to|dst|destination|dest|target_id|to_id|dst_id|tonodeid|:end_id" : ""}};
  if (!weight.empty()) request.fields.push_back({weight, Field::Use::number, "--weight"});
  return request;
}

double checked_weight(double weight, std::string_view text) {
  if (weight < 0) throw BadRecord("the weight " + excerpt(text) + " is negative");
  if (!std::isfinite(weight)) throw BadRecord("the weight " + excerpt(text) + " is not finite");
  return std::abs(weight);  // weights are sorted by their bits, so -0 must not stay
}

void add_weighted_edge(EdgeSink& sink, std::string_view from, std::string_view to, double weight,
                       bool both_ways) {
  sink.add_edge(from, to);
  sink.add_weight(weight);
  if (both_ways && from != to && !sink.undirected())
    add_weighted_edge(sink, to, from, weight, false);
}

std::unique_ptr<Format<EdgeSink&>> graph_table_format(TableReader& table) {
  return std::make_unique<GraphTable>(table);
}

std::function<void(const Row&)> edges_of_rows(const TableRequest& request, EdgeSink& sink) {
  struct OpenShardOfEdges {
    std::pair<std::string, std::uint64_t> place;
    const ShardReader* shard = nullptr;
    Layout layout;
    std::optional<RowsToGraph> graph;
    std::uint64_t records = 0;  // which the scan has counted
  };
  return [&request, &sink, open = std::make_shared<OpenShardOfEdges>()](const Row& row) {
    SourceBatch& batch = *RowView::of(row).source();
    if (batch.kind != TableKind::delimited) return add_record(request, row, sink);
    ShardReader& shard = batch.shard;
    if (open->shard != &shard || open->place.second != shard.begin() ||
        open->place.first != shard.name()) {
      open->place = {shard.name(), shard.begin()};
      open->shard = &shard;
      open->layout = batch.layout;
      open->layout.columns = {batch.source(0).column, batch.source(1).column};
      open->layout.of<GraphLayout>().is_symmetric = is_declared_symmetric(shard);
      open->graph.emplace(shard, open->layout, sink, open->records);
    }
    request.fields.size() > weight_field
        ? open->graph->add_weighted_edge(row.all(), row.raw(), [&] { return weight_in(row); })
        : open->graph->add_edge(row.all(), row.raw());
  };
}

}  // namespace rankfold::detail

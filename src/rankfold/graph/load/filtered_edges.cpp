#include "rankfold/graph/load/filtered_edges.h"

#include "rankfold/formats/documents/mediawiki.h"
#include "rankfold/formats/documents/wex.h"
#include "rankfold/formats/graph/matrix_market.h"
#include "rankfold/formats/graph/other_formats.h"
#include "rankfold/formats/parquet/parquet.h"
#include "rankfold/table/execution.h"

namespace rankfold::detail {
namespace {

void require_table_of_edges(Input& input, const GraphFormat& format) {
  bool is_other =
      format.kind != GraphFormat::Kind::recognized && format.kind != GraphFormat::Kind::edges;
  for (const InputFile& file :
       std::span(input.files()).first(std::min<std::size_t>(input.files().size(), 1)))
    input.look(file, [&](ShardReader& shard) {
      is_other |= looks_like_matrix_market(shard) || looks_like_wex(shard) ||
                  mediawiki_pages.recognizes(shard);
      if (!is_other && !looks_like_parquet(shard)) refuse_other_graph_formats(shard);
      shard.stop();
    });
  if (input.comm().any(is_other))
    throw UsageError(
        "--where needs a table with a row for each edge; `graph -o edges.csv` makes one");
}

}  // namespace

void read_filtered_edges(Engine& engine, Input& input, const GraphFormat& format, EdgeSink& sink,
                         Observer& observer) {
  require_table_of_edges(input, format);
  TableRequest request =
      graph_request(Shape::edges, format.table, format.source, format.target, format.weight);
  request.has_chosen_shape = format.kind != GraphFormat::Kind::recognized;
  const auto table = std::make_shared<Query>(Query{ReadStep{&input, request}});
  const QueryRows rows = open_rows(
      engine, std::make_shared<Query>(Query{WhereStep{parse_condition(format.where)}, {table}}),
      request.fields, true);
  const auto edges = edges_of_rows(request, sink);
  rows.read(observer, edges);
  rows.conclude();
}

}  // namespace rankfold::detail

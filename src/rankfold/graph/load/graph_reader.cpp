// Chooses the reader for each graph input, and drives the loading from files to an Adjacency.

#include "rankfold/graph/load/graph_reader.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/checkpoint/journal.h"
#include "rankfold/comm/own_part.h"
#include "rankfold/formats/documents/mediawiki.h"
#include "rankfold/formats/documents/wex.h"
#include "rankfold/formats/graph/matrix_market.h"
#include "rankfold/graph/file/graph_file.h"
#include "rankfold/graph/load/build.h"
#include "rankfold/graph/load/filtered_edges.h"
#include "rankfold/graph/load/listed_vertices.h"
#include "rankfold/graph/load/wiki_links.h"
#include "rankfold/input/conclude.h"
#include "rankfold/input/read_format.h"

namespace rankfold::detail {
namespace {

// For a file that has one number on each edge, and no names for its columns.
bool wants_values(const std::string& weight, const std::string& file) {
  if (weight.empty() || weight == "3" || ascii_lower(weight) == "value") return !weight.empty();
  throw UsageError(file + " has no column " + excerpt(weight) +
                   "; for its weights, give --weight value");
}

struct MisplacedHdf5 final : Format<EdgeSink&> {
  bool recognizes(const ShardReader& shard) const override { return is_hdf5(shard.head()); }
  void read(ShardReader& shard, const Layout& /*layout*/, RowState /*state*/,
            EdgeSink& /*sink*/) override {
    throw Error(shard.name() +
                " is an HDF5 file, which must be the only input, and not compressed or piped");
  }
};

// WEX or MediaWiki's XML. Its links reach the sink later, once it is known which articles exist.
class WikiArticles final : public Format<EdgeSink&> {
 public:
  WikiArticles(WikiLinks& wiki, const GraphFormat& format, GraphFormat::Kind kind)
      : wiki_(wiki), format_(format), is_wex_(kind == GraphFormat::Kind::wex) {}

  bool recognizes(const ShardReader& shard) const override {
    return format_.kind != GraphFormat::Kind::recognized ||
           (is_wex_ ? looks_like_wex(shard) : mediawiki_pages.recognizes(shard));
  }
  std::size_t whole_records(ShardReader& shard, const Layout& layout, std::string_view text,
                            RowState& state) const override {
    return is_wex_ ? Format::whole_records(shard, layout, text, state)
                   : mediawiki_pages.whole_records(text);
  }
  void read(ShardReader& shard, const Layout& /*layout*/, RowState /*state*/,
            EdgeSink& /*sink*/) override {
    if (!format_.weight.empty())
      throw UsageError("the links in " + shard.name() + " have no column for --weight");
    is_wex_ ? wiki_.read_wex(shard) : wiki_.read_dump(shard);
  }

 private:
  WikiLinks& wiki_;
  const GraphFormat& format_;
  bool is_wex_;
};

class MatrixEntries final : public Format<EdgeSink&> {
 public:
  MatrixEntries(const Engine& engine, std::string weight, std::uint64_t& missing)
      : engine_(engine), weight_(std::move(weight)), missing_(missing) {}

  bool recognizes(const ShardReader& shard) const override {
    return looks_like_matrix_market(shard);
  }
  void read(ShardReader& shard, const Layout& /*layout*/, RowState /*state*/,
            EdgeSink& sink) override {
    constexpr std::size_t least_vertex_bytes = 8;
    shard.format = "matrix market";
    const MatrixHeader header = read_matrix_header(shard, wants_values(weight_, shard.name()));
    if (header.order / engine_.comm.ranks() > engine_.budget / least_vertex_bytes) {
      throw Error(fmt::format(
          "{} declares {} vertices; the graph does not fit without more ranks or a larger --memory",
          shard.name(), show_count(header.order)));
    }
    if (shard.is_first()) missing_ += header.entries;
    missing_ -= read_matrix_entries(shard, header, sink);
  }

 private:
  const Engine& engine_;
  std::string weight_;
  std::uint64_t& missing_;  // the ranks' parts cancel
};

void read_text_graph(Engine& engine, Input& input, const GraphFormat& format, Shape shape,
                     WikiLinks& wiki, EdgeSink& sink, Observer& observer) {
  using Kind = GraphFormat::Kind;
  const bool has_edges = shape != Shape::vertices;
  // The options describe the edges, and not a side file.
  TableReader table(graph_request(shape, has_edges ? format.table : TableFormat{},
                                  has_edges ? format.source : format.vertex_field, format.target,
                                  format.weight));
  table.request.has_chosen_shape = format.kind != Kind::recognized;
  table.request.roots = input.facts().roots;
  std::uint64_t own_missing = 0;
  FormatList<EdgeSink&> formats;
  formats.add(std::make_unique<MisplacedHdf5>());
  for (const Kind kind : {Kind::wex, Kind::mediawiki}) {
    if (has_edges && (format.kind == Kind::recognized || format.kind == kind))
      formats.add(std::make_unique<WikiArticles>(wiki, format, kind));
  }
  formats.add(std::make_unique<MatrixEntries>(engine, has_edges ? format.weight : "", own_missing));
  formats.add(graph_table_format(table));
  const CheckpointedVariable findings(engine, table.request.found, std::plus{});
  const CheckpointedVariable entries(engine, own_missing, std::plus{});
  read_format<EdgeSink&>(input, formats, observer, sink);
  conclude(input, table);
  if (const auto missing = static_cast<std::int64_t>(engine.comm.sum(own_missing)); missing != 0) {
    throw Error(fmt::format("{} has {} entries than its Matrix Market header says",
                            input.facts().first.path, missing > 0 ? "fewer" : "more"));
  }
}

// Unless it takes long enough to be saved, the edges stay where they were collected.
void read_edges(Engine& engine, Input& input, const GraphFormat& format, WikiLinks& wiki,
                EdgeCollector& collected, Journal* journal) {
  const ScopedValue<Journal*> its_own_stage(engine.journal, journal);
  const auto saved = run_stage(
      engine, {.name = "edges", .loading = Loading::whole_segments}, [&](StageRun& stage) {
        auto moved = std::make_unique<LocalPairs>(engine);
        Observer observer;
        stage.appends_to(*moved, observer, [&] {
          moved->start_own_segment();
          collected.move_to(*moved);
          wiki.move_to(*moved);
        });
        const Shape shape =
            format.kind == GraphFormat::Kind::adjacency ? Shape::adjacency : Shape::edges;
        format.where.empty()
            ? read_text_graph(engine, input, format, shape, wiki, collected, observer)
            : read_filtered_edges(engine, input, format, collected, observer);
        return StageResult{std::move(moved)};
      });
  Observer no_observer;
  saved->own(Order::any).scan(Spool::Reader::drain, no_observer, [&](const EncodedPair& record) {
    if (!wiki.take_back(record)) collected.take_back(record);
  });
}

// A graph file's weights are read again without checksums, as its sources are.
void check_at_end(Adjacency::OpenWeights& weights, std::uint64_t edges, Input& input) {
  if (!weights) return;
  weights = [open = std::move(weights), edges, &input] {
    return [next = open(), left = edges, &input](std::span<double> to) mutable {
      next(to);
      left -= to.size();
      if (left == 0) input.check_first_unchanged();
    };
  };
}

}  // namespace

bool is_ready_graph(const GraphInputs& inputs, const GraphFormat& format) {
  if (inputs.edges == nullptr) return false;
  const Input::Facts& facts = inputs.edges->facts();
  if (facts.files != 1 || !is_hdf5(facts.first_bytes)) return false;
  if (!format.source.empty() || !format.where.empty())
    throw UsageError(facts.first.path + " is a finished graph, without columns for " +
                     (format.where.empty() ? "--source" : "--where"));
  if (format.undirected || format.keep_missing_links || inputs.vertices != nullptr ||
      inputs.redirects != nullptr) {
    throw UsageError(facts.first.path +
                     " is a finished graph; give --undirected, --vertices, --redirects and "
                     "--missing-links to `graph` when building it");
  }
  wants_values(format.weight, facts.first.path);
  return true;
}

Adjacency read_graph(Engine& engine, const GraphInputs& inputs, const GraphFormat& format,
                     const GraphNeeds& needs, Journal* journal) {
  if (is_ready_graph(inputs, format)) {
    Adjacency graph = read_graph_file(engine, inputs.edges->facts().first, needs);
    graph.scan_sources = [scan = std::move(graph.scan_sources),
                          &input = *inputs.edges](Adjacency::VisitSources visit) {
      scan(visit);  // reads the file again, this time without checksums
      input.check_first_unchanged();
    };
    for (Adjacency::OpenWeights* weights : {&graph.summed_weights, &graph.least_weights})
      check_at_end(*weights, graph.edges(), *inputs.edges);
    engine.report.used_format("hdf5");
    engine.report.counter("records_read") += graph.edges();
    const auto [begin, end] = own_part(engine.comm, inputs.edges->facts().bytes);
    engine.report.counter("bytes_read") += end - begin;
    return graph;
  }
  if (!format.vertex_field.empty() && inputs.vertices == nullptr)
    throw UsageError("--vertex-field needs --vertices");
  EdgeCollector collected(engine, format.undirected);
  WikiLinks wiki(engine);
  {
    const Phase phase(engine.report, "read edges");
    if (inputs.dataset != nullptr) {
      inputs.dataset->give(collected, needs.has_weights());
    } else {
      read_edges(engine, *inputs.edges, format, wiki, collected, journal);
    }
  }
  wiki.resolve(inputs.redirects, format.keep_missing_links, collected);
  std::optional<ListedVertices> listed;
  if (inputs.vertices != nullptr) {
    const Phase phase(engine.report, "read edges");
    if (format.vertex_field.empty()) listed.emplace(*inputs.vertices, collected);
    Observer no_observer;
    read_text_graph(engine, *inputs.vertices, format, Shape::vertices, wiki, collected,
                    no_observer);
  }
  collected.finish();
  if (listed) listed->check();
  return build_adjacency(engine, collected, needs);
}

}  // namespace rankfold::detail

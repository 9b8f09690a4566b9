#include "rankfold/graph/graph_reader.h"

#include <fmt/format.h>

#include "rankfold/formats/documents/wex.h"
#include "rankfold/formats/graph/matrix_market.h"
#include "rankfold/graph/build.h"
#include "rankfold/graph/graph_file.h"
#include "rankfold/graph/wiki_links.h"

namespace rankfold {
namespace {

class TextGraphReader {
 public:
  TextGraphReader(Engine& engine, const GraphFormat& format)
      : engine_(engine), format_(format), collected_(engine, format.undirected), wiki_(engine) {}

  void read(Input& input, ListKind kind) {
    const auto states = input.survey<RowState>(
        [&](Piece& piece) {
          if (is_wex(piece, kind) || looks_like_matrix_market(piece)) return RowSummary{};
          const ListLayout layout = inspect_list(piece, kind, header_of(kind));
          return layout.dialect.quoting ? summarize_rows(piece, layout.dialect, layout.data_start)
                                        : RowSummary{};
        },
        RowSummary::extend);
    Listener nobody;
    input.read(nobody, [&](Piece& piece, const Shard& shard) {
      if (is_hdf5(piece.head()))
        throw Error(piece.name() +
                    " is an HDF5 file, which must be the only input, and not packed or piped");
      if (is_wex(piece, kind)) {
        piece.format = "wex";
        wiki_.read_articles(piece);
      } else if (looks_like_matrix_market(piece)) {
        read_matrix(piece);
      } else {
        read_rows(piece, kind, states[input.position_of(shard)]);
      }
    });
    if (const std::uint64_t missing = engine_.comm.sum(std::exchange(entries_missing_, 0));
        missing != 0) {
      throw Error(fmt::format("{} has {} entries than its Matrix Market header says",
                              input.facts().first_path,
                              static_cast<std::int64_t>(missing) > 0 ? "fewer" : "more"));
    }
  }

  Adjacency finish(Input* redirects, std::size_t bytes_per_vertex) {
    wiki_.resolve(redirects, format_.keep_missing_links, collected_);
    return build_adjacency(engine_, collected_, bytes_per_vertex);
  }

 private:
  std::optional<bool> header_of(ListKind kind) const {
    return kind == ListKind::vertices ? std::nullopt : format_.header;
  }

  bool is_wex(const Piece& piece, ListKind kind) const {
    if (kind == ListKind::vertices) return false;
    return format_.kind == GraphFormat::Kind::wex ||
           (format_.kind == GraphFormat::Kind::recognized && looks_like_wex(piece));
  }

  void read_matrix(Piece& piece) {
    constexpr std::size_t least_vertex_bytes = 8;
    piece.format = "matrix market";
    const MatrixHeader header = read_matrix_header(piece);
    if (header.order / engine_.comm.ranks() > engine_.budget / least_vertex_bytes) {
      throw Error(fmt::format(
          "{} declares {} vertices; the graph does not fit without more ranks or a larger --memory",
          piece.name(), show_count(header.order)));
    }
    entries_missing_ +=
        (piece.is_first() ? header.entries : 0) - read_matrix_entries(piece, header, collected_);
  }

  void read_rows(Piece& piece, ListKind kind, RowState state) {
    const ListLayout layout = inspect_list(piece, kind, header_of(kind));
    if (kind != ListKind::vertices) piece.format = kind == ListKind::edges ? "edges" : "adjacency";
    if (!layout.header.empty())
      engine_.report.note(excerpt(layout.header) + " was read as a header");
    if (kind == ListKind::edges && layout.filled > 2)
      engine_.report.note("columns besides the two names were ignored");
    const std::uint64_t comments = read_list(piece, layout, state, collected_);
    if (comments > 0) engine_.report.job_counter("comment lines among the rows") += comments;
  }

  Engine& engine_;
  const GraphFormat& format_;
  EdgeCollector collected_;
  WikiLinks wiki_;
  std::uint64_t entries_missing_ = 0;
};

}  // namespace

bool is_ready_graph(const GraphInputs& inputs, const GraphFormat& format) {
  const Input::Facts& facts = inputs.edges.facts();
  if (facts.files != 1 || !is_hdf5(facts.first_bytes)) return false;
  if (format.undirected || format.keep_missing_links || inputs.vertices != nullptr ||
      inputs.redirects != nullptr) {
    throw UsageError(facts.first_path +
                     " is a finished graph; give --undirected, --vertices, --redirects and "
                     "--missing-links to `graph` when building it");
  }
  return true;
}

Adjacency read_graph(Engine& engine, const GraphInputs& inputs, const GraphFormat& format,
                     std::size_t bytes_per_vertex) {
  if (is_ready_graph(inputs, format)) {
    Adjacency graph = read_graph_file(engine, inputs.edges.facts().first_path, bytes_per_vertex);
    graph.scan_sources = [scan = std::move(graph.scan_sources),
                          &input = inputs.edges](Adjacency::VisitSources visit) {
      scan(visit);  // reads the file again, this time without checksums
      input.check_unchanged();
    };
    engine.report.used_format("hdf5");
    engine.report.counter("records_read") += graph.edges();
    for (const Shard& shard : inputs.edges.shards())
      engine.report.counter("bytes_read") += shard.end - shard.begin;
    return graph;
  }
  TextGraphReader reader(engine, format);
  {
    const Phase phase(engine.report, "read edges");
    reader.read(inputs.edges, format.kind == GraphFormat::Kind::adjacency ? ListKind::adjacency
                                                                          : ListKind::edges);
    if (inputs.vertices != nullptr) reader.read(*inputs.vertices, ListKind::vertices);
  }
  return reader.finish(inputs.redirects, bytes_per_vertex);
}

}  // namespace rankfold

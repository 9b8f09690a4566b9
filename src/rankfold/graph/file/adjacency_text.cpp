// Writes a graph as an adjacency list or as rows of edges.

#include "rankfold/graph/file/adjacency_text.h"

#include "rankfold/base/raw_bytes.h"
#include "rankfold/dataset/public/source.h"

namespace rankfold::detail {

namespace {

enum class NameInList : std::uint8_t { own_without_in_edges, own, target };

// A vertex's own name, then its targets'. `Weight` is Nothing or a double.
template <class Weight>
using ListEntry = std::tuple<NameInList, std::string, Weight>;

// The graph holds each edge at its target, so this turns them round.
template <class Weight>
Grouped<VertexId, ListEntry<Weight>> lists_of_targets(Engine& engine, Adjacency& graph) {
  constexpr bool has_weights = std::same_as<Weight, double>;
  using Item = std::pair<VertexId, std::tuple<NameInList, std::string_view, Weight>>;
  const Source<Item> entries(engine, [&](Observer& observer, auto visit) {
    Spool sources(engine.pool);
    const Adjacency::NextWeights next_weights = has_weights ? graph.summed_weights() : nullptr;
    std::vector<double> weights;
    graph.scan_sources([&](std::span<const VertexId> ids) {
      if constexpr (!has_weights) return sources.append(bytes_of(ids.data(), ids.size()));
      weights.resize(ids.size());
      next_weights(weights);
      for (std::size_t i = 0; i < ids.size(); ++i) {
        sources.append(bytes_of(&ids[i]));
        sources.append(bytes_of(&weights[i]));
      }
    });
    Spool::Reader reader(sources, Spool::Reader::drain);
    std::size_t vertex = 0;
    std::uint64_t edge = 0;
    graph.names->scan(Spool::Reader::drain, observer, [&](const EncodedPair& name) {
      Weight weight{};
      const NameInList own =
          edge < graph.edge_ends[vertex] ? NameInList::own : NameInList::own_without_in_edges;
      visit({graph.vertices.first() + vertex, {own, name.key, weight}});
      for (VertexId source = 0; edge < graph.edge_ends[vertex]; ++edge) {
        reader.copy_to(reinterpret_cast<char*>(&source), sizeof source);
        if constexpr (has_weights) reader.copy_to(reinterpret_cast<char*>(&weight), sizeof weight);
        visit({source, {NameInList::target, name.key, weight}});
      }
      ++vertex;
    });
  });
  return entries.template group<VertexId, ListEntry<Weight>>(
      [](const Item& item, auto& emit) { emit(item.first, item.second); }, {.sort_values = true});
}

template <class Weight>
void write_rows_of(Engine& engine, Adjacency& graph, Output& output, Columns columns) {
  using Target = std::pair<std::optional<std::string>, std::optional<Weight>>;
  const auto as_edges = [](VertexId, auto& names, auto& emit) {
    std::string source;
    bool is_isolated = false;
    for (const auto& [role, name, weight] : names) {
      is_isolated = role == NameInList::own_without_in_edges;
      role == NameInList::target ? emit(source, Target(name, weight)) : void(source = name);
    }
    if (is_isolated) emit(source, Target());
  };
  lists_of_targets<Weight>(engine, graph)
      .template reduce<std::string, Target>(as_edges)
      .write(output, std::move(columns));
}

}  // namespace

void write_adjacency_text(Engine& engine, Adjacency graph, Output& output) {
  // A field at a time, as lines have no limit.
  const auto in_line = [](VertexId, auto& names, auto& emit) {
    std::optional<std::string> waiting;
    for (const ListEntry<Nothing>& entry : names) {
      if (waiting) emit(*waiting, '\t');
      waiting = std::get<std::string>(entry);
    }
    emit(*waiting, '\n');
  };
  const auto fields = lists_of_targets<Nothing>(engine, graph).reduce<std::string, char>(in_line);
  const Phase phase(engine.report, "write");
  OrderedWriter writer(engine, output, "", &output.lines_written());
  writer.start_segment(static_cast<std::uint32_t>(engine.comm.rank()));
  fields.for_each([&](const std::string& name, char after) {
    append_tsv_line(writer.text(), name);
    writer.text().data()[writer.text().size() - 1] = after;
    writer.appended();
  });
  writer.finish();
}

void write_edge_rows(Engine& engine, Adjacency graph, Output& output) {
  if (graph.summed_weights)
    return write_rows_of<double>(engine, graph, output, {{"source", "target", "weight"}});
  write_rows_of<Nothing>(engine, graph, output, {{"source", "target"}});
}

}  // namespace rankfold::detail

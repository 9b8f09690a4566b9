#include "rankfold/graph/adjacency_text.h"

#include "rankfold/base/raw_bytes.h"
#include "rankfold/dataset/public/source.h"

namespace rankfold::detail {

namespace {

using ListEntry = std::pair<bool, std::string>;  // a vertex's own name, then its targets'

// The graph holds each edge at its target, so this turns them round.
Grouped<VertexId, ListEntry> lists_of_targets(Engine& engine, Adjacency& graph) {
  using Item = std::pair<VertexId, std::pair<bool, std::string_view>>;
  const Source<Item> entries(engine, [&](Listener& listener, auto visit) {
    Spool sources(engine.pool);
    graph.scan_sources(
        [&](std::span<const VertexId> ids) { sources.append(bytes_of(ids.data(), ids.size())); });
    Spool::Reader reader(sources, Spool::Reader::drain);
    std::size_t vertex = 0;
    std::uint64_t edge = 0;
    graph.names->scan(Spool::Reader::drain, listener, [&](const EncodedPair& name) {
      visit({graph.vertices.first() + vertex, {false, name.key}});
      for (VertexId source = 0; edge < graph.edge_ends[vertex]; ++edge) {
        reader.copy_to(reinterpret_cast<char*>(&source), sizeof source);
        visit({source, {true, name.key}});
      }
      ++vertex;
    });
  });
  return entries.group<VertexId, ListEntry>(
      [](const Item& item, auto& emit) { emit(item.first, item.second); }, {.sort_values = true});
}

}  // namespace

void write_adjacency_text(Engine& engine, Adjacency graph, Output& output) {
  // A field at a time, as lines have no limit.
  const auto in_line = [](VertexId, auto& names, auto& emit) {
    std::optional<std::string> waiting;
    for (const ListEntry& entry : names) {
      if (waiting) emit(*waiting, '\t');
      waiting = entry.second;
    }
    emit(*waiting, '\n');
  };
  const auto fields = lists_of_targets(engine, graph).reduce<std::string, char>(in_line);
  const Phase phase(engine.report, "write");
  OrderedWriter writer(engine, output, "", &engine.report.counter("lines_written"));
  writer.start_segment(static_cast<std::uint32_t>(engine.comm.rank()));
  fields.for_each([&](const std::string& name, char after) {
    append_tsv_line(writer.text(), name);
    writer.text().data()[writer.text().size() - 1] = after;
    writer.appended();
  });
  writer.finish();
}

void write_edge_rows(Engine& engine, Adjacency graph, Output& output) {
  const auto as_edges = [](VertexId, auto& names, auto& emit) {
    std::string source;
    for (const auto& [is_target, name] : names)
      is_target ? emit(source, name) : void(source = name);
  };
  lists_of_targets(engine, graph)
      .reduce<std::string, std::string>(as_edges)
      .write(output, Columns{{"source", "target"}});
}

}  // namespace rankfold::detail

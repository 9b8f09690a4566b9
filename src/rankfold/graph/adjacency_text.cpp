#include "rankfold/graph/adjacency_text.h"

#include "rankfold/base/raw_bytes.h"
#include "rankfold/dataset/public/source.h"

namespace rankfold::detail {

// The graph holds each edge at its target, so this turns them round.
void write_adjacency_text(Engine& engine, Adjacency graph, Output& output) {
  using Entry = std::pair<bool, std::string>;  // a vertex's own name, then its targets'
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
  // A field at a time, as lines have no limit.
  const auto in_line = [](VertexId, auto& names, auto& emit) {
    std::optional<std::string> waiting;
    for (const Entry& entry : names) {
      if (waiting) emit(*waiting, '\t');
      waiting = entry.second;
    }
    emit(*waiting, '\n');
  };
  entries
      .group<VertexId, Entry>([](const Item& item, auto& emit) { emit(item.first, item.second); },
                              {.sort_values = true})
      .reduce<std::string, char>(in_line)
      .write(output, "", [](const std::string& name, char after, TextWriter& out) {
        append_tsv_line(out.text(), name);
        out.text().data()[out.text().size() - 1] = after;
      });
}

}  // namespace rankfold::detail

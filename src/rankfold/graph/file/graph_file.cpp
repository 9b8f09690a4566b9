// A graph in HDF5, as compressed sparse rows of incoming edges. Any number of ranks can read it,
// each finding its share by a binary search of the offsets.

#include "rankfold/graph/file/graph_file.h"

#include <cmath>

#include "rankfold/base/public/sizes.h"
#include "rankfold/memory/public/array.h"
#include "rankfold/system/file_status.h"

namespace rankfold::detail {
namespace {

constexpr const char* graph_format = "rankfold graph";
constexpr std::uint64_t graph_version_without_weights = 1;
constexpr std::uint64_t graph_version_with_weights = 2;
constexpr std::size_t chunk_elements = 32 * kib;

std::uint64_t element_at(const Hdf5Reader& file, const std::string& array, std::uint64_t index) {
  std::uint64_t value = 0;
  file.read<std::uint64_t>(array, index, {&value, 1});
  return value;
}

// The first vertex of a rank's share, found in a few small reads.
VertexId first_vertex_of(const Hdf5Reader& file, std::size_t rank, std::size_t ranks) {
  const std::uint64_t vertices = file.integer("vertices");
  const std::uint64_t cost =
      rank * ((file.integer("edges") + edges_per_vertex_cost * vertices) / ranks + 1);
  VertexId low = 0;
  for (VertexId high = vertices; low < high;) {
    const VertexId middle = low + (high - low) / 2;
    if (element_at(file, "edge_offsets", middle) + edges_per_vertex_cost * middle < cost) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Reads a rank's parts of the arrays, and sums their checksums.
class ShareReader {
 public:
  ShareReader(Engine& engine, std::shared_ptr<Hdf5Reader> file, Adjacency& graph)
      : engine_(engine), file_(std::move(file)), graph_(graph) {}

  static constexpr std::array arrays{"name_offsets", "names",   "edge_offsets",
                                     "sources",      "weights", "least_weights"};
  using Checksums = std::array<std::uint64_t, arrays.size()>;
  Checksums checksums{};  // on rank 0, less the stored ones

  void read(const GraphNeeds& needs) {
    for (std::size_t which = 0; which < 4; ++which) expect(which);
    const Array<std::uint64_t>& ends = graph_.edge_ends =
        Array<std::uint64_t>(engine_.pool, graph_.vertices.count());
    read_names(read_ends(0, ends), ends);
    const std::uint64_t first = read_ends(2, ends);
    if (file_->element_bytes("sources") == 4) {
      read_sources<std::uint32_t>(first);
    } else {
      read_sources<std::uint64_t>(first);
    }
    if (needs.keeps(EdgeWeights::summed)) graph_.summed_weights = read_weights(4, first);
    if (needs.keeps(EdgeWeights::least)) graph_.least_weights = read_weights(5, first);
  }

 private:
  void expect(std::size_t which) {
    if (engine_.comm.is_root()) checksums.at(which) -= file_->stored_checksum(arrays.at(which));
  }

  // Like the sources, they stay in the file.
  Adjacency::OpenWeights read_weights(std::size_t which, std::uint64_t first) {
    const char* const array = arrays.at(which);
    expect(which);
    std::vector<double> chunk;
    for (std::uint64_t done = 0; done < graph_.edges(); done += chunk.size(), engine_.comm.poll()) {
      chunk.resize(std::min<std::uint64_t>(chunk_elements, graph_.edges() - done));
      checksums.at(which) += file_->read<double>(array, first + done, chunk);
      if (!std::ranges::all_of(
              chunk, [](double weight) { return std::isfinite(weight) && !std::signbit(weight); }))
        file_->damaged("a weight is negative or not finite");
    }
    return [file = file_, array, first] {
      return [file, array, next = first](std::span<double> to) mutable {
        file->read(array, Element::f64, next, to.data(), to.size());
        next += to.size();
      };
    };
  }

  // Fills `ends` with the offsets after the rank's first, less that one, which it returns.
  std::uint64_t read_ends(std::size_t which, const Array<std::uint64_t>& ends) {
    std::uint64_t first = 0;
    const std::uint64_t first_checksum =
        file_->read<std::uint64_t>(arrays.at(which), graph_.vertices.first(), {&first, 1});
    checksums.at(which) += (engine_.comm.is_root() ? first_checksum : 0) +
                           file_->read(arrays.at(which), graph_.vertices.first() + 1, ends.span());
    const bool ascending =
        ends.size() == 0 || (first <= ends[0] && std::ranges::is_sorted(ends) &&
                             ends[ends.size() - 1] <= file_->size_of(arrays.at(which + 1)));
    if (!ascending) file_->damaged("its offsets are out of order");
    for (std::uint64_t& end : ends) end -= first;
    return first;
  }

  void read_names(std::uint64_t first, const Array<std::uint64_t>& ends) {
    graph_.names = std::make_unique<LocalPairs>(engine_);
    graph_.names->start_own_segment();
    std::string bytes;
    std::uint64_t start = 0;
    for (const std::uint64_t* end = ends.begin(); end != ends.end();) {
      const std::uint64_t* last =
          std::upper_bound<const std::uint64_t*>(end + 1, ends.end(), start + mib) - 1;
      if (*last - start > std::max(engine_.record_limit, mib))
        file_->damaged("a name is longer than --memory allows");
      bytes.resize(*last - start);
      checksums[1] += file_->read<char>("names", first + start, bytes);
      for (const std::uint64_t base = start; end <= last; start = *end++) {
        graph_.names->add_raw(std::string_view(bytes).substr(start - base, *end - start), "");
      }
    }
    graph_.names->seal();
  }

  // The sources stay in the file until they are needed, but are verified now.
  template <class Stored>
  void read_sources(std::uint64_t first) {
    const auto for_each_chunk = [file = file_, first, count = graph_.edges(),
                                 &comm = engine_.comm](auto visit) {
      std::vector<Stored> chunk;
      for (std::uint64_t done = 0; done < count; done += chunk.size(), comm.poll()) {
        chunk.resize(std::min<std::uint64_t>(chunk_elements, count - done));
        file->read("sources", element_of<Stored>(), first + done, chunk.data(), chunk.size());
        visit(first + done, chunk);
      }
    };
    for_each_chunk([&](std::uint64_t index, const std::vector<Stored>& chunk) {
      checksums[3] += checksum_of(element_of<Stored>(), index, chunk.data(), chunk.size());
    });
    graph_.scan_sources = [for_each_chunk, file = file_,
                           total = graph_.vertices.total()](Adjacency::VisitSources visit) {
      std::vector<VertexId> ids;
      for_each_chunk([&](std::uint64_t, const std::vector<Stored>& chunk) {
        const auto largest = static_cast<Stored>(total - 1);
        unsigned unknown = 0;
        for (const Stored id : chunk) unknown |= id > largest ? 1U : 0U;
        if (unknown != 0) file->damaged("an edge starts at no vertex");
        ids.assign(chunk.begin(), chunk.end());
        visit(ids);
      });
    };
  }

  Engine& engine_;
  std::shared_ptr<Hdf5Reader> file_;
  Adjacency& graph_;
};

template <class Stored>
void write_sources(Hdf5Writer& file, const Adjacency& graph) {
  file.write<Stored>("sources", graph.edges(), [&](auto add) {
    graph.scan_sources([&](std::span<const VertexId> sources) {
      for (const VertexId id : sources) add(static_cast<Stored>(id));
    });
  });
}

void write_weights(Hdf5Writer& file, const char* array, const Adjacency& graph, EdgeWeights kind) {
  file.write<double>(array, graph.edges(), [&](auto add) {
    const Adjacency::NextWeights next = graph.weights(kind)();
    std::vector<double> chunk;
    for (std::uint64_t left = graph.edges(); left > 0; left -= chunk.size()) {
      chunk.resize(std::min<std::uint64_t>(chunk_elements, left));
      next(chunk);
      std::ranges::for_each(chunk, add);
    }
  });
}

}  // namespace

void write_graph_file(Engine& engine, const Adjacency& graph, Output& output,
                      FunctionRef<void(Hdf5Writer&)> add_more) {
  const Phase phase(engine.report, "write graph");
  Comm& comm = engine.comm;
  const bool has_weights = graph.summed_weights != nullptr;
  Hdf5Writer file(comm, output, graph_format,
                  has_weights ? graph_version_with_weights : graph_version_without_weights);
  file.set("vertices", graph.vertices.total());
  file.set("edges", comm.sum(graph.edges()));
  add_more(file);

  const auto for_each_name = [&](auto visit) {
    Observer no_observer;
    graph.names->scan(Spool::Reader::keep, no_observer,
                      [&](const EncodedPair& record) { visit(record.key); });
  };
  std::uint64_t name_bytes = 0;
  for_each_name([&](std::string_view name) { name_bytes += name.size(); });
  const std::uint64_t offsets = graph.vertices.count() + (comm.is_root() ? 1 : 0);
  file.write<std::uint64_t>(
      "name_offsets", offsets, [&, end = comm.sum_before(name_bytes)](auto add) mutable {
        if (comm.is_root()) add(0);
        for_each_name([&](std::string_view name) { add(end += name.size()); });
      });
  file.write<char>("names", name_bytes, [&](auto add) {
    for_each_name([&](std::string_view name) { std::ranges::for_each(name, add); });
  });
  file.write<std::uint64_t>("edge_offsets", offsets,
                            [&, before = comm.sum_before(graph.edges())](auto add) {
                              if (comm.is_root()) add(0);
                              for (const std::uint64_t end : graph.edge_ends) add(before + end);
                            });
  (graph.vertices.total() <= UINT32_MAX ? write_sources<std::uint32_t>
                                        : write_sources<std::uint64_t>)(file, graph);
  if (has_weights) {
    write_weights(file, "weights", graph, EdgeWeights::summed);
    write_weights(file, "least_weights", graph, EdgeWeights::least);
  }
  file.finish();
}

Adjacency read_graph_file(Engine& engine, const InputFile& stored, const GraphNeeds& needs) {
  const std::string& path = stored.path;
  const Phase phase(engine.report, "read graph");
  Comm& comm = engine.comm;
  std::shared_ptr<Hdf5Reader> file;
  std::uint64_t count = 0;
  std::uint64_t mean_edges = 0;
  agree_on_damage(comm, path, [&] {
    refresh_names(path);
    file = std::make_shared<Hdf5Reader>(stored);
    file->require_format(graph_format, graph_version_with_weights);
    const bool has_weights = file->integer("format_version") >= graph_version_with_weights;
    if (needs.has_weights() && !has_weights)
      throw Error(path + " has no weights; give --weight to `graph` when building it");
    if (has_weights && !needs.has_weights()) engine.report.note("the graph's weights were ignored");
    const auto rank = static_cast<std::size_t>(comm.rank());
    const VertexId first = first_vertex_of(*file, rank, comm.ranks());
    const VertexId end = first_vertex_of(*file, rank + 1, comm.ranks());
    if (end < first || (rank + 1 == comm.ranks() && end != file->integer("vertices")))
      file->damaged("its offsets are out of order");
    count = end - first;
    mean_edges = file->integer("edges") / comm.ranks();
  });
  Adjacency graph;
  graph.vertices = Ownership(comm.all_gather(count), comm.rank());
  // Views that ignore direction divide the vertices afresh.
  const MemoryEstimate least =
      needs.views.ignore_direction()
          ? MemoryEstimate{graph.vertices.total() / comm.ranks(), mean_edges / 2, 0}
          : MemoryEstimate{count, mean_edges, 0};
  require_fit(engine, needs, least,
              expected_memory(graph.vertices, mean_edges + mean_edges / 4, comm.ranks(), needs));

  ShareReader reader(engine, file, graph);
  agree_on_damage(comm, path, [&] { reader.read(needs); });
  comm.sum(reader.checksums);
  if (reader.checksums != ShareReader::Checksums{}) file->damaged("a checksum is wrong");
  return graph;
}

}  // namespace rankfold::detail

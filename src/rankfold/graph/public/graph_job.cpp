#include "rankfold/graph/public/graph_job.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"

namespace rankfold {
namespace {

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
    graph.names->scan(Spool::Reader::drain, listener, [&](const Record& name) {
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
        TsvWriter(out.text()).visit(name);
        out.text().data()[out.text().size() - 1] = after;
      });
}

RunIdentity identify(const Settings& settings, const GraphFormat& format, const GraphInputs& inputs,
                     const std::vector<ProgramArgument>& arguments) {
  RunIdentity run;
  run.describe("the job", settings.name);
  std::string parameters;
  for (std::size_t number = 0; const ProgramArgument& argument : arguments) {
    ++number;
    parameters += argument.encoded;
    const auto option = std::ranges::find(settings.own_options, argument.address, &Option::target);
    if (option != settings.own_options.end()) {
      run.describe(option->names, excerpt(option->show_value()));
    } else {
      run.describe(fmt::format("the hash of the vertex program's argument {}", number),
                   fmt::format("{:x}", hash_bytes(argument.encoded)));
    }
  }
  const auto on_or_off = [](bool on) { return on ? "on" : "off"; };
  constexpr std::array kinds{"not given", "edges", "adjacency", "wex"};
  run.describe("--format", kinds.at(static_cast<std::size_t>(format.kind)));
  run.describe("--header", on_or_off(format.header == true));
  run.describe("--no-header", on_or_off(format.header == false));
  run.describe("--undirected", on_or_off(format.undirected));
  run.describe("--missing-links", format.keep_missing_links ? "keep" : "drop");
  run.describe("--skip-bad", on_or_off(settings.skip_bad));
  run.describe("--encoding",
               settings.encoding.empty() ? "not given" : ascii_lower(settings.encoding));

  // Checkpoints hold this text, so its spelling is part of their format.
  run.key = fmt::format(
      "{} parameters={:016x} format={} header={} undirected={:d} missing={:d} skip={:d} "
      "encoding={}",
      settings.name, hash_bytes(parameters), static_cast<int>(format.kind),
      format.header ? int{*format.header} : -1, format.undirected, format.keep_missing_links,
      settings.skip_bad, ascii_lower(settings.encoding));
  for (const auto& [role, input] : {std::pair{"the input", &inputs.edges},
                                    {"--vertices", inputs.vertices},
                                    {"--redirects", inputs.redirects}}) {
    run.key += fmt::format(" input={:016x}", input == nullptr ? 0 : input->facts().fingerprint);
    if (input == nullptr) continue;
    if (input->facts().has_pipe)
      throw UsageError("a pipe cannot be checkpointed; save it with `graph -o FILE.h5` first");
    for (const InputFile& file : input->files()) run.describe(role, file);
  }
  return run;
}

}  // namespace

void GraphSource::declare(Options& options) {
  using Kind = GraphFormat::Kind;
  options.choice("--format", format.kind,
                 {{"edges", Kind::edges}, {"adjacency", Kind::adjacency}, {"wex", Kind::wex}},
                 "Default: edges. WEX, Matrix Market and HDF5 are recognized");
  options.flag("--header", format.header, "The first row is a header");
  options.flag("--no-header", format.header, "The first row is data", false);
  options.flag("--undirected", format.undirected, "Add each edge's reverse");
  options.add("--vertices FILE", vertices, "Add the vertices listed here, even without edges");
  options.add("--redirects FILE", redirects, "WEX: rows that end in a title and its destination");
  options.choice("--missing-links", format.keep_missing_links, {{"drop", false}, {"keep", true}},
                 "WEX: links to no article");
}

GraphInputs GraphSource::open(Job& job) const {
  const auto side_input = [&](const std::string& path) {
    return path.empty() ? nullptr : &job.input({path});
  };
  return {job.input(), side_input(vertices), side_input(redirects)};
}

void SuperstepOptions::declare(Options& options) {
  source.declare(options);
  options.add("--checkpoint DIR", checkpointing.directory,
              "Save the run here, and resume from here");
  options.add("--checkpoint-every N", checkpointing.every,
              std::pair<std::uint64_t, std::uint64_t>(1, UINT32_MAX),
              "Iterations between checkpoints. Default: by time");
}

std::unique_ptr<Supersteps> load_for_supersteps(Job& job, const SuperstepOptions& options,
                                                const Convergence& convergence,
                                                const std::vector<ProgramArgument>& arguments,
                                                std::size_t bytes_per_vertex) {
  Checkpointing checkpointing = options.checkpointing;
  checkpointing.directory = local_path(checkpointing.directory);
  if (checkpointing.every && checkpointing.directory.empty())
    throw UsageError("--checkpoint-every needs --checkpoint");
  job.keep_out_of_inputs([directory = checkpointing.directory](const std::string& path) {
    return Checkpoints::keeps(directory, path);
  });
  const GraphInputs inputs = options.source.open(job);
  const GraphFormat& format = options.source.format;
  const RunIdentity run = checkpointing.directory.empty()
                              ? RunIdentity{}
                              : identify(job.settings(), format, inputs, arguments);
  return std::make_unique<Supersteps>(
      job.engine(), inputs, format,
      Supersteps::Setup{run, convergence, checkpointing, bytes_per_vertex});
}

void write_graph(Job& job, const GraphSource& source, Output& output) {
  Adjacency graph = read_graph(job.engine(), source.open(job), source.format, 0);
  note_size(job.engine(), graph);
  const std::string name = ascii_lower(output.name());
  if (name.ends_with(".h5") || name.ends_with(".hdf5")) {
    write_graph_file(job.engine(), graph, output);
  } else {
    write_adjacency_text(job.engine(), std::move(graph), output);
  }
}

}  // namespace rankfold

#include "rankfold/graph/public/graph_job.h"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/graph/adjacency_text.h"
#include "rankfold/job/job_state.h"
#include "rankfold/store/file_store.h"

namespace rankfold {

using namespace detail;

namespace {

GraphInputs open_inputs(Job& job, const GraphSource& source) {
  const auto side_input = [&](const std::string& path) {
    return path.empty() ? nullptr : &job.input({path});
  };
  return {job.input(), side_input(source.vertices), side_input(source.redirects)};
}

// Without namespaces, so that moving a program does not orphan its checkpoints.
std::string name_of(const std::type_info& program) {
  const std::string name = boost::core::demangle(program.name());
  const std::size_t colons = name.rfind("::", name.find('<'));
  return name.substr(colons == npos ? 0 : colons + 2, 500);
}

RunIdentity identify(const JobState& job, const GraphFormat& format, const GraphInputs& inputs,
                     const std::vector<ProgramArgument>& arguments) {
  const Settings& settings = job.settings;
  RunIdentity run;
  run.describe("the job", settings.name);
  std::string parameters;
  for (std::size_t number = 0; const ProgramArgument& argument : arguments) {
    ++number;
    parameters += argument.encoded;
    const auto option = std::ranges::find(job.own_options, argument.address, &Option::target);
    if (option != job.own_options.end()) {
      run.describe(option->names, excerpt(option->show_value()));
    } else {
      run.describe(fmt::format("the hash of the vertex program's argument {}", number),
                   fmt::format("{:x}", hash_bytes(argument.encoded)));
    }
  }
  const auto on_or_off = [](bool on) { return on ? "on" : "off"; };
  constexpr std::array kinds{"not given", "edges", "adjacency", "wex"};
  run.describe("--format", kinds.at(static_cast<std::size_t>(format.kind)));
  run.describe("--header", on_or_off(format.table.header == true));
  run.describe("--no-header", on_or_off(format.table.header == false));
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
      format.table.header ? int{*format.table.header} : -1, format.undirected,
      format.keep_missing_links, settings.skip_bad, ascii_lower(settings.encoding));
  const TableFormat& table = format.table;
  const std::string columns =
      fmt::format("{}|{}|{:d}|{}|{}|{}", format.source, format.target, table.separator,
                  static_cast<int>(table.kind), static_cast<int>(table.quoting),
                  table.comments ? int{*table.comments} : -1);
  const bool has_defaults = columns == "||0|0|0|-1";
  run.describe("the choice of --source, --target, --separator, --quoting and --comments",
               has_defaults ? "not given" : excerpt(columns));
  if (!has_defaults) run.key += fmt::format(" columns={:016x}", hash_bytes(columns));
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

Journal* journal_for_loading(Resuming& resuming) {
  const Journal* const of_job = resuming.journal();
  if (of_job == nullptr) return nullptr;
  RunIdentity run = of_job->identity();
  run.key += fmt::format(" inputs={:016x}", of_job->hash_of_inputs());
  return &resuming.add_journal(resuming.next_place_in(of_job->checkpointing()), std::move(run));
}

}  // namespace

std::unique_ptr<Supersteps> detail::load_for_supersteps(
    Job& job, const SuperstepOptions& options, const Convergence& convergence,
    const std::type_info& program, const std::vector<ProgramArgument>& arguments,
    std::size_t bytes_per_vertex) {
  const Checkpointing checkpointing = job.state().resuming().next_place_in(options.checkpointing);
  job.state().own_files.emplace_back(
      [directory = local_path(options.checkpointing.directory)](const std::string& path) {
        return Checkpoints::keeps(directory, path);
      });
  const GraphInputs inputs = open_inputs(job, options.source);
  const GraphFormat& format = options.source.format;
  RunIdentity run;
  if (!checkpointing.directory.empty()) {
    run = identify(job.state(), format, inputs, arguments);
    run.program = name_of(program);
  }
  return std::make_unique<Supersteps>(
      job.engine(), inputs, format,
      Supersteps::Setup{run, convergence, checkpointing, bytes_per_vertex});
}

void write_graph(Job& job, const GraphSource& source, Output& output) {
  const auto operation = job.comm().agreement().operation("write_graph()");
  const std::string name = ascii_lower(output.name());
  const bool is_hdf5 = name.ends_with(".h5") || name.ends_with(".hdf5");
  if (is_hdf5) output.check_takes_any_bytes();
  const bool lists_edges = !is_hdf5 && output.row_format(RowFormat::tsv) != RowFormat::tsv;
  const GraphInputs inputs = open_inputs(job, source);
  Journal* const loading = journal_for_loading(job.state().resuming());
  const ScopedValue<Journal*> apart_from_the_jobs_stages(job.engine().journal, nullptr);
  Adjacency graph = read_graph(job.engine(), inputs, source.format, 0, loading);
  note_size(job.engine(), graph);
  if (is_hdf5) return write_graph_file(job.engine(), graph, output, [](Hdf5Writer&) {});
  (lists_edges ? write_edge_rows : write_adjacency_text)(job.engine(), std::move(graph), output);
}

}  // namespace rankfold

#include "rankfold/graph/public/graph_job.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/graph/file/adjacency_text.h"
#include "rankfold/job/job_state.h"
#include "rankfold/store/file_store.h"

namespace rankfold {

using namespace detail;

namespace {

GraphInputs open_inputs(Job& job, const GraphSource& source) {
  const auto side_input = [&](const std::string& path) {
    return path.empty() ? nullptr : &job.input({path});
  };
  return {source.dataset ? nullptr : &job.input(), side_input(source.vertices),
          side_input(source.redirects), source.dataset.get()};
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
    GraphNeeds needs) {
  const Checkpointing checkpointing = job.state().resuming().next_place_in(options.checkpointing);
  job.state().own_files.emplace_back(
      [directory = local_path(options.checkpointing.directory)](const std::string& path) {
        return Checkpoints::keeps(directory, path);
      });
  const GraphInputs inputs = open_inputs(job, options.source);
  const GraphFormat& format = options.source.format;
  needs.is_weighted = !format.weight.empty();
  needs.is_stored = !checkpointing.directory.empty();
  if (needs.is_weighted && !needs.has_weights() && inputs.dataset == nullptr)
    throw Error("the job reads --weight, but its program's `views` ask for no weights");
  RunIdentity run;
  if (!checkpointing.directory.empty()) {
    run = identify(job.comm(), job.state(), format, inputs, arguments);
    run.program = name_of(program);
  }
  return std::make_unique<Supersteps>(
      job.engine(), inputs, format, Supersteps::RunOptions{run, convergence, checkpointing, needs});
}

void write_graph(Job& job, const GraphSource& source, Output& output) {
  const auto operation = job.comm().agreement().operation("write_graph()");
  const std::string name = ascii_lower(output.name());
  const bool is_hdf5 = name.ends_with(".h5") || name.ends_with(".hdf5");
  if (is_hdf5) output.check_takes_any_bytes();
  const GraphNeeds needs{.views = {.weights = EdgeWeights::summed},
                         .is_weighted = !source.format.weight.empty(),
                         .is_stored = is_hdf5};
  const bool lists_edges =
      !is_hdf5 && (output.row_format(RowFormat::tsv) != RowFormat::tsv || needs.is_weighted);
  const GraphInputs inputs = open_inputs(job, source);
  Journal* const loading = source.dataset ? nullptr : journal_for_loading(job.state().resuming());
  const ScopedValue<Journal*> apart_from_the_jobs_stages(job.engine().journal, nullptr);
  Adjacency graph = read_graph(job.engine(), inputs, source.format, needs, loading);
  note_size(job.engine(), graph);
  if (is_hdf5) return write_graph_file(job.engine(), graph, output, [](Hdf5Writer&) {});
  (lists_edges ? write_edge_rows : write_adjacency_text)(job.engine(), std::move(graph), output);
}

}  // namespace rankfold

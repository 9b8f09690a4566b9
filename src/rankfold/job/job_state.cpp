// A job's life: setting up the engine, running the body, and publishing all outputs or none.

#include "rankfold/job/job_state.h"

#include <filesystem>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/compress/transcode.h"
#include "rankfold/input/line_numbers.h"
#include "rankfold/job/public/job.h"
#include "rankfold/memory/budget.h"
#include "rankfold/memory/shares.h"
#include "rankfold/output/report_file.h"
#include "rankfold/output/timeline_picture.h"

namespace rankfold::detail {
namespace {

Settings fitted_to_node(Comm& comm, const Node& node, Settings settings) {
  comm.agreement().has_own_core = node.ranks <= static_cast<std::size_t>(CPU_COUNT(&node.cores));
  if (settings.memory == 0)
    settings.memory = comm.min(default_budget(memory_share(node.ranks), comm.ranks()));
  return settings;
}

}  // namespace

JobState::JobState(Comm& comm, Settings given, std::vector<Option> options)
    : node(node_of(comm)),
      settings(fitted_to_node(comm, node, std::move(given))),
      own_options(std::move(options)),
      scratch(settings.scratch),
      report(comm, settings.name, settings.quiet),
      engine_{std::make_shared<Engine>(comm, report, settings.memory, scratch, settings.round_bytes,
                                       settings.grid_width)},
      resuming_(*engine_, settings) {
  open_output(settings.output);
  if (comm.is_root()) report.counter("memory_budget_bytes") = settings.memory;
  report.set_command_line(settings.command_line);
  if (!settings.timeline.empty()) {
    timeline_.emplace(comm, settings.timeline, "--timeline");
    timeline_output_ =
        &open_output({.path = settings.timeline, .overwrite = settings.output.overwrite});
  }
  if (settings.report.empty()) return;
  if (settings.report.ends_with('/')) throw UsageError("--report takes a file, not a directory");
  report_output_ = &open_output({.path = settings.report, .overwrite = settings.output.overwrite},
                                is_earlier_report);
  namespace fs = std::filesystem;
  own_files.emplace_back([place = report_output_->place()](const std::string& path) {
    const Store& store = store_of(path);
    return fs::path(path).filename() == fs::path(place).filename() && &store == &store_of(place) &&
           store.would_replace(place, {path}) && is_earlier_report(path);
  });
}

Output& JobState::open_output(const OutputOptions& options,
                              bool (*is_earlier_one)(const std::string&)) {
  Output& added = outputs.emplace_back(engine(), options, is_earlier_one);
  for (const Output& other : outputs) {
    if (&other == &added || other.place().empty()) continue;
    if (added.place() == other.place() || added.place().starts_with(other.place() + "/"))
      throw UsageError("the outputs " + other.name() + " and " + added.name() +
                       " need separate places");
  }
  if (added.replaces_something()) {
    for (const Input& input : inputs_) check_not_input(added.place(), input.files());
  }
  return added;
}

Input& JobState::main_input() {
  if (main_input_ == nullptr) main_input_ = &open_input(settings.inputs);
  return *main_input_;
}

InputOptions JobState::input_options(const std::string& encoding) const {
  if (!encoding.empty()) check_encoding(encoding);
  InputOptions options;
  options.decompression = {encoding.empty() ? settings.encoding : encoding,
                           std::min(shares::decoder.of(settings.memory), 2 * gib) + 16 * mib,
                           settings.buffer_bytes};
  options.skip_bad = settings.skip_bad;
  options.pool = &engine().pool;
  options.read_ahead = std::min(engine().pool.share(shares::read_ahead), 20 * mib);
  options.record_limit = engine().record_limit;
  options.split_policy = [this, is_saved = resuming_.is_used()](std::uint64_t bytes) {
    if (split_policy != nullptr && settings.shard_bytes == 0) {
      SplitPolicy own = split_policy(bytes);
      own.is_saved = is_saved;
      return own;
    }
    return is_saved ? SplitPolicy::for_saves(bytes, settings.shard_bytes)
                    : SplitPolicy{settings.shard_bytes};
  };
  options.listing.is_own = [this](const std::string& path) {
    return resuming_.holds(path) ||
           std::ranges::any_of(own_files, [&](const IsOwnFile& is_own) { return is_own(path); });
  };
  for (const Output& output : outputs) {
    if (output.replaces_something()) options.outputs.push_back(output.place());
  }
  return options;
}

Input& JobState::open_input(const std::vector<std::string>& paths, InputOptions options) {
  const auto operation = engine().comm.agreement().operation("opening an input");
  Input& input = inputs_.emplace_back(engine().comm, report, paths, std::move(options));
  if (Journal* const journal = resuming_.journal()) journal->depends_on(input);
  return input;
}

void JobState::write_report() {
  report.gather();
  Comm& comm = engine().comm;
  if (settings.skip_bad && !settings.quiet)
    report.skipped_records() = with_line_numbers(comm, comm.broadcast(report.skipped_records()));
  if (report_output_ == nullptr) return;
  write_from_root(engine(), *report_output_, engine().comm.is_root() ? report.json() : "");
  report_output_->send();
}

void JobState::run(FunctionRef<void(Job&)> body) {
  Agreement& agreement = engine().comm.agreement();
  try {
    Job job(*this);
    body(job);
  } catch (const Error& error) {
    if (error.status() == Status::checkpointed && report_output_ != nullptr) {  // on all ranks
      write_report();
      agreement.commit();
      Output::publish({report_output_});
    }
    throw;
  }
  const auto operation = agreement.operation("the end of the job");
  for (Output& output : outputs) output.send();
  write_report();
  if (timeline_) {
    draw_timeline(engine(), scratch, *timeline_, *timeline_output_);
    timeline_output_->send();
  }
  std::vector<Output*> all;
  for (Output& output : outputs) all.push_back(&output);
  agreement.commit();
  Output::publish(all);
  resuming_.remove_journals();
  if (!engine().comm.is_root() || std::ranges::any_of(outputs, &Output::reader_has_gone)) return;
  report.print_summary();
  after_summary();
}

void run_or_explain(Comm& comm, FunctionRef<void()> work) {
  try {
    comm.agreement().run_together(work);
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(":byte ") == npos) throw;
    std::string message;
    comm.agreement().run_together([&] { message = with_line_numbers(comm, {error.what()})[0]; });
    throw Error(message, error.status());
  }
}

}  // namespace rankfold::detail

#include "rankfold/job/public/job.h"

#include <filesystem>

#include "rankfold/memory/budget.h"
#include "rankfold/output/report_file.h"

namespace rankfold {
namespace {

Settings with_defaults(Comm& comm, Settings settings) {
  if (settings.memory == 0)
    settings.memory = comm.min(default_budget(memory_share(comm.node().ranks), comm.ranks()));
  return settings;
}

}  // namespace

Job::Job(Comm& comm, Settings settings)
    : settings_(with_defaults(comm, std::move(settings))),
      report_(comm, settings_.name, settings_.quiet),
      scratch_(settings_.scratch),
      engine_(comm, report_, settings_.memory, scratch_, settings_.round_bytes) {
  open_output(settings_.output);
  if (!settings_.report.empty()) {
    if (settings_.report.ends_with('/')) throw UsageError("--report takes a file, not a directory");
    report_output_ = &open_output({.path = settings_.report,
                                   .overwrite = settings_.output.overwrite,
                                   .is_earlier_one = is_earlier_report});
    keep_out_of_inputs([report = std::filesystem::path(report_output_->path())](
                           const std::filesystem::path& path) {
      std::error_code ignored;
      return path.filename() == report.filename() &&
             std::filesystem::equivalent(path, report, ignored) && is_earlier_report(path);
    });
  }
  if (comm.is_root()) report_.counter("memory_budget_bytes") = settings_.memory;
}

Output& Job::add_output(const std::string& path) {
  return open_output({.path = path, .overwrite = settings_.output.overwrite});
}

Output& Job::open_output(OutputOptions options) {
  Output& added = outputs_.emplace_back(comm(), std::move(options));
  for (const Output& other : outputs_) {
    if (&other == &added || other.kind() == Output::Kind::stream) continue;
    if (added.path() == other.path() || added.path().starts_with(other.path() + "/")) {
      throw UsageError("the outputs " + other.name() + " and " + added.name() +
                       " need separate places");
    }
  }
  return added;
}

Input& Job::input() {
  if (main_input_ == nullptr) main_input_ = &input(settings_.inputs);
  return *main_input_;
}

Input& Job::input(const std::vector<std::string>& paths, ShardRule shard_bytes) {
  InputOptions options;
  options.unpack = {settings_.encoding, 2 * engine_.record_limit + 16 * mib,
                    settings_.buffer_bytes};
  options.skip_bad = settings_.skip_bad;
  options.record_limit = engine_.record_limit;
  options.shard_bytes = shard_bytes ? std::move(shard_bytes)
                                    : [this](std::uint64_t) { return settings_.shard_bytes; };
  options.is_own_file = [this](const std::string& path) {
    return std::ranges::any_of(own_files_, [&](const IsOwnFile& is_own) { return is_own(path); });
  };
  for (const Output& output : outputs_) {
    if (output.replaces_something()) options.outputs.push_back(output.path());
  }
  return inputs_.emplace_back(comm(), report_, paths, std::move(options));
}

void Job::write_report() {
  report_.gather();
  if (report_output_ != nullptr)
    report_output_->write_small(comm().is_root() ? report_.json() : "");
}

void Job::run(FunctionRef<void(Job&)> body) {
  try {
    body(*this);
  } catch (const Error& error) {
    if (error.status() == Status::checkpointed &&
        report_output_ != nullptr) {  // thrown on all ranks
      write_report();
      comm().commit();
      Output::publish({report_output_});
    }
    throw;
  }
  write_report();
  std::vector<Output*> all;
  for (Output& output : outputs_) all.push_back(&output);
  comm().commit();
  Output::publish(all);
  if (comm().is_root() && std::ranges::none_of(outputs_, &Output::reader_has_gone))
    report_.print_summary();
}

void run_job(Comm& comm, const Settings& settings, FunctionRef<void(Job&)> body) {
  comm.run_together([&] { Job(comm, settings).run(body); });
}

}  // namespace rankfold

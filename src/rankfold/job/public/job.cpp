#include "rankfold/job/public/job.h"

#include "rankfold/comm/agreement.h"
#include "rankfold/job/job_state.h"

namespace rankfold {

using namespace detail;

const Settings& Job::settings() const { return state_.settings; }
Engine& Job::engine() const { return state_.engine(); }

Input& Job::input() { return state_.main_input(); }
Input& Job::input(const std::vector<std::string>& paths) { return state_.open_input(paths); }

Output& Job::output() { return state_.outputs.front(); }

Output& Job::add_output(const std::string& path) {
  const auto operation = comm().agreement().operation("add_output()");
  Output& added = state_.open_output(
      {.path = path, .overwrite = settings().output.overwrite, .raw = settings().output.raw});
  added.is_added = true;
  return added;
}

Output& Job::output_file(const std::string& name) {
  const auto earlier = std::ranges::find(state_.outputs, output().name() + name, &Output::name);
  return earlier != state_.outputs.end() ? *earlier : state_.outputs.emplace_back(output(), name);
}

void Job::write(Output& output, std::string_view text) {
  const auto operation = comm().agreement().operation("write()");
  write_from_root(engine(), output, text, &output.lines_written());
}

void Job::write_hdf5(Output& output, const std::string& format, std::uint64_t version,
                     FunctionRef<void(Hdf5Arrays&)> write_arrays) {
  const auto operation = comm().agreement().operation("write_hdf5()");
  const Phase phase(state_.report, "write");
  Hdf5Writer file(comm(), output, format, version);
  Hdf5Arrays arrays(comm(), file);
  write_arrays(arrays);
  file.finish();
}

std::uint64_t& Job::counter(const std::string& name) { return state_.report.job_counter(name); }

std::uint64_t Job::total(const std::string& name) {
  const auto operation = comm().agreement().operation("total()");
  return comm().sum(counter(name));
}

void Job::report(const std::string& name, std::uint64_t value) {
  if (comm().is_root()) state_.report.counter(name) = value;
}

void Job::report_measure(const std::string& name, double value) {
  state_.report.set_measure(name, value);
}

void Job::note(std::string text) { state_.report.note(std::move(text)); }

void detail::run_body(Comm& comm, const Settings& settings, FunctionRef<void(Job&)> body) {
  run_or_explain(comm, [&] { JobState(comm, settings).run(body); });
}

}  // namespace rankfold

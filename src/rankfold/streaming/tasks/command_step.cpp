// Hadoop Streaming's line protocol: pairs to a child's standard input, and its output back to pairs
// and counters.

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdio>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/streaming/config/environment.h"
#include "rankfold/streaming/config/locate.h"
#include "rankfold/streaming/tasks/child.h"
#include "rankfold/streaming/tasks/task.h"
#include "rankfold/text/public/words.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail::streaming {
namespace {

constexpr std::size_t write_bytes = 256 * kib;
constexpr std::size_t log_bytes = 64 * kib;
constexpr std::size_t shown_on_failure = 2 * kib;

class CommandStep final : public TaskStep {
 public:
  CommandStep(TaskAttempt& task, const Program& program, PairSink& next)
      : task_(task),
        program_(program),
        protocol_(program.protocol),
        next_(next),
        ignores_key_(program.role == "mapper" && task.ignores_key && !protocol_.reads_keys_only),
        child_(program.argv,
               {.variables = command_environment(task.context.spec, task.properties, task.is_map,
                                                 task.directory),
                .directory = task.directory,
                .cores = task.context.cores},
               task.context.workspace,
               {task.context.engine.record_limit, task.context.spec.status_matters,
                task.context.spec.timeout_seconds},
               {[this](std::string_view lines) { take_output(lines); },
                [this](std::string_view lines) { take_errors(lines); },
                [this] {
                  task_.context.engine.comm.poll();
                  task_.observer.consumed(0);
                }}) {}

  void add(std::string_view key, std::string_view value) override {
    char* to = lines_.room(key.size() + protocol_.input_separator.size() + value.size() + 1);
    if (!ignores_key_) to = copy_padded(to, key);
    if (!protocol_.reads_keys_only)
      to = copy_padded(ignores_key_ ? to : copy_padded(to, protocol_.input_separator), value);
    *to = '\n';
    lines_.end_at(to + 1);
    if (lines_.size() >= write_bytes) flush();
  }

  void add_lines(std::string_view lines, std::uint64_t offset) override {
    if (!ignores_key_ || lines.find('\r') != npos) return TaskStep::add_lines(lines, offset);
    lines_.append(lines);
    if (!lines.ends_with('\n')) lines_.push_back('\n');
    if (lines_.size() >= write_bytes) flush();
  }

  void finish() override {
    if (finished_) return;
    finished_ = true;
    child_.write(lines_.view());
    const int status = child_.finish();
    if (child_.timed_out() || (status != 0 && task_.context.spec.status_matters)) fail(status);
    if (!task_.context.quiet) std::fwrite(log_.data(), 1, log_.size(), stderr);
  }

 private:
  void flush() {
    child_.write(lines_.view());
    lines_.clear();
    if (!child_.is_reading()) finish();  // a failure shows now, not after the input's end
  }

  void take_output(std::string_view lines) {
    if (protocol_.prints_keys_only)
      return for_each_line(lines, [&](std::string_view line) { next_.add_key(line); });
    const std::string_view separator = protocol_.output_separator;
    if (separator.size() == 1 && protocol_.key_fields == 1 && lines.find('\r') == npos)
      return take_simple_output(lines);
    for_each_line(lines, [&](std::string_view line) {
      std::size_t at = line.find(separator);
      for (std::size_t field = 1; field < protocol_.key_fields && at != npos; ++field)
        at = line.find(separator, at + separator.size());
      next_.add(line.substr(0, at), at == npos ? "" : line.substr(at + separator.size()));
    });
  }

  // One scan finds both the separators and the line ends.
  void take_simple_output(std::string_view lines) {
    const char separator = protocol_.output_separator[0];
    const char* start = lines.data();
    const char* cut = nullptr;
    const auto end_line = [&](const char* end) {
      cut == nullptr ? next_.add({start, end}, "") : next_.add({start, cut}, {cut + 1, end});
      start = end + 1;
      cut = nullptr;
    };
    for_each_byte_of(lines, {'\n', separator, '\n', separator}, [&](const char* at) {
      if (*at == '\n') {
        end_line(at);
      } else if (cut == nullptr) {
        cut = at;
      }
    });
    if (!lines.ends_with('\n')) end_line(lines.data() + lines.size());
  }

  void take_errors(std::string_view lines) {
    for_each_line(lines, [&](std::string_view line) {
      if (!report(line)) (log_ += line) += '\n';
    });
    if (log_.size() > 2 * log_bytes) log_.replace(0, log_.size() - log_bytes, "...");
  }

  bool report(std::string_view line) {
    constexpr std::string_view counter = "counter:";
    constexpr std::string_view status = "status:";
    if (!line.starts_with(task_.context.spec.reporter_prefix)) return false;
    line.remove_prefix(task_.context.spec.reporter_prefix.size());
    Report& report = task_.context.engine.report;
    if (line.starts_with(status)) {
      task_.context.status = trim(line.substr(status.size(), 200));
      report.progress().set_status(task_.context.status);
      return true;
    }
    if (!line.starts_with(counter)) return false;
    const auto fields = split(trim(line.substr(counter.size())), ",");
    const auto amount =
        fields.size() == 3
            ? parse_exactly<std::int64_t>(fields[2].substr(fields[2].starts_with('+') ? 1 : 0))
            : std::nullopt;
    if (amount) {
      task_.counters[{std::string(fields[0]), std::string(fields[1])}] +=
          static_cast<std::uint64_t>(*amount);
      Report::check_counters(task_.counters.size());
    }
    if (!amount)
      report.note("a reporter:counter line was ignored, since it is not group,name,amount");
    return amount.has_value();
  }

  std::string ending_of(int status) const {
    if (child_.timed_out())
      return fmt::format(
          "was stopped after {} s without reading or writing (mapreduce.task.timeout)",
          task_.context.spec.timeout_seconds);
    return WIFSIGNALED(status) ? fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                                             strsignal(WTERMSIG(status)))
                               : fmt::format("exited with status {}", WEXITSTATUS(status));
  }

  [[noreturn]] void fail(int status) const {
    const std::string_view log =
        trim(std::string_view(log_).substr(log_.size() - std::min(log_.size(), shown_on_failure)));
    throw TaskFailure(fmt::format("the {} `{}` {} on {}{}{}{}", program_.role, program_.command,
                                  ending_of(status), task_.input, shell_hint(program_),
                                  log.empty() ? "" : ". Its standard error ends:\n", log));
  }

  TaskAttempt& task_;
  const Program& program_;
  const Protocol& protocol_;
  PairSink& next_;
  bool ignores_key_;
  bool finished_ = false;
  Bytes lines_;
  std::string log_;
  Child child_;
};

}  // namespace

std::unique_ptr<TaskStep> start_command(TaskAttempt& task, const Program& program, PairSink& next) {
  return std::make_unique<CommandStep>(task, program, next);
}

}  // namespace rankfold::detail::streaming

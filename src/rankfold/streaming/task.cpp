#include "rankfold/streaming/task.h"

#include <fmt/format.h>

#include "rankfold/text/public/words.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail::streaming {
namespace {

class Identity : public Step {
 public:
  explicit Identity(PairSink& next) : next_(next) {}
  void add(std::string_view key, std::string_view value) override { next_.add(key, value); }

 private:
  PairSink& next_;
};

}  // namespace

Task::Task(Site& home, bool is_map, std::uint64_t number, Listener& pacer)
    : site(home),
      listener(pacer),
      input(fmt::format("partition {}", number)),
      properties(home.properties),
      directory(home.workspace.start_task()),
      ignores_key(home.spec.mapper_ignores_key) {
  const std::string id = fmt::format("local0_0001_{}_{:06}", is_map ? 'm' : 'r', number);
  properties.set("mapreduce.task.ismap", is_map ? "true" : "false");
  properties.set("mapreduce.task.partition", std::to_string(number));
  properties.set("mapreduce.task.id", "task_" + id);
  properties.set("mapreduce.task.attempt.id", "attempt_" + id + "_0");
  ++site.engine.report.counter(is_map ? "map_tasks" : "reduce_tasks");
}

Variables Task::environment() const {
  Variables variables = child_environment();
  properties.export_to(variables);
  for (const auto& [name, value] : site.spec.arguments.command_environment) variables[name] = value;
  variables["PWD"] = directory;
  variables["TMPDIR"] = std::filesystem::path(directory).replace_filename("tmp");
  return variables;
}

std::unique_ptr<Step> Step::start(Task& task, const Program& program, PairSink& next) {
  if (program.kind == Program::Kind::identity) return std::make_unique<Identity>(next);
  return (program.kind == Program::Kind::command ? start_command : start_aggregate)(task, program,
                                                                                    next);
}

void Step::add_lines(std::string_view lines, std::uint64_t offset) {
  for_each_line(lines, [&](std::string_view line) {
    add(fmt::format_int(offset + static_cast<std::uint64_t>(line.data() - lines.data())).c_str(),
        line);
  });
}

}  // namespace rankfold::detail::streaming

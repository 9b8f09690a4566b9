#include "rankfold/streaming/tasks/task.h"

#include <fmt/format.h>

#include "rankfold/text/public/words.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail::streaming {
namespace {

class Identity : public TaskStep {
 public:
  explicit Identity(PairSink& next) : next_(next) {}
  void add(std::string_view key, std::string_view value) override { next_.add(key, value); }
  void add_numbered(std::int64_t key, std::string_view value) override {
    next_.add_numbered(key, value);
  }
  void add_key(std::string_view key) override { next_.add_key(key); }

 private:
  PairSink& next_;
};

}  // namespace

void PairSink::add_numbered(std::int64_t key, std::string_view value) {
  const fmt::format_int digits(key);
  add({digits.data(), digits.size()}, value);
}

TaskAttempt::TaskAttempt(RankContext& home, bool maps, std::uint64_t number, std::uint64_t attempt,
                         Observer& of_pass)
    : context(home),
      is_map(maps),
      observer(of_pass),
      input(fmt::format("partition {}", number)),
      properties(home.properties),
      directory(home.workspace.start_task()) {
  const std::string id = fmt::format("local0_0001_{}_{:06}", is_map ? 'm' : 'r', number);
  properties.set("mapreduce.task.ismap", is_map ? "true" : "false");
  properties.set("mapreduce.task.partition", std::to_string(number));
  properties.set("mapreduce.task.id", "task_" + id);
  properties.set("mapreduce.task.attempt.id", fmt::format("attempt_{}_{}", id, attempt));
}

std::unique_ptr<TaskStep> TaskStep::start(TaskAttempt& task, const Program& program,
                                          PairSink& next) {
  if (program.kind == Program::Kind::identity) return std::make_unique<Identity>(next);
  return (program.kind == Program::Kind::command ? start_command : start_aggregate)(task, program,
                                                                                    next);
}

void TaskStep::add_lines(std::string_view lines, std::uint64_t offset) {
  for_each_line(lines, [&](std::string_view line) {
    add_numbered(static_cast<std::int64_t>(offset) + (line.data() - lines.data()), line);
  });
}

}  // namespace rankfold::detail::streaming

#pragma once

#include <memory>

#include "rankfold/engine/engine.h"
#include "rankfold/input/observer.h"
#include "rankfold/output/output.h"
#include "rankfold/streaming/config/spec.h"
#include "rankfold/streaming/tasks/workspace.h"

namespace rankfold::detail::streaming {

// One link in a task's chain: a mapper, a sort, a reducer, a part file.
class PairSink : Immovable {
 public:
  virtual ~PairSink() = default;
  virtual void add(std::string_view key, std::string_view value) = 0;
  virtual void add_numbered(std::int64_t key, std::string_view value);
  // The value is a NullWritable, which a part file leaves out with its separator.
  virtual void add_key(std::string_view key) { add(key, "(null)"); }
  // No more pairs will come. It does not finish the next link.
  virtual void finish() {}
};

// Another attempt may succeed.
class TaskFailure : public Error {
 public:
  using Error::Error;
};

using Counters = std::map<std::pair<std::string, std::string>, std::uint64_t>;  // by group and name

// What the tasks of one rank share.
struct RankContext {
  Engine& engine;
  const Spec& spec;
  Workspace& workspace;
  Output& output;
  Properties properties;  // the job's
  bool quiet;
  cpu_set_t cores;  // of all the job's ranks on this node, since children work beside them
  // Where tasks write the output's files. For S3, each rank has one of its own.
  std::filesystem::path directory = {};
  std::string status = {};  // the last that a child reported
  Counters counters = {};   // of the attempts that succeeded
};

// One attempt at a task.
struct TaskAttempt {
  TaskAttempt(RankContext& home, bool maps, std::uint64_t number, std::uint64_t attempt,
              Observer& of_pass);

  RankContext& context;
  bool is_map;
  Observer& observer;
  std::string input;  // for messages
  Properties properties;
  std::string directory;
  bool ignores_key = false;  // the mapper gets values alone
  bool can_repeat = true;    // a pipe cannot be read again
  Counters counters;
};

// Runs a mapper, combiner or reducer on the pairs that it is given, and passes its own to `next`.
class TaskStep : public PairSink {
 public:
  static std::unique_ptr<TaskStep> start(TaskAttempt& task, const Program& program, PairSink& next);

  // Whole lines of TextInputFormat, the first of them at `offset`.
  virtual void add_lines(std::string_view lines, std::uint64_t offset);
};

std::unique_ptr<TaskStep> start_command(TaskAttempt& task, const Program& program, PairSink& next);
std::unique_ptr<TaskStep> start_aggregate(TaskAttempt& task, const Program& program,
                                          PairSink& next);

// For the aggregators that count different values, the part of a value to sort by.
std::optional<std::string_view> aggregated_item(std::string_view key, std::string_view value);

}  // namespace rankfold::detail::streaming

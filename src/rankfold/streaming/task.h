#pragma once

#include <memory>

#include "rankfold/engine/engine.h"
#include "rankfold/input/input.h"
#include "rankfold/streaming/spec.h"
#include "rankfold/streaming/workspace.h"

namespace rankfold::detail::streaming {

// One link in a task's chain: a mapper, a sort, a reducer, a part file.
class PairSink : Immovable {
 public:
  virtual ~PairSink() = default;
  virtual void add(std::string_view key, std::string_view value) = 0;
  // No more pairs will come. It does not finish the next link.
  virtual void finish() {}
};

// What the tasks of one rank share.
struct Site {
  Engine& engine;
  const Spec& spec;
  Workspace& workspace;
  Properties properties;  // the job's
  bool quiet;
  cpu_set_t cores;          // of all the job's ranks on this node, since children work beside them
  std::string status = {};  // the last that a child reported
};

struct Task {
  Task(Site& home, bool is_map, std::uint64_t number, Listener& pacer);

  Variables environment() const;

  Site& site;
  Listener& listener;
  std::string input;  // for messages
  Properties properties;
  std::string directory;
  bool ignores_key;  // the mapper gets values alone
};

// Runs a mapper, combiner or reducer on the pairs that it is given, and passes its own to `next`.
class Step : public PairSink {
 public:
  static std::unique_ptr<Step> start(Task& task, const Program& program, PairSink& next);

  // Whole lines of TextInputFormat, the first of them at `offset`.
  virtual void add_lines(std::string_view lines, std::uint64_t offset);
};

std::unique_ptr<Step> start_command(Task& task, const Program& program, PairSink& next);
std::unique_ptr<Step> start_aggregate(Task& task, const Program& program, PairSink& next);

// For the aggregators that count different values, the part of a value to sort by.
std::optional<std::string_view> aggregated_item(std::string_view key, std::string_view value);

}  // namespace rankfold::detail::streaming

#pragma once

#include <deque>

#include "rankfold/cli/public/options.h"
#include "rankfold/comm/node.h"
#include "rankfold/engine/engine.h"
#include "rankfold/input/input.h"
#include "rankfold/job/public/settings.h"
#include "rankfold/job/resuming.h"
#include "rankfold/output/output.h"
#include "rankfold/output/picture.h"

namespace rankfold {
class Job;
}

namespace rankfold::detail {

// All that one run of a job holds. Job is the part of it that a job's code sees.
class JobState : Immovable {
 public:
  JobState(Comm& comm, Settings given, std::vector<Option> options = {});  // collective

  // Collective. Runs `body`, then publishes the outputs and gives the report and the summary.
  void run(FunctionRef<void(Job&)> body);

  Engine& engine() const { return *engine_; }
  Resuming& resuming() { return resuming_; }
  InputOptions input_options(const std::string& encoding = "") const;  // by default, the job's

  // Collective.
  Input& main_input();
  Input& open_input(const std::vector<std::string>& paths) {
    return open_input(paths, input_options());
  }
  Input& open_input(const std::vector<std::string>& paths, InputOptions options);
  Output& open_output(const OutputOptions& options,
                      bool (*is_earlier_one)(const std::string&) = nullptr);

  const Node node;
  const Settings settings;
  const std::vector<Option> own_options;  // the job's, so that messages can name them
  const Scratch scratch;
  Report report;
  std::deque<Output> outputs;
  // Files that the job itself keeps, which a directory or glob opened later does not include.
  std::vector<IsOwnFile> own_files;
  // For the inputs that are opened later, unless the job was given a size for its shards.
  SplitPolicy (*split_policy)(std::uint64_t input_bytes) = nullptr;
  std::function<void()> after_summary = [] {};  // on rank 0, once the results are there

 private:
  // Datasets may keep the engine's memory alive for longer.
  struct EndEngine {
    std::shared_ptr<Engine> engine;
    ~EndEngine() {
      engine->ended = true;
      engine->grid.reset();
    }
    Engine& operator*() const { return *engine; }
  };

  void write_report();

  EndEngine engine_;
  Resuming resuming_;
  Output* report_output_ = nullptr;
  std::optional<Picture> timeline_;
  Output* timeline_output_ = nullptr;
  std::deque<Input> inputs_;
  Input* main_input_ = nullptr;
};

// Collective. If `work` fails on any rank, all throw one Error, with the line of a bad record.
void run_or_explain(Comm& comm, FunctionRef<void()> work);

}  // namespace rankfold::detail

#pragma once

// How a job resumes. Every run goes through the job's code from its start. A stage that an earlier
// run finished is not run again: its effects are repeated, and its result is read from files if and
// when something needs it. A save writes the results that the job still holds, and those that it
// has used outside a stage.

#include <map>

#include "rankfold/checkpoint/public/checkpointing.h"
#include "rankfold/checkpoint/save_clock.h"
#include "rankfold/checkpoint/stage_run.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

class Journal : Immovable {
 public:
  // Collective. It throws if the directory holds another run's work.
  Journal(Engine& engine, const Checkpointing& checkpointing, RunIdentity run);

  const RunIdentity& identity() const { return run_; }
  const Checkpointing& checkpointing() const { return checkpointing_; }

  // They throw if an earlier run had other files at this point. Only rank 0's files count.
  void depends_on(std::string_view role, const std::vector<InputFile>& files);
  void depends_on(const Input& input);   // collective
  std::uint64_t hash_of_inputs() const;  // so far; collective

  // Collective.
  std::shared_ptr<Pairs> run(const StageKind& kind, FunctionRef<StageResult(StageRun&)> make);

  // Records the text of the plan that the next stages belong to. If a checkpoint has another, as
  // one from an earlier release may, those stages are run again.
  void follows_plan(std::string_view text);
  void remove_files() const;  // once no further run can use them

 private:
  friend class StageRun;

  void check_next_input(std::string_view role, const std::vector<InputFile>& files);
  // A stage's result that a later run may need.
  struct HeldResult {
    std::weak_ptr<Pairs> pairs;
    Loading loading;
    bool is_used_outside = false;          // by code outside any stage, which every run repeats
    std::shared_ptr<Pairs> pin = nullptr;  // keeps such a result alive until it is saved
  };

  static SavedStage record_of(const StageKind& kind, Effects effects);
  void check_same(const StageKind& kind, const SavedStage& saved) const;
  std::shared_ptr<Pairs> from_files(const SavedStage& saved, const StageKind& kind);
  std::shared_ptr<Pairs> hold(std::shared_ptr<Pairs> pairs, Loading loading);
  std::optional<UnfinishedStage> take_unfinished(std::uint64_t split_hash);
  PairsFile add_file(LocalPairs& own, Loading loading);
  void save(std::optional<UnfinishedStage> unfinished);  // and then stops, if asked to

  Engine& engine_;
  Checkpointing checkpointing_;
  RunIdentity run_;
  WorkDirectory directory_;
  SavedWork work_;  // only rank 0 has the effects of this run's stages
  SaveClock clock_;
  std::size_t first_variable_;
  std::size_t inputs_seen_ = 0;
  std::size_t stages_passed_ = 0;
  std::map<std::size_t, HeldResult> held_;  // by stage
};

}  // namespace rankfold::detail

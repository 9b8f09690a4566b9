#pragma once

#include <functional>
#include <memory>
#include <typeinfo>

#include "rankfold/checkpoint/saved_work.h"
#include "rankfold/engine/pairs.h"

namespace rankfold::detail {

struct StageKind {
  const char* name;
  const std::type_info* types = &typeid(void);
  bool has_text_keys = false;
  Loading loading = Loading::evenly;
};

struct StageResult {
  std::unique_ptr<LocalPairs> pairs = nullptr;  // if the stage has any
  Pairs::State state = Pairs::State::in_order;
};

// One run of a stage. It saves the stage's work at the barriers of its pass, if there is a journal
// and the stage has said how. The functions that it is given are collective.
class StageRun final : public CheckpointBarriers {
 public:
  StageRun(Engine& engine, Journal* journal, const StageKind& kind);

  bool is_saved() const { return journal_ != nullptr; }

  // For a stage that appends to `pairs`, as map does. At a barrier, `quiesce` ends any exchange,
  // `fill` moves buffered results into the pairs, and those are saved and emptied.
  void appends_to(
      LocalPairs& pairs, Observer& observer, std::function<void()> fill,
      std::function<void()> quiesce = [] {});
  // For a stage that reduces. At a barrier, `pause` returns the result so far, which replaces the
  // last save. `go_on` gets it back, with a new salt each time.
  void folds(Observer& observer, std::function<std::unique_ptr<LocalPairs>()> pause,
             std::function<void(LocalPairs&, std::uint64_t)> go_on);
  // The stage's whole state is in checkpointed variables.
  void keeps_variables(Observer& observer);

  std::uint64_t start(std::uint64_t split_hash) override;
  bool is_due(std::uint64_t count, double share) override;
  void take(std::uint64_t done, std::string within) override;
  std::string resumed_within(std::uint64_t unit) const override {
    return unit == done_ ? within_ : "";
  }
  void end(std::uint64_t done) override;

 private:
  friend class Journal;

  void save(std::uint64_t done, std::string within);

  Engine& engine_;
  Journal* journal_;
  StageKind kind_;
  std::optional<EffectsRecorder> recorder_;
  LocalPairs* appended_ = nullptr;
  std::function<void()> fill_;
  std::function<void()> quiesce_;
  std::function<std::unique_ptr<LocalPairs>()> pause_;
  std::function<void(LocalPairs&, std::uint64_t)> go_on_;
  std::optional<std::uint64_t> split_hash_;  // once its pass has started
  std::uint64_t done_ = 0;
  std::string within_;
  std::vector<PairsFile> files_;
};

// Collective. Runs `make` as the job's next stage, unless an earlier run has. A stage within
// another is a part of that one.
std::shared_ptr<Pairs> run_stage(Engine& engine, const StageKind& kind,
                                 FunctionRef<StageResult(StageRun&)> make);

}  // namespace rankfold::detail

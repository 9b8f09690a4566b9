#include "rankfold/checkpoint/stage_run.h"

#include "rankfold/checkpoint/journal.h"

namespace rankfold::detail {

StageRun::StageRun(Engine& engine, Journal* journal, const StageKind& kind)
    : engine_(engine), journal_(journal), kind_(kind) {
  if (journal != nullptr) recorder_.emplace(engine, journal->first_variable_);
}

void StageRun::keeps_variables(Observer& observer) {
  observer.barriers = is_saved() ? this : nullptr;
}

void StageRun::appends_to(LocalPairs& pairs, Observer& observer, std::function<void()> fill,
                          std::function<void()> quiesce) {
  keeps_variables(observer);
  appended_ = &pairs;
  fill_ = std::move(fill);
  quiesce_ = std::move(quiesce);
}

void StageRun::folds(Observer& observer, std::function<std::unique_ptr<LocalPairs>()> pause,
                     std::function<void(LocalPairs&, std::uint64_t)> go_on) {
  keeps_variables(observer);
  pause_ = std::move(pause);
  go_on_ = std::move(go_on);
}

std::uint64_t StageRun::start(std::uint64_t split_hash) {
  require(!split_hash_, "a stage has one pass with breaks");
  split_hash_ = split_hash;
  const std::optional<UnfinishedStage> earlier = journal_->take_unfinished(split_hash);
  if (!earlier) return 0;
  recorder_->repeat(earlier->so_far.effects);
  files_ = earlier->so_far.files;
  if (go_on_) {
    go_on_(*load_pairs(engine_, files_, journal_->directory_.path(), kind_.loading),
           files_.back().number);
  }
  within_ = earlier->within;
  return done_ = earlier->done;
}

bool StageRun::is_due(std::uint64_t count, double share) {
  return journal_->clock_.is_due(count, appended_ == nullptr ? share : 0);
}

void StageRun::save(std::uint64_t done, std::string within) {
  const Phase phase(engine_.report, "checkpoint");
  journal_->clock_.starts_saving();
  std::unique_ptr<LocalPairs> so_far;
  double unavoidable_seconds = 0;
  if (appended_ != nullptr) {
    const auto began = Clock::now();
    fill_();
    files_.push_back(journal_->add_file(*appended_, kind_.loading));
    appended_->clear();
    unavoidable_seconds = seconds_since(began);
  } else if (pause_) {
    so_far = pause_();
    files_ = {journal_->add_file(*so_far, kind_.loading)};
  }
  SavedStage stage = Journal::record_of(kind_, recorder_->gather());
  stage.files = files_;
  journal_->save(
      UnfinishedStage{std::move(stage), split_hash_.value_or(0), done_ = done, std::move(within)});
  within_.clear();
  if (so_far) go_on_(*so_far, files_.back().number);
  journal_->clock_.has_saved(unavoidable_seconds);
}

void StageRun::take(std::uint64_t done, std::string within) {
  if (quiesce_) quiesce_();
  save(done, std::move(within));
}

// Once a part of its result is in files, all of it goes there.
void StageRun::end(std::uint64_t done) {
  if (appended_ == nullptr || done == done_) return;
  quiesce_();
  if (!files_.empty() || engine_.comm.any(journal_->clock_.is_due(UINT64_MAX))) save(done, "");
}

std::shared_ptr<Pairs> run_stage(Engine& engine, const StageKind& kind,
                                 FunctionRef<StageResult(StageRun&)> make) {
  if (engine.journal != nullptr) return engine.journal->run(kind, make);
  StageRun stage(engine, nullptr, kind);
  StageResult made = make(stage);
  if (!made.pairs) return nullptr;
  return std::make_shared<Pairs>(std::move(made.pairs), made.state, kind.has_text_keys);
}

}  // namespace rankfold::detail

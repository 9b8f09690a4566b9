// Checkpoint and restart by replay. A resumed job runs its code from the start, and each stage that
// the journal has is skipped. So a job needs no code for resuming, but must reach the same stages
// in the same order.

#include "rankfold/checkpoint/journal.h"

#include <fmt/format.h>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/scoped_value.h"
#include "rankfold/checkpoint/directory.h"
#include "rankfold/encoding/value_codec.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail {

Journal::Journal(Engine& engine, const Checkpointing& checkpointing, RunIdentity run)
    : engine_(engine),
      checkpointing_(checkpointing),
      run_(std::move(run)),
      directory_(engine, WorkDirectory::within(checkpointing.directory)),
      work_(directory_.read(run_)),
      clock_(checkpointing.every),
      first_variable_(engine.variables.size()) {}

void Journal::depends_on(std::string_view role, const std::vector<InputFile>& files) {
  if (!engine_.comm.is_root()) return;
  run_.add_sample(fmt::format("input {}", inputs_seen_ + 1), files);
  check_next_input(role, files);
}

void Journal::check_next_input(std::string_view role, const std::vector<InputFile>& files) {
  for (const InputFile& file : files) run_.describe(role, file);
  const std::uint64_t fingerprint = fingerprint_of(files);
  if (++inputs_seen_ > work_.inputs.size()) return work_.inputs.push_back(fingerprint);
  const Hdf5Reader progress(directory_.progress_path());
  if (work_.inputs[inputs_seen_ - 1] != fingerprint) run_.refuse(progress);
  run_.check(progress);
}

void Journal::depends_on(const Input& input) {
  if (input.facts().has_pipe)
    throw UsageError("a pipe cannot be checkpointed, since a later run could not read it again");
  run_.add_sample(fmt::format("input {}", inputs_seen_ + 1), input);
  if (engine_.comm.is_root()) check_next_input("the input", input.files());
}

std::uint64_t Journal::hash_of_inputs() const {
  return engine_.comm.broadcast(hash_bytes(bytes_of(work_.inputs.data(), inputs_seen_)));
}

SavedStage Journal::record_of(const StageKind& kind, Effects effects) {
  return {kind.name, hash_bytes(kind.types->name()), std::move(effects)};
}

void Journal::check_same(const StageKind& kind, const SavedStage& saved) const {
  if (saved.name == kind.name && saved.types == record_of(kind, {}).types) return;
  throw Error(fmt::format(
      "{} is the checkpoint of another program: its stage {} was {}, and is now {}. Name another "
      "--checkpoint directory",
      directory_.progress_path(), stages_passed_ + 1, saved.name,
      saved.name == kind.name ? "one with other types" : kind.name));
}

std::shared_ptr<Pairs> Journal::from_files(const SavedStage& saved, const StageKind& kind) {
  const auto load = [this, files = saved.files, loading = kind.loading] {
    if (files.empty()) {
      throw Error("the job needs a dataset that it had dropped when it saved " + directory_.path() +
                  ", so it has taken another course; name another --checkpoint directory");
    }
    return load_pairs(engine_, files, directory_.path(), loading);
  };
  return std::make_shared<Pairs>(engine_, load, saved.pairs, static_cast<Pairs::State>(saved.state),
                                 kind.has_text_keys);
}

std::shared_ptr<Pairs> Journal::hold(std::shared_ptr<Pairs> pairs, Loading loading) {
  const std::size_t stage = stages_passed_++;
  if (!pairs) return nullptr;
  held_[stage] = {pairs, loading};
  pairs->on_use = [this, stage] {
    if (engine_.journal != this) return;
    HeldResult& held = held_.at(stage);
    held.is_used_outside = true;
    if (work_.stages[stage].files.empty()) held.pin = held.pairs.lock();
  };
  return pairs;
}

std::shared_ptr<Pairs> Journal::run(const StageKind& kind,
                                    FunctionRef<StageResult(StageRun&)> make) {
  const ScopedValue<Journal*> within_stage(engine_.journal, nullptr);
  if (stages_passed_ < work_.stages.size()) {
    const SavedStage& saved = work_.stages[stages_passed_];
    check_same(kind, saved);
    EffectsRecorder(engine_, first_variable_).repeat(saved.effects);
    return hold(from_files(saved, kind), kind.loading);
  }
  if (work_.unfinished) check_same(kind, work_.unfinished->so_far);
  StageRun stage(engine_, this, kind);
  StageResult made = make(stage);
  work_.unfinished.reset();
  SavedStage& saved = work_.stages.emplace_back(record_of(kind, stage.recorder_->gather()));
  saved.state = static_cast<std::uint8_t>(made.state);
  const bool has_had_its_chance = stage.appended_ != nullptr && stage.split_hash_;
  std::shared_ptr<Pairs> pairs;
  if (has_had_its_chance && !stage.files_.empty()) {
    saved.files = stage.files_;
    for (const PairsFile& file : stage.files_) saved.pairs += file.pairs;
    pairs = from_files(saved, kind);
  } else if (made.pairs) {
    saved.pairs = engine_.comm.sum(made.pairs->count());
    pairs = std::make_shared<Pairs>(std::move(made.pairs), made.state, kind.has_text_keys);
  }
  hold(pairs, kind.loading);
  if (has_had_its_chance || !engine_.comm.any(clock_.is_due(UINT64_MAX))) return pairs;
  const Phase phase(engine_.report, "checkpoint");
  clock_.starts_saving();
  save(std::nullopt);
  clock_.has_saved();
  return pairs;
}

void Journal::follows_plan(std::string_view text) {
  SavedStage mark{fmt::format("plan {:x}", hash_bytes(text))};
  const std::size_t place = stages_passed_++;
  if (place < work_.stages.size() && work_.stages[place].name == mark.name) return;
  if (place < work_.stages.size() || work_.unfinished)
    engine_.report.progress().warn(directory_.progress_path() +
                                   " was saved by another query, or by a release that did this job "
                                   "otherwise; doing its work again");
  work_.stages.resize(place);
  work_.stages.push_back(std::move(mark));
  work_.unfinished.reset();
}

std::optional<UnfinishedStage> Journal::take_unfinished(std::uint64_t split_hash) {
  std::optional<UnfinishedStage> earlier = std::exchange(work_.unfinished, std::nullopt);
  if (!earlier) return std::nullopt;
  if (earlier->split_hash == split_hash) return earlier;
  engine_.report.progress().warn(
      "the input is now cut into other shards; reading it from its start");
  return std::nullopt;
}

PairsFile Journal::add_file(LocalPairs& own, Loading loading) {
  return directory_.add(own, loading, work_, run_);
}

void Journal::save(std::optional<UnfinishedStage> unfinished) {
  for (auto entry = held_.begin(); entry != held_.end();) {
    auto& [stage, held] = *entry;
    SavedStage& saved = work_.stages[stage];
    std::shared_ptr<Pairs> pairs = held.pairs.lock();
    if (engine_.comm.any(!pairs)) pairs.reset();  // no rank can use what one has dropped
    if (pairs && saved.files.empty()) {
      saved.files = {add_file(pairs->own(Order::any), held.loading)};
      saved.state = static_cast<std::uint8_t>(pairs->state());
    } else if (!pairs && !held.is_used_outside) {
      saved.files.clear();
    }
    held.pin.reset();
    entry = pairs ? std::next(entry) : held_.erase(entry);
  }
  work_.unfinished = std::move(unfinished);
  directory_.commit(work_, run_);
  if (engine_.comm.any(checkpoint_requested()))
    throw stopped_at_checkpoint(checkpointing_.directory);
}

void Journal::remove_files() const {
  if (engine_.comm.is_root()) directory_.remove();
}

}  // namespace rankfold::detail

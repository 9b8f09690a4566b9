#include "rankfold/job/resuming.h"

#include <fmt/format.h>

#include <filesystem>

#include "rankfold/job/checkpoint_options.h"

namespace rankfold::detail {
namespace {

namespace fs = std::filesystem;

void refuse_graph_checkpoint(const std::string& directory, const RunIdentity& run) {
  const std::string path = directory + "/graph.h5";
  if (!fs::exists(path)) return;
  try {
    if (const Hdf5Reader file(path); file.has("run")) run.check(file);
  } catch (const DamagedData&) {
    return;  // it is no checkpoint, and is left alone
  }
}

}  // namespace

Resuming::Resuming(Engine& engine, const Settings& settings)
    : engine_(engine), has_stages_(!checked(settings.checkpointing).directory.empty()) {
  if (!has_stages_) return;
  const Checkpointing place = next_place_in(settings.checkpointing);
  const RunIdentity run = identity_of(settings);
  if (engine.comm.is_root()) refuse_graph_checkpoint(place.directory, run);
  engine.journal = &add_journal(place, run);
}

Checkpointing Resuming::next_place_in(const Checkpointing& checkpointing) {
  Checkpointing place = checked(checkpointing);
  if (place.directory.empty()) return place;
  const int use = ++uses_[fs::absolute(place.directory + "/").lexically_normal()];
  if (use > 1) place.directory += fmt::format("/program-{}", use);
  return place;
}

Journal& Resuming::add_journal(const Checkpointing& place, RunIdentity run) {
  directories_.emplace_back(engine_.comm, place.directory);
  return journals_.emplace_back(engine_, place, std::move(run));
}

bool Resuming::holds(const std::string& file) const {
  return std::ranges::any_of(
      uses_, [&](const auto& use) { return WorkDirectory::holds(use.first, file); });
}

void Resuming::remove_journals() {
  for (const Journal& journal : journals_) journal.remove_files();
  directories_.clear();
  std::error_code ignored;
  for (const Journal& journal : journals_) {
    const fs::path directory = journal.checkpointing().directory;
    if (engine_.comm.is_root() && &journal != this->journal()) fs::remove(directory, ignored);
  }
}

}  // namespace rankfold::detail

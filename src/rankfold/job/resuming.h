#pragma once

#include <deque>
#include <map>

#include "rankfold/checkpoint/directory.h"
#include "rankfold/checkpoint/journal.h"
#include "rankfold/job/public/settings.h"

namespace rankfold::detail {

// A job's checkpoint directories, and the journals in them. Everything is collective.
class Resuming : Immovable {
 public:
  // Starts the journal of the job's stages, if the settings ask for one.
  Resuming(Engine& engine, const Settings& settings);
  ~Resuming() { engine_.journal = nullptr; }

  Journal* journal() { return journals_.empty() || !has_stages_ ? nullptr : &journals_.front(); }

  // The first user of a directory gets that itself, and later ones a directory below it.
  Checkpointing next_place_in(const Checkpointing& checkpointing);
  // For a part of the job that has a place of its own.
  Journal& add_journal(const Checkpointing& place, RunIdentity run);

  bool is_used() const { return !uses_.empty(); }  // local, like the next two
  bool holds(const std::string& file) const;
  void remove_journals();  // once the job has succeeded

 private:
  Engine& engine_;
  bool has_stages_;
  std::map<std::string, int> uses_;  // by directory
  std::deque<CheckpointDirectory> directories_;
  std::deque<Journal> journals_;
};

}  // namespace rankfold::detail

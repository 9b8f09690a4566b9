#pragma once

#include <optional>

#include "rankfold/checkpoint/effects.h"
#include "rankfold/checkpoint/pairs_file.h"

namespace rankfold::detail {

// The fields of these three are the format of progress.h5.

struct SavedStage {
  std::string name;
  std::uint64_t types = 0;  // a hash of their names
  Effects effects = {};
  std::uint64_t pairs = 0;
  std::uint8_t state = 0;             // a Pairs::State
  std::vector<PairsFile> files = {};  // none if no later run needs its result

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& name& types& effects& pairs& state& files;
  }
};

struct UnfinishedStage {
  SavedStage so_far;
  std::uint64_t split_hash = 0;
  std::uint64_t done = 0;
  std::string within = {};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& so_far& split_hash& done& within;
  }
};

struct SavedWork {
  std::vector<std::uint64_t> inputs;  // their fingerprints, as the job opened them
  std::vector<SavedStage> stages;
  std::optional<UnfinishedStage> unfinished;
  std::uint64_t files_written = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& inputs& stages& unfinished& files_written;
  }
};

// The directory that holds a SavedWork and its files. It is made at the first save.
class WorkDirectory {
 public:
  WorkDirectory(Engine& engine, std::string path) : engine_(engine), path_(std::move(path)) {}

  // Whether a file lies in such a directory, within a checkpoint directory.
  static bool holds(const std::string& checkpoints, const std::string& file);
  static std::string within(const std::string& checkpoints) { return checkpoints + "/stages"; }

  const std::string& path() const { return path_; }
  std::string progress_path() const { return path_ + "/progress.h5"; }

  // These three are collective. read() names any damage, and leaves out the work that it affects.
  // It throws for another run's work.
  SavedWork read(const RunIdentity& run) const;
  PairsFile add(LocalPairs& own, Loading loading, SavedWork& work, const RunIdentity& run) const;
  // Replaces the earlier work at once, and then removes the files that it alone needed.
  void commit(const SavedWork& work, const RunIdentity& run) const;

  void remove() const;  // on rank 0

 private:
  SavedWork read_progress(const RunIdentity& run) const;
  bool is_whole(const SavedStage& stage) const;
  void create() const;
  void remove_all_but(const std::set<std::string>& needed) const;

  Engine& engine_;
  std::string path_;
};

}  // namespace rankfold::detail

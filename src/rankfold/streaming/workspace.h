#pragma once

#include <filesystem>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/streaming/arguments.h"
#include "rankfold/system/process.h"

namespace rankfold::detail::streaming {

// One rank's directory for shipped files and for its tasks. A keeper process waits for this one to
// end, however it does, and then kills the running child and removes the directory.
class Workspace : Immovable {
 public:
  Workspace(const std::string& scratch, const std::vector<Shipped>& shipped);

  const std::filesystem::path& shipped_directory() const { return shipped_; }
  // Replaces the last task's directory by a new one, with links to the shipped files.
  std::filesystem::path start_task();
  // Names the process group to kill; 0 for none.
  void watch(pid_t group) const noexcept;

 private:
  struct Keeper : Immovable {
    explicit Keeper(const std::string& directory);
    ~Keeper();
    Pipe orders;
    pid_t process;
  };

  std::filesystem::path root_;
  Keeper keeper_;
  std::filesystem::path shipped_;
  std::filesystem::path task_;
  std::uint64_t tasks_ = 0;
};

}  // namespace rankfold::detail::streaming

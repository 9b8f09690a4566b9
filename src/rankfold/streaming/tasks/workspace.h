#pragma once

#include <filesystem>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/comm/public/comm.h"
#include "rankfold/streaming/config/arguments.h"
#include "rankfold/system/process.h"

namespace rankfold::detail::streaming {

// One rank's directory for its tasks, and on a node's first rank for the shipped files. A watchdog
// process waits for this one to end, however it does, and then kills the running child and removes
// the directory.
class Workspace : Immovable {
 public:
  explicit Workspace(const std::string& scratch);

  void extract(const std::vector<Shipped>& shipped);
  void use_shipped_in(std::filesystem::path directory) { shipped_ = std::move(directory); }

  const std::filesystem::path& shipped_directory() const { return shipped_; }
  // Replaces the last task's directory by a new one, with links to the shipped files.
  std::filesystem::path start_task();
  std::filesystem::path output_directory() const { return root_ / "output"; }  // for S3
  // Names the process group to kill; 0 for none.
  void watch(pid_t group) const noexcept;

 private:
  struct Watchdog : Immovable {
    explicit Watchdog(const std::string& directory);
    ~Watchdog();
    Pipe orders;
    pid_t process;
  };

  std::filesystem::path root_;
  Watchdog watchdog_;
  std::filesystem::path shipped_;
  std::filesystem::path task_;
  std::uint64_t tasks_ = 0;
};

// Collective. Other ranks may use it, so it must last until all have finished or stopped.
std::shared_ptr<Workspace> make_workspace(Comm& comm, int first_on_node, const std::string& scratch,
                                          const std::vector<Shipped>& shipped);

}  // namespace rankfold::detail::streaming

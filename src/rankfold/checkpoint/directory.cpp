#include "rankfold/checkpoint/directory.h"

#include <filesystem>
#include <thread>

#include "rankfold/report/report.h"
#include "rankfold/system/file_status.h"

namespace rankfold::detail {

CheckpointDirectory::CheckpointDirectory(Comm& comm, const std::string& path)
    : lock_(path + "/.rankfold-lock") {
  if (!comm.is_root()) return;
  refresh_names(path + "/.rankfold-lock");
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Error("cannot write " + path + ": " + error.message());
  // The ranks of a launcher that was just killed take a moment to end.
  constexpr double seconds_to_wait = 3;
  for (const auto start = Clock::now(); !lock_.try_lock(); comm.poll()) {
    if (seconds_since(start) > seconds_to_wait) {
      throw Error("the checkpoint directory " + path +
                  " is in use by a run that is still going; wait for it, or name another");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

Error stopped_at_checkpoint(const std::string& directory) {
  return Error("stopped at a checkpoint in " + directory + "; run the same command to carry on",
               Status::checkpointed);
}

}  // namespace rankfold::detail

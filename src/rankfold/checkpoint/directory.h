#pragma once

#include <string>

#include "rankfold/comm/public/comm.h"
#include "rankfold/system/lock_file.h"

namespace rankfold::detail {

// A checkpoint directory, which one run uses at a time.
class CheckpointDirectory : Immovable {
 public:
  // Rank 0 makes and locks it. It throws if another run is using it.
  CheckpointDirectory(Comm& comm, const std::string& path);

 private:
  LockFile lock_;
};

// What all ranks throw once they have saved, after SIGUSR1.
Error stopped_at_checkpoint(const std::string& directory);

}  // namespace rankfold::detail

#pragma once

#include <string>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/system/file.h"

namespace rankfold::detail {

// Keeps other processes, on any host, from holding the same lock. The system releases it however
// this process ends. Where a file system has no locks or cannot be written, it guards nothing.
class LockFile : Immovable {
 public:
  explicit LockFile(std::string path) : path_(std::move(path)) {}
  ~LockFile();

  bool try_lock();  // false if another process holds it

 private:
  std::string path_;
  File file_;
};

}  // namespace rankfold::detail

#include "rankfold/system/lock_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "rankfold/base/public/error.h"
#include "rankfold/system/file_status.h"

namespace rankfold::detail {

LockFile::~LockFile() {
  if (file_) unlink(path_.c_str());
}

bool LockFile::try_lock() {
  File file(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666), path_);
  if (!file && (errno == EACCES || errno == EROFS)) return true;
  if (!file) throw_errno("write", path_);
  struct flock whole {};
  whole.l_type = F_WRLCK;
  if (fcntl(file.descriptor(), F_OFD_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES))
    return false;
  // Its last holder may have removed this file since it was opened.
  refresh_names(path_);
  const auto named = fresh_status(path_);
  if (!named || named->inode != fresh_status(file).inode) return false;
  file_ = std::move(file);
  return true;
}

}  // namespace rankfold::detail

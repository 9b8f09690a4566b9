#include "rankfold/system/scratch.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "rankfold/base/public/error.h"

namespace rankfold::detail {
namespace {

bool is_writable_disk(const std::string& directory) {
  struct statfs system {};
  return access(directory.c_str(), W_OK | X_OK) == 0 && statfs(directory.c_str(), &system) == 0 &&
         system.f_type != TMPFS_MAGIC && system.f_type != RAMFS_MAGIC;
}

}  // namespace

Scratch::Scratch(const std::string& chosen) : directory_(chosen) {
  if (!chosen.empty()) {
    open_file();  // fails now, not at the first spill
    return;
  }
  const char* variable = std::getenv("TMPDIR");
  const std::array usual{variable != nullptr && *variable != '\0' ? variable : "/tmp", "/tmp",
                         "/var/tmp"};
  const auto* on_disk = std::ranges::find_if(usual, is_writable_disk);
  takes_spills_ = on_disk != usual.end();
  directory_ = takes_spills_ ? *on_disk : usual[0];
}

File Scratch::open_file() const {
  const std::string name = "scratch space in " + directory_ + " (see --scratch)";
  int descriptor = open(directory_.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0) {  // NFS and Lustre lack O_TMPFILE
    std::string path = directory_ + "/.rankfold-spill-XXXXXX";
    descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) throw_errno("write", name);
    unlink(path.c_str());
  }
  return {descriptor, name};
}

File Scratch::open_spill_file() const {
  check_takes_spills();
  return open_file();
}

void Scratch::check_takes_spills() const {
  if (takes_spills_) return;
  throw Error(
      "the data exceeds --memory, and none of $TMPDIR, /tmp and /var/tmp is a writable disk on "
      "this node; name one with --scratch, or give the job more memory");
}

}  // namespace rankfold::detail

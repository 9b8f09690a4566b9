#include "rankfold/io/scratch.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cstdlib>

#include "rankfold/base/error.h"

namespace rankfold {
namespace {

bool is_writable_disk(const std::string& directory) {
  struct statfs system {};
  return access(directory.c_str(), W_OK | X_OK) == 0 && statfs(directory.c_str(), &system) == 0 &&
         system.f_type != TMPFS_MAGIC && system.f_type != RAMFS_MAGIC;
}

}  // namespace

std::string default_scratch_directory() {
  const char* chosen = std::getenv("TMPDIR");
  std::string first = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  for (const std::string& directory : {first, std::string("/tmp"), std::string("/var/tmp")}) {
    if (is_writable_disk(directory)) return directory;
  }
  return first;
}

File open_scratch_file(const std::string& directory) {
  const std::string name = "scratch space in " + directory + " (see --scratch)";
  int descriptor = open(directory.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0) {  // NFS and Lustre lack O_TMPFILE
    std::string path = directory + "/.rankfold-spill-XXXXXX";
    descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) throw_errno("write", name);
    unlink(path.c_str());
  }
  return {descriptor, name};
}

}  // namespace rankfold

// POSIX file calls that go on after short reads and writes, and throw errors that name the file.

#include "rankfold/system/file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "rankfold/base/public/error.h"
#include "rankfold/system/file_status.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail {

File File::open(const std::string& path, int flags, const std::string& name) {
  const std::string& shown = name.empty() ? path : name;
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) throw_errno((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", shown);
  return {descriptor, shown};
}

File File::copy_of(int descriptor, const std::string& name) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
  if (copy < 0) throw_errno("use", name);
  return {copy, name};
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

void File::read_at(std::uint64_t offset, char* to, std::size_t count) const {
  for (std::size_t done = 0; done < count;) {
    const ssize_t got =
        pread(descriptor_, to + done, count - done, static_cast<off_t>(offset + done));
    if (got == 0) {
      throw Error(name_ +
                  " is shorter than when the job started: it shrank, or differs between hosts");
    }
    if (got < 0 && errno != EINTR) throw_errno("read", name_);
    if (got > 0) done += static_cast<std::size_t>(got);
  }
}

std::string File::content() const {
  std::string bytes(fresh_status(*this).bytes, '\0');
  read_at(0, bytes.data(), bytes.size());
  return bytes;
}

void File::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t put = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (put < 0 && errno == EINTR) continue;
    if (put < 0) throw_errno("write", name_);
    bytes.remove_prefix(static_cast<std::size_t>(put));
    offset += static_cast<std::uint64_t>(put);
  }
}

// An NFS client may write back a whole page, and so undo a neighbour's bytes, unless it holds a
// lock on just its range.
void File::write_shared(std::uint64_t offset, std::string_view bytes) const {
  struct statfs system {};
  const bool nfs = fstatfs(descriptor_, &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
  const auto set_lock = [&](short type) {
    struct flock range {};
    range.l_type = type;
    range.l_start = static_cast<off_t>(offset);
    range.l_len = static_cast<off_t>(bytes.size());
    if (nfs && fcntl(descriptor_, F_SETLKW, &range) != 0) throw_errno("lock", name_);
  };
  if (bytes.empty()) return;
  set_lock(F_WRLCK);
  write_at(offset, bytes);
  set_lock(F_UNLCK);
  start_sync(offset, bytes.size());
}

void File::start_sync(std::uint64_t offset, std::size_t count) const {
  sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(count),
                  SYNC_FILE_RANGE_WRITE);
}

void File::write(std::string_view bytes) const {
  if (!write_while_read(bytes)) throw_errno("write", name_);
}

bool File::write_while_read(std::string_view bytes) const {
  while (!bytes.empty()) {
    throw_if_interrupted();
    const ssize_t put = ::write(descriptor_, bytes.data(), bytes.size());
    if (put >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(put));
    } else if (errno == EPIPE) {
      return false;
    } else if (errno == EAGAIN) {
      pollfd wanted{descriptor_, POLLOUT, 0};
      poll(&wanted, 1, 100);
    } else if (errno != EINTR) {
      throw_errno("write", name_);
    }
  }
  return true;
}

void File::enlarge_pipe() const { fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20); }

void File::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) throw_errno("write", name_);
}

}  // namespace rankfold::detail

#include "rankfold/system/file_status.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <filesystem>

#include "rankfold/base/public/error.h"

namespace rankfold::detail {
namespace {

std::optional<FileStatus> status_at(int directory, const char* path, int flags) {
  struct statx found {};
  if (statx(directory, path, flags | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &found) != 0)
    return std::nullopt;
  return FileStatus{found.stx_mode, found.stx_size,
                    found.stx_mtime.tv_sec * 1'000'000'000 + found.stx_mtime.tv_nsec, found.stx_ino,
                    makedev(found.stx_dev_major, found.stx_dev_minor)};
}

}  // namespace

std::optional<FileStatus> fresh_status(const std::string& path) {
  return status_at(AT_FDCWD, path.c_str(), 0);
}

FileStatus fresh_status(const File& file) {
  const auto status = status_at(file.descriptor(), "", AT_EMPTY_PATH);
  if (!status) throw_errno("read", file.name());
  return *status;
}

// A client drops the names in a directory once it learns that the directory has changed.
void refresh_names(const std::string& path) {
  std::filesystem::path directory = ".";
  for (const auto& name : std::filesystem::path(path)) {
    fresh_status(directory);
    directory /= name;
  }
}

}  // namespace rankfold::detail

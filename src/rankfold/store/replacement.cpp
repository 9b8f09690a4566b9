#include "rankfold/store/replacement.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <random>

#include "rankfold/base/public/error.h"
#include "rankfold/system/file.h"

namespace rankfold::detail {

namespace fs = std::filesystem;

std::string hidden_name_beside(const std::string& path) {
  std::random_device random;
  const std::string name = fs::path(path).filename();
  return fs::path(path).replace_filename(
      fmt::format(".{}.{:08x}{:08x}.tmp", name.substr(0, 100), random(), random()));
}

Replacement::Replacement(std::string hidden, std::string path, std::string name,
                         FunctionRef<void()> check_replaceable)
    : hidden_(std::move(hidden)), path_(std::move(path)), name_(std::move(name)) {
  if (take_free_name()) return;
  check_replaceable();
  replace();
}

Replacement::~Replacement() {
  if (kept_) return;
  const std::string aside = hidden_name_beside(path_);
  std::rename(path_.c_str(), aside.c_str());
  // If it cannot go back, it must at least not be taken for the unfinished one, and removed.
  if (!earlier_.empty() && std::rename(earlier_.c_str(), path_.c_str()) != 0)
    std::rename(earlier_.c_str(), hidden_name_beside(path_).c_str());
  std::error_code ignored;
  fs::remove_all(aside, ignored);
}

// Another run may get there first. link() for a file, and rename() for a directory, refuse to
// replace its result even on NFS.
bool Replacement::take_free_name() {
  if (!fs::is_directory(hidden_)) {
    if (link(hidden_.c_str(), path_.c_str()) == 0) return true;
    // NFS reports a link as failed if it had to ask twice.
    if (errno == EEXIST || fs::exists(path_)) return fs::equivalent(hidden_, path_);
  }
  if (std::rename(hidden_.c_str(), path_.c_str()) == 0) return true;
  if (errno != ENOTEMPTY && errno != EEXIST) throw_errno("write", name_);
  return false;
}

void Replacement::replace() {
  if (renameat2(AT_FDCWD, hidden_.c_str(), AT_FDCWD, path_.c_str(), RENAME_EXCHANGE) == 0) {
    earlier_ = hidden_;
    return;
  }
  // Network file systems cannot exchange. With a link, a file's name is at least never missing.
  earlier_ = hidden_name_beside(path_);
  const bool linked = link(path_.c_str(), earlier_.c_str()) == 0;
  if (!linked && std::rename(path_.c_str(), earlier_.c_str()) != 0) throw_errno("replace", name_);
  if (std::rename(hidden_.c_str(), path_.c_str()) == 0) return;
  const int cause = errno;
  const int undone =
      linked ? unlink(earlier_.c_str()) : std::rename(earlier_.c_str(), path_.c_str());
  errno = cause;
  throw_errno("replace", undone == 0 ? name_ : name_ + " (the earlier one is " + earlier_ + ")");
}

void Replacement::sync() const {
  for (const fs::path& directory : {fs::path(path_), fs::path(path_).parent_path()}) {
    const File file(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), name_);
    if (file) file.sync();
  }
}

void Replacement::keep() {
  kept_ = true;
  std::error_code ignored;
  if (!earlier_.empty()) fs::remove_all(earlier_, ignored);
}

}  // namespace rankfold::detail

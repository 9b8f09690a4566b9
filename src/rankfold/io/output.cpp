#include "rankfold/io/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <random>
#include <thread>
#include <tuple>

#include "rankfold/base/strings.h"

namespace rankfold {
namespace {

namespace fs = std::filesystem;

std::string hidden_name_beside(const fs::path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format(".{}.{:08x}{:08x}.tmp",
                                          path.filename().string().substr(0, 100), random(),
                                          random());
}

[[noreturn]] void refuse_existing(const std::string& name) {
  throw Error(name + " already exists; add --overwrite to replace it");
}

// Where a chain of links ends, whether or not anything is there yet.
fs::path resolve(fs::path path) {
  for (int links = 0; links < 40 && fs::is_symlink(path); ++links) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return fs::weakly_canonical(fs::absolute(path));
}

}  // namespace

std::string part_name(std::uint64_t number, Codec codec) {
  return fmt::format("part-{:05}{}", number, extension_of(codec));
}

std::string local_path(const std::string& given) {
  for (const std::string_view prefix : {"file://localhost/", "file:///", "file:/"}) {
    if (given.starts_with(prefix) && given[prefix.size()] != '/')
      return given.substr(prefix.size() - 1);
  }
  if (given.starts_with("file://")) return given.substr(7);
  const std::size_t colon = given.find("://");
  if (colon != npos && colon > 0 && given.find('/') > colon) {
    throw UsageError(given +
                     " is not a local path; copy the data to a file system that all ranks see");
  }
  return given;
}

Output::Output(Comm& comm, OutputOptions options) : comm_(comm), options_(std::move(options)) {
  if (options_.path.empty() || options_.path == "-" || options_.path == "/dev/stdout") {
    name_ = "standard output";
    return;
  }
  name_ = local_path(options_.path);
  if (!name_.ends_with('/') && codec_by_extension(name_) != Codec::none) {
    if (options_.codec != Codec::none && options_.codec != codec_by_extension(name_)) {
      throw UsageError("--compress disagrees with the name " + name_);
    }
    options_.codec = codec_by_extension(name_);
  }
  if (comm.is_root()) inspect();
  std::tie(path_, kind_, exists_) = comm.broadcast(std::tuple(path_, kind_, exists_));
}

Output::Output(Output& directory, const std::string& name)
    : comm_(directory.comm_),
      options_{.path = name, .codec = directory.codec()},
      name_(fs::path(directory.name_) / name),
      kind_(Kind::file),
      parent_(&directory) {}

Output::~Output() {
  if (staged_.empty() || parent_ != nullptr) return;
  const auto remove = [path = staged_] {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  };
  std::uncaught_exceptions() > 0 ? comm_.clean_up_later(remove) : remove();
}

void Output::inspect() {
  std::string bare = name_;
  while (bare.size() > 1 && bare.ends_with('/')) bare.pop_back();
  kind_ = name_.ends_with('/') ? Kind::directory : Kind::file;
  std::error_code ignored;
  const fs::file_status status = fs::status(bare, ignored);
  if (kind_ == Kind::file &&
      (fs::is_other(status) || bare.starts_with("/dev/fd/") || bare == "/dev/stderr")) {
    kind_ = Kind::stream;  // a device or a pipe must not be renamed over
    path_ = bare;
    return;
  }
  path_ = resolve(bare);
  if (options_.create_parents) fs::create_directories(fs::path(path_).parent_path(), ignored);
  if (access(fs::path(path_).parent_path().c_str(), W_OK | X_OK) != 0) throw_errno("write", name_);
  exists_ = fs::exists(status);
  if (exists_) check_replaceable();
}

void Output::check_replaceable() const {
  const bool directory = fs::is_directory(path_);
  if (directory && kind_ == Kind::file) {
    throw Error(name_ + " is a directory; name a file, or end the path with / to write parts");
  }
  if (!options_.overwrite) refuse_existing(name_);
  if (!directory && kind_ == Kind::directory)
    throw Error(name_ + " is a file, not a job's directory");
  if (!directory || fs::is_empty(path_)) return;
  const auto is_ours = [&](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    const auto named = [&](const std::string& member) { return name.starts_with(member); };
    return entry.is_regular_file() &&
           (name == "_SUCCESS" || named("part-") || (named(".") && name.ends_with(".crc")) ||
            std::ranges::any_of(options_.members, [&](const std::string& member) {
              return name == member + std::string(extension_of(codec_by_extension(name)));
            }));
  };
  if (!fs::exists(path_ + "/_SUCCESS") ||
      !std::all_of(fs::directory_iterator(path_), fs::directory_iterator(), is_ours)) {
    throw Error(name_ +
                " holds files that are not a job's output, so --overwrite will not replace it");
  }
}

const std::string& Output::stage() {
  if (!staged_.empty()) return staged_;
  // Every rank learns the name before it exists, so any that survives can remove it.
  staged_ = parent_ != nullptr
                ? parent_->stage() + "/" + options_.path + std::string(extension_of(codec()))
                : comm_.broadcast(comm_.is_root() ? hidden_name_beside(path_) : "");
  if (comm_.is_root()) {
    if (kind_ == Kind::file) {
      File::open(staged_, O_WRONLY | O_CREAT | O_EXCL, name_);
    } else if (mkdir(staged_.c_str(), 0777) != 0) {
      throw_errno("write", name_);
    }
    struct stat old {};
    if (exists_ && stat(path_.c_str(), &old) == 0) {  // what was private stays private
      chmod(staged_.c_str(), (old.st_mode & 07777) | (kind_ == Kind::file ? 0600 : 0700));
    }
  }
  comm_.barrier();
  // Listing a directory makes an NFS client forget that it once found nothing there.
  const fs::directory_iterator refresh(fs::path(staged_).parent_path());
  if (!fs::exists(staged_)) {
    throw Error(fmt::format("rank {} cannot see the directory of {}; write to a shared file system",
                            comm_.rank(), name_));
  }
  return staged_;
}

File Output::open_stream() const {
  return path_.empty() ? File::copy_of(STDOUT_FILENO, name_)
                       : File::open(path_, O_WRONLY | O_APPEND, name_);
}

// Open MPI 5's launcher (PMIx 5.0.8) moves a half-forwarded line of standard output to standard
// error, if a message overtakes the line's rest. Its terminal cannot tell when all has been read.
void Output::end_stream() const {
  if (path_.empty() && std::getenv("PRTE_LAUNCHED") != nullptr)
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
}

void Output::write_small(std::string_view content) {
  if (kind_ != Kind::stream) stage();
  if (!comm_.is_root()) return;
  const File file = kind_ == Kind::stream ? open_stream() : File::open(staged_, O_WRONLY, name_);
  const auto compressor =
      Compressor::create(codec(), [&](std::string_view bytes) { file.write(bytes); });
  compressor->write(content);
  compressor->finish();
  kind_ == Kind::stream ? end_stream() : file.sync();
}

void Output::publish() {
  if (staged_.empty() || parent_ != nullptr) return;
  comm_.barrier();
  if (comm_.is_root()) {
    if (kind_ == Kind::directory) File::open(staged_ + "/_SUCCESS", O_WRONLY | O_CREAT, name_);
    rename_into_place();
  }
  comm_.barrier();
}

// Another run may have got there first. link() for a file, and rename() for a directory that is
// not empty, refuse to replace it even on NFS.
void Output::rename_into_place() {
  const char* from = staged_.c_str();
  const char* to = path_.c_str();
  if (kind_ == Kind::file && !options_.overwrite) {
    if (link(from, to) == 0) return;
    if (fs::exists(path_)) refuse_existing(name_);  // else this file system has no links
  }
  if (rename(from, to) == 0) return;
  if (errno != ENOTEMPTY && errno != EEXIST) throw_errno("write", name_);
  check_replaceable();
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0) return;
  const std::string old = hidden_name_beside(path_);  // network file systems cannot exchange
  if (rename(to, old.c_str()) != 0) throw_errno("replace", name_);
  if (rename(from, to) != 0)
    throw_errno("replace", name_ + " (the earlier one is now " + old + ")");
  staged_ = old;
}

}  // namespace rankfold

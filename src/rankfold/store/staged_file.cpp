// A staged output on a file system: written under a hidden name beside its place, and renamed at
// the commit.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "rankfold/base/public/strings.h"
#include "rankfold/base/require.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/store/file_store.h"
#include "rankfold/store/replacement.h"
#include "rankfold/system/file_status.h"

namespace rankfold::detail {
namespace {

namespace fs = std::filesystem;

// Where a chain of links ends, whether or not anything is there yet.
fs::path resolve(fs::path path) {
  for (int links = 0; links < 40 && fs::is_symlink(path); ++links) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return fs::weakly_canonical(fs::absolute(path));
}

class FileWriter final : public RangeWriter {
 public:
  explicit FileWriter(File file) : file_(std::move(file)) {}

  void write_at(std::uint64_t offset, std::string_view bytes) override {
    file_.write_shared(offset, bytes);
  }
  void finish() override {
    file_.sync();
    file_ = File();  // an NFS client keeps stale pages of a file while it has it open for writing
  }

 private:
  File file_;
};

// It is written under a hidden name beside its place.
class StagedFile final : public StagedOutput {
 public:
  StagedFile(Comm& comm, StagingOptions options)
      : comm_(comm),
        options_(std::move(options)),
        name_(options_.name),
        is_directory_(name_.ends_with('/')) {
    if (comm.is_root()) inspect();
    std::tie(place_, exists_) = comm.broadcast(std::pair(place_, exists_));
  }

  ~StagedFile() override {
    if (hidden_.empty()) return;
    const auto remove = [path = hidden_] {
      std::error_code ignored;
      fs::remove_all(path, ignored);
    };
    std::uncaught_exceptions() > 0 ? comm_.agreement().clean_up_later(remove) : remove();
  }

  const std::string& place() const override { return place_; }
  bool replaces_something() const override { return exists_; }

  void start() override {
    if (!hidden_.empty()) return;
    // Every rank learns the name before it exists, so any that survives can remove it.
    hidden_ = comm_.broadcast(comm_.is_root() ? hidden_name_beside(place_) : "");
    if (comm_.is_root()) create();
    comm_.barrier();
    if (!fresh_status(hidden_)) refresh_names(hidden_);
    if (!fresh_status(hidden_)) {
      throw Error(
          fmt::format("rank {} cannot see the directory of {}; write to a shared file system",
                      comm_.rank(), name_));
    }
  }

  std::unique_ptr<RangeWriter> open(const std::string& member) override {
    require(is_directory_ != member.empty(), "a member is named for a directory, and only then");
    for (std::size_t slash = member.find('/'); slash != npos; slash = member.find('/', slash + 1))
      make_folder(member.substr(0, slash));
    const int flags = O_WRONLY | (is_directory_ ? O_CREAT : 0);
    return std::make_unique<FileWriter>(File::open(path_of(member), flags, name_ + member));
  }

  std::optional<std::string> local_path(const std::string& member) const override {
    return path_of(member);
  }

  // On another NFS client the hidden name still leads to the result after it has been renamed.
  void leave() override { hidden_.clear(); }

  std::unique_ptr<Commit> commit() override {
    if (is_directory_ && options_.marks_success)
      File::open(path_of("_SUCCESS"), O_WRONLY | O_CREAT, name_);
    auto replacement =
        std::make_unique<Replacement>(path_of(""), place_, name_, [this] { check_replaceable(); });
    replacement->sync();
    return replacement;
  }

 private:
  std::string path_of(const std::string& member) const {
    require(!hidden_.empty(), "the staged output has been started");
    return member.empty() ? hidden_ : hidden_ + "/" + member;
  }

  // Another rank may be making it too.
  void make_folder(const std::string& folder) const {
    const std::string path = path_of(folder);
    if (mkdir(path.c_str(), 0777) == 0) return;
    if (errno != EEXIST) throw_errno("write", name_ + folder);
    if (!fresh_status(path)) refresh_names(path);
  }

  void inspect() {
    std::string bare = name_;
    while (bare.size() > 1 && bare.ends_with('/')) bare.pop_back();
    refresh_names(bare);
    place_ = resolve(bare);
    const fs::path parent = fs::path(place_).parent_path();
    std::error_code ignored;
    if (options_.create_parents) fs::create_directories(parent, ignored);
    if (access(parent.c_str(), W_OK | X_OK) != 0) throw_errno("write", name_);
    exists_ = fs::exists(place_, ignored);
    if (exists_) check_replaceable();
  }

  void check_replaceable() const {
    const bool directory = fs::is_directory(place_);
    if (directory && !is_directory_)
      throw Error(name_ + " is a directory; name a file, or end the path with / to write parts");
    if (!options_.overwrite &&
        (options_.is_earlier_one == nullptr || !options_.is_earlier_one(place_)))
      throw Error(name_ + " already exists; add --overwrite to replace it");
    if (!directory && is_directory_) throw Error(name_ + " is a file, not a job's directory");
    if (!directory || fs::is_empty(place_)) return;
    const auto is_ours = [&](const fs::directory_entry& entry) {
      const std::string name = entry.path().lexically_relative(place_);
      if (entry.is_directory()) return !entry.is_symlink() && options_.may_hold(name + "/_SUCCESS");
      return entry.is_regular_file() && options_.may_hold(name);
    };
    if (!fs::exists(place_ + "/_SUCCESS") ||
        !std::all_of(fs::recursive_directory_iterator(place_), fs::recursive_directory_iterator(),
                     is_ours)) {
      throw Error(name_ +
                  " holds files that are not a job's output, so --overwrite will not replace it");
    }
  }

  void create() const {
    if (!is_directory_) {
      File::open(hidden_, O_WRONLY | O_CREAT | O_EXCL, name_);
    } else if (mkdir(hidden_.c_str(), 0777) != 0) {
      throw_errno("write", name_);
    }
    const auto old = exists_ ? fresh_status(place_) : std::nullopt;
    // What was private stays private.
    if (old) chmod(hidden_.c_str(), (old->mode & 07777) | (is_directory_ ? 0700 : 0600));
  }

  Comm& comm_;
  StagingOptions options_;
  std::string name_;
  bool is_directory_;
  std::string place_;
  bool exists_ = false;
  std::string hidden_;
};

}  // namespace

std::unique_ptr<StagedOutput> FileStore::stage_output(Comm& comm, StagingOptions options) const {
  options.name = local_path(options.name);
  return std::make_unique<StagedFile>(comm, std::move(options));
}

}  // namespace rankfold::detail

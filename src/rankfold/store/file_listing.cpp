// Expands directories and globs on a file system, with Hadoop's rules for hidden names.

#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>

#include "rankfold/base/public/strings.h"
#include "rankfold/store/file_store.h"
#include "rankfold/store/s3/place.h"
#include "rankfold/store/table_folders.h"
#include "rankfold/system/file_status.h"

namespace rankfold::detail {
namespace {

namespace fs = std::filesystem;

// Of a path that may end in a slash.
std::string last_name_in(const fs::path& path) {
  return (path.has_filename() ? path : path.parent_path()).filename();
}

class Lister {
 public:
  explicit Lister(const ListOptions& options) : options_(options) {}

  std::vector<InputFile> files;
  std::vector<std::string> starts;  // what was named or matched

  void add_argument(const std::string& path) {
    if (refreshed_.insert(fs::path(path).parent_path()).second) refresh_names(path);
    std::error_code ignored;
    if (path == "-") {
      files.push_back({.path = path, .pipe = true});
    } else if (!is_glob(path) || fs::exists(path, ignored)) {
      add(path);
    } else {
      for (const std::string& match : matches_of(path)) {
        if (!options_.is_own(match)) add(match);
      }
    }
  }

 private:
  static std::vector<std::string> matches_of(const std::string& pattern) {
    std::vector<std::string> matches = glob_matches(pattern);
    if (!is_hidden(last_name_in(pattern))) {
      std::erase_if(matches, [](const std::string& path) { return is_hidden(last_name_in(path)); });
    }
    if (matches.empty()) throw Error("no file matches " + pattern);
    return matches;
  }

  void add(const std::string& path) {
    const auto status = fresh_status(path);
    if (!status) throw_errno("read", path);
    if (S_ISDIR(status->mode)) {
      add_directory(path, {status->device, status->inode});
      return;
    }
    // These paths mean something else in each process.
    const bool pipe = !S_ISREG(status->mode) || path == "/dev/stdin" ||
                      path.starts_with("/dev/fd/") || path.starts_with("/proc/");
    if (pipe && !open_directories_.empty()) {
      throw Error(path + " is not a regular file; to read it, name it as an input of its own");
    }
    if (!pipe && open_directories_.empty()) starts.push_back(path);
    files.push_back({path, pipe ? 0 : status->bytes, status->modified_ns, pipe, status->inode});
  }

  void add_directory(const std::string& path, std::pair<dev_t, ino_t> identity) {
    if (std::ranges::count(open_directories_, identity) > 0) return;  // a link to a parent
    open_directories_.push_back(identity);
    const auto first = static_cast<std::ptrdiff_t>(files.size());
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
      if (!options_.shows_hidden) refuse_table_log(entry.path().native());
      if (!options_.shows_hidden && is_hidden(entry.path().filename().string())) continue;
      if (options_.is_own(entry.path())) continue;
      options_.check_entry(entry.path());
      if (options_.enters_subdirectories || !entry.is_directory()) add(entry.path());
    }
    if (error) throw Error("cannot read " + path + ": " + error.message());
    open_directories_.pop_back();
    if (!open_directories_.empty()) return;
    std::ranges::sort(files.begin() + first, files.end(), {}, &InputFile::path);
    if (std::ssize(files) == first && !fs::exists(path + "/_SUCCESS", error))
      options_.on_empty(path);
    starts.push_back(path + "/");
  }

  const ListOptions& options_;
  std::set<std::string> refreshed_;  // directories
  std::vector<std::pair<dev_t, ino_t>> open_directories_;
};

}  // namespace

std::string local_path(const std::string& given) {
  for (const std::string_view prefix : {"file://localhost/", "file:///", "file:/"}) {
    if (given.starts_with(prefix) && given[prefix.size()] != '/')
      return given.substr(prefix.size() - 1);
  }
  if (given.starts_with("file://")) return given.substr(7);
  if (s3::has_scheme(given)) {
    throw UsageError(s3::ObjectPath::of(given).name() +
                     " is not a local path; S3 is for jobs' inputs, side files and outputs");
  }
  const std::size_t colon = given.find("://");
  // Hadoop also writes these with one slash.
  const bool names_cluster = std::ranges::any_of(
      std::array{"hdfs:/", "webhdfs:/", "viewfs:/", "maprfs:/", "gs:/"},
      [&](const char* scheme) { return ascii_lower(given).starts_with(scheme); });
  if (names_cluster || (colon != npos && colon > 0 && given.find('/') > colon)) {
    throw UsageError(given +
                     " is not a local path; copy the data to a file system that all ranks see");
  }
  return given;
}

bool is_glob(std::string_view path) { return path.find_first_of("*?[{") != npos; }

std::vector<std::string> glob_matches(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  glob(pattern.c_str(), GLOB_BRACE | GLOB_NOSORT | GLOB_PERIOD, nullptr, &found);
  std::set<std::string> matches(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::erase_if(matches, [&](const std::string& path) {
    const std::string name = last_name_in(path);
    return (name == "." || name == "..") && name != last_name_in(pattern);
  });
  return {matches.begin(), matches.end()};
}

std::vector<InputFile> FileStore::list(std::span<const std::string> names,
                                       const ListOptions& options) const {
  Lister lister(options);
  for (const std::string& name : names) lister.add_argument(local_path(name));
  if (!options.shows_hidden) refuse_files_of_tables(*this, lister.starts);
  return std::move(lister.files);
}

std::vector<std::string> FileStore::first_names_in(const std::string& folder) const {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    names.push_back(entry.path().filename());
    if (names.size() == 1000) break;
  }
  return names;
}

std::string FileStore::absolute(const std::string& name) const {
  return fs::absolute(name).lexically_normal();
}

bool FileStore::would_replace(const std::string& place, const InputFile& file) const {
  const std::string path = file.path == "-" ? "/dev/stdin" : file.path;
  std::error_code ignored;
  return fs::is_directory(place) ? fs::canonical(path, ignored).string().starts_with(place + "/")
                                 : fs::equivalent(path, place, ignored);
}

}  // namespace rankfold::detail

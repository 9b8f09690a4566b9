#include "rankfold/output/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <thread>
#include <tuple>

#include "rankfold/base/public/strings.h"
#include "rankfold/comm/launcher.h"
#include "rankfold/store/replacement.h"
#include "rankfold/system/file_status.h"

namespace rankfold {
namespace {

namespace fs = std::filesystem;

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
  refresh_names(bare);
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
  if (!options_.overwrite &&
      (options_.is_earlier_one == nullptr || !options_.is_earlier_one(path_)))
    throw Error(name_ + " already exists; add --overwrite to replace it");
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
  if (!fresh_status(staged_)) refresh_names(staged_);
  if (!fresh_status(staged_)) {
    throw Error(fmt::format("rank {} cannot see the directory of {}; write to a shared file system",
                            comm_.rank(), name_));
  }
  return staged_;
}

void Output::write_stream(std::string_view bytes) {
  if (!stream_) {
    stream_ = path_.empty() ? File::copy_of(STDOUT_FILENO, name_)
                            : File::open(path_, O_WRONLY | O_APPEND, name_);
  }
  if (!path_.empty()) return stream_.write(bytes);
  if (!reader_has_gone_) reader_has_gone_ = !stream_.write_while_read(bytes);
}

// Open MPI 5's launcher (PMIx 5.0.8) moves a half-forwarded line of standard output to standard
// error, if a message overtakes the line's rest. Its terminal cannot tell when all has been read.
void Output::end_stream() const {
  if (path_.empty() && behind_mpirun() && std::getenv("PRTE_LAUNCHED") != nullptr)
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
}

void Output::write_small(std::string_view content) {
  if (kind_ != Kind::stream) stage();
  if (!comm_.is_root()) return;
  const File file = kind_ == Kind::stream ? File() : File::open(staged_, O_WRONLY, name_);
  const auto compressor = Compressor::create(
      codec(), [&](std::string_view bytes) { file ? file.write(bytes) : write_stream(bytes); });
  compressor->write(content);
  compressor->finish();
  kind_ == Kind::stream ? end_stream() : file.sync();
}

void Output::publish(const std::vector<Output*>& outputs) {
  Comm& comm = outputs.front()->comm_;
  // On another NFS client the hidden name still leads to the result after it has been renamed, so
  // from here on only rank 0 may remove it.
  for (Output* output : outputs) {
    if (!comm.is_root()) output->staged_.clear();
  }
  comm.barrier();
  std::deque<Replacement> replacements;
  for (const Output* output : outputs) {
    if (output->staged_.empty() || output->parent_ != nullptr) continue;
    if (output->kind_ == Kind::directory)
      File::open(output->staged_ + "/_SUCCESS", O_WRONLY | O_CREAT, output->name_);
    replacements.emplace_back(output->staged_, output->path_, output->name_,
                              [&] { output->check_replaceable(); });
  }
  for (const Replacement& replacement : replacements) replacement.sync();
  for (Replacement& replacement : replacements) replacement.keep();
  comm.barrier();
}

}  // namespace rankfold

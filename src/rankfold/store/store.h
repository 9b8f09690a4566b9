#pragma once

// Where bytes live. Inputs and outputs reach them through this interface alone. Every failure
// throws an Error that names the file.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/public/comm.h"
#include "rankfold/system/scratch.h"

namespace rankfold::detail {

struct InputFile {
  std::string path;
  std::uint64_t bytes = 0;
  std::int64_t modified_ns = 0;
  bool pipe = false;  // read once, by rank 0; "-" is standard input
  std::uint64_t inode = 0;
  std::uint64_t mark = 0;    // see Store::mark()
  std::string version = {};  // of an object, its ETag

  bool is_standard_input() const { return path == "-" || path == "/dev/stdin"; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& path& bytes& modified_ns& pipe& inode& mark& version;
  }
};

// Whether a path is a file that the job itself keeps, such as its checkpoint.
using IsOwnFile = std::function<bool(const std::string&)>;

struct ListOptions {
  IsOwnFile is_own = [](const std::string&) { return false; };
  bool enters_subdirectories = true;
  bool shows_hidden = false;  // names within a directory that start with . or _
  // May throw for an entry of a directory, before it is opened or entered.
  std::function<void(const std::string&)> check_entry = [](const std::string&) {};
  // For a directory that has no file to read, unless a job has marked it as its whole output.
  std::function<void(const std::string&)> on_empty = [](const std::string&) {};
};

// A range that will be read in order.
struct ReadAhead {
  static constexpr std::size_t least_memory = 4 * mib;  // what a reader may take unasked

  std::uint64_t begin;
  std::uint64_t end;
  std::size_t memory = least_memory;
  bool is_sure = true;  // else the reading may stop early
};

// One listed file.
class RangeReader : Immovable {
 public:
  virtual ~RangeReader() = default;
  // A store that is far away starts fetching. It replaces what was expected before.
  virtual void expect(const ReadAhead& /*ahead*/) const {}
  // The range must lie within the listed size.
  virtual void read_at(std::uint64_t offset, char* to, std::size_t count) const = 0;
  // Throws if what was read may not be what was listed.
  virtual void check_unchanged() const = 0;
};

// One file of a staged output. Ranks may write ranges that do not overlap at the same time.
class RangeWriter : Immovable {
 public:
  virtual ~RangeWriter() = default;
  virtual void write_at(std::uint64_t offset, std::string_view bytes) = 0;
  virtual void finish() = 0;  // only then are the bytes safe, and seen by other ranks
};

// A staged output that has been given its name. Unless it is kept, destroying it undoes that.
class Commit : Immovable {
 public:
  virtual ~Commit() = default;
  virtual void keep() = 0;  // does not fail
};

// From a commit that another writer has disturbed. The staged output may be sent and committed
// again.
class WriteConflict : public Error {
 public:
  using Error::Error;
};

// Collective. Calls `produce`, and gives each item that it posts to `receive` on that rank.
using Post = FunctionRef<void(std::size_t rank, std::string_view item)>;
using Exchange =
    FunctionRef<void(FunctionRef<void(Post)> produce, FunctionRef<void(std::string_view)> receive)>;

// A file, or a directory of files, that nobody sees before its commit. Destroying it removes
// whatever was not committed.
class StagedOutput : Immovable {
 public:
  virtual ~StagedOutput() = default;
  virtual const std::string& place() const = 0;  // the canonical name of its final place
  virtual bool replaces_something() const = 0;
  virtual bool can_be_undone() const { return true; }  // its commit

  virtual void start() = 0;  // collective, and before the two below
  // `member` names a file of a directory, and is empty for a staged output that is one file.
  virtual std::unique_ptr<RangeWriter> open(const std::string& member) = 0;
  // For other programs, where the store is a file system.
  virtual std::optional<std::string> local_path(const std::string& member) const = 0;
  // Collective, after the last write: what a store that is far away has yet to do. A second call
  // does it all anew.
  virtual void send(Exchange /*exchange*/) {}

  // Every rank but 0 calls leave(); after a barrier, rank 0 calls commit().
  virtual void leave() = 0;
  virtual std::unique_ptr<Commit> commit() = 0;
};

struct StagingOptions {
  std::string name;  // a final slash means a directory
  bool overwrite = false;
  bool create_parents = false;
  bool marks_success = true;  // of a directory, by an empty file _SUCCESS
  // Whether a directory may hold a file of this name. Others protect it from being replaced.
  std::function<bool(const std::string&)> is_member = nullptr;
  // Recognizes a file that may be replaced without `overwrite`.
  bool (*is_earlier_one)(const std::string& path) = nullptr;
  const Scratch* scratch = nullptr;

  // Whether a job may have put a file of this name into the directory. It may lie in key=value
  // folders.
  bool may_hold(const std::string& file) const {
    if (const std::size_t slash = file.find('/'); slash != std::string::npos)
      return file.find('=') < slash && may_hold(file.substr(slash + 1));
    const bool is_hadoops_checksum = file.starts_with('.') && file.ends_with(".crc");
    return file == "_SUCCESS" || is_hadoops_checksum || is_member(file);
  }
};

class Store : Immovable {
 public:
  virtual ~Store() = default;

  virtual bool is_local() const = 0;  // a file system, whose paths other programs can open
  virtual std::string absolute(const std::string& name) const = 0;  // the same from anywhere

  // Expands directories and globs, each in byte order of path and without the job's own files.
  virtual std::vector<InputFile> list(std::span<const std::string> names,
                                      const ListOptions& options) const = 0;
  // Up to a thousand, hidden ones too. None if the folder is missing or may not be listed.
  virtual std::vector<std::string> first_names_in(const std::string& folder) const = 0;
  // A hash of the file's ends, by which open() tells a file that has only grown from one that was
  // rewritten. Some rank computes it right after the listing.
  virtual std::uint64_t mark(const InputFile& file, int rank) const = 0;
  virtual std::unique_ptr<RangeReader> open(const InputFile& file) const = 0;

  // Whether replacing what is at a staged output's place would destroy a file of this store.
  virtual bool would_replace(const std::string& place, const InputFile& file) const = 0;
  // Collective. Checks now what would otherwise fail after the work.
  virtual std::unique_ptr<StagedOutput> stage_output(Comm& comm, StagingOptions options) const = 0;
};

// By the name's scheme. Throws a UsageError for one that no store has.
const Store& store_of(const std::string& name);

// Without file://. Throws as store_of() does.
std::string plain_name(const std::string& given);

// Throws if replacing what is at a staged output's place would destroy one of `files`.
void check_not_input(const std::string& place, const std::vector<InputFile>& files);

// Where the listing of a name begins: the directory that it is, or that its glob starts in.
std::string root_of(const std::string& name);

// Lists each name in its store.
std::vector<InputFile> list_inputs(const std::vector<std::string>& names,
                                   const ListOptions& options = {});

}  // namespace rankfold::detail

#pragma once

// Where bytes live. Inputs and outputs reach them through this interface alone. Every failure
// throws an Error that names the file.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rankfold/comm/public/comm.h"

namespace rankfold::detail {

struct InputFile {
  std::string path;
  std::uint64_t bytes = 0;
  std::int64_t modified_ns = 0;
  bool pipe = false;  // read once, by rank 0; "-" is standard input
  std::uint64_t inode = 0;
  std::uint64_t mark = 0;  // see Store::mark()

  bool is_standard_input() const { return path == "-" || path == "/dev/stdin"; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& path& bytes& modified_ns& pipe& inode& mark;
  }
};

// Whether a path is a file that the job itself keeps, such as its checkpoint.
using IsOwnFile = std::function<bool(const std::string&)>;

struct ListOptions {
  IsOwnFile is_own = [](const std::string&) { return false; };
  bool enters_subdirectories = true;
  // May throw for an entry of a directory, before it is opened or entered.
  std::function<void(const std::string&)> check_entry = [](const std::string&) {};
};

// One listed file.
class RangeReader : Immovable {
 public:
  virtual ~RangeReader() = default;
  // The range must lie within the listed size.
  virtual void read_at(std::uint64_t offset, char* to, std::size_t count) const = 0;
  // Throws if what was read may not be what was listed.
  virtual void check_unchanged() const = 0;
};

// One file of a draft. Ranks may write ranges that do not overlap at the same time.
class RangeWriter : Immovable {
 public:
  virtual ~RangeWriter() = default;
  virtual void write_at(std::uint64_t offset, std::string_view bytes) = 0;
  virtual void finish() = 0;  // only then are the bytes safe, and seen by other ranks
};

// A draft that has been given its name. Unless it is kept, destroying it undoes that.
class Commit : Immovable {
 public:
  virtual ~Commit() = default;
  virtual void keep() = 0;  // does not fail
};

// A file, or a directory of files, that nobody sees before its commit. Destroying it removes
// whatever was not committed.
class Draft : Immovable {
 public:
  enum class Writers { one, several };

  virtual ~Draft() = default;
  virtual const std::string& place() const = 0;  // one spelling for each final place
  virtual bool replaces_something() const = 0;

  virtual void start() = 0;  // collective, and before the two below
  // `member` names a file of a directory, and is empty for a draft that is one file.
  virtual std::unique_ptr<RangeWriter> open(const std::string& member, Writers writers) = 0;
  virtual std::string local_path(const std::string& member) const = 0;  // for other programs

  // Every rank but 0 calls leave(); after a barrier, rank 0 calls commit().
  virtual void leave() = 0;
  virtual std::unique_ptr<Commit> commit() = 0;
};

struct DraftOptions {
  std::string name;  // a final slash means a directory
  bool overwrite = false;
  bool create_parents = false;
  bool marks_success = true;  // of a directory, by an empty file _SUCCESS
  // Whether a directory may hold a file of this name. Others protect it from being replaced.
  std::function<bool(const std::string&)> is_member = nullptr;
  // Recognizes a file that may be replaced without `overwrite`.
  bool (*is_earlier_one)(const std::string& path) = nullptr;
};

class Store : Immovable {
 public:
  virtual ~Store() = default;

  // Expands directories and globs, each in byte order of path and without the job's own files.
  virtual std::vector<InputFile> list(std::span<const std::string> names,
                                      const ListOptions& options) const = 0;
  // What open() needs to tell a file that has only grown from one that was rewritten. Some rank
  // asks right after the listing.
  virtual std::uint64_t mark(const InputFile& file, int rank) const = 0;
  virtual std::unique_ptr<RangeReader> open(const InputFile& file) const = 0;

  // Collective. Checks now what would otherwise fail after the work.
  virtual std::unique_ptr<Draft> draft(Comm& comm, DraftOptions options) const = 0;
};

// By the name's scheme. Throws a UsageError for one that no store has.
const Store& store_of(const std::string& name);

// Lists each name in its store.
std::vector<InputFile> list_inputs(const std::vector<std::string>& names,
                                   const ListOptions& options = {});

}  // namespace rankfold::detail

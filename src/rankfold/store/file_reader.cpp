// Reads ranges of a listed file, and detects one that was rewritten after the listing.

#include <fcntl.h>
#include <fmt/format.h>

#include <thread>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/require.h"
#include "rankfold/store/file_store.h"
#include "rankfold/system/file_status.h"

namespace rankfold::detail {
namespace {

enum class Change { none, grown, other };

std::uint64_t hash_of_ends(const InputFile& listed, const File& file) {
  constexpr std::uint64_t end_bytes = kib;
  std::array<char, 2 * end_bytes> ends{};
  const std::uint64_t first = std::min(listed.bytes, end_bytes);
  const std::uint64_t last = std::min(listed.bytes - first, end_bytes);
  file.read_at(0, ends.data(), first);
  file.read_at(listed.bytes - last, ends.data() + first, last);
  return hash_bytes({ends.data(), first + last});
}

Change change_in(const InputFile& listed, const FileStatus& now) {
  if (now.bytes == listed.bytes && now.modified_ns == listed.modified_ns) return Change::none;
  return now.bytes > listed.bytes && now.inode == listed.inode ? Change::grown : Change::other;
}

[[noreturn]] void refuse_changed(const InputFile& listed) {
  throw Error(listed.path + " was replaced, rewritten or shrank after the job started");
}

bool has_grown(const InputFile& listed, const File& file) {
  Change change = change_in(listed, fresh_status(file));
  if (change == Change::other) {  // an append sets the time first, and then the size
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    change = change_in(listed, fresh_status(file));
  }
  if (change == Change::other) refuse_changed(listed);
  return change == Change::grown;
}

class FileReader final : public RangeReader {
 public:
  explicit FileReader(InputFile listed)
      : listed_(std::move(listed)), file_(File::open(listed_.path, O_RDONLY)) {
    check_unchanged();
  }

  void read_at(std::uint64_t offset, char* to, std::size_t count) const override {
    require(offset + count <= listed_.bytes, "the range lies within the listed size");
    file_.read_at(offset, to, count);
  }
  void check_unchanged() const override {
    if (has_grown(listed_, file_) && hash_of_ends(listed_, file_) != listed_.mark)
      refuse_changed(listed_);
  }

 private:
  InputFile listed_;
  File file_;
};

}  // namespace

std::uint64_t FileStore::mark(const InputFile& listed, int rank) const {
  if (listed.pipe) return 0;
  const auto seen = fresh_status(listed.path);
  if (!seen || change_in(listed, *seen) == Change::other) refresh_names(listed.path);
  const File file = File::open(
      listed.path, O_RDONLY,
      seen || rank == 0
          ? listed.path
          : fmt::format("{} on rank {} (every rank must see every input)", listed.path, rank));
  has_grown(listed, file);
  return hash_of_ends(listed, file);
}

std::unique_ptr<RangeReader> FileStore::open(const InputFile& file) const {
  try {
    return std::make_unique<FileReader>(file);
  } catch (const Error&) {  // another host may have made the mark
    refresh_names(file.path);
    return std::make_unique<FileReader>(file);
  }
}

}  // namespace rankfold::detail

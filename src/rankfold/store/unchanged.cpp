#include "rankfold/store/unchanged.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <thread>

#include "rankfold/encoding/packed_key.h"
#include "rankfold/system/file_status.h"

namespace rankfold {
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

}  // namespace

Unchanged::Unchanged(const InputFile& listed, int rank) {
  if (listed.pipe) return;
  const auto seen = fresh_status(listed.path);
  if (!seen || change_in(listed, *seen) == Change::other) refresh_names(listed.path);
  const File file = File::open(
      listed.path, O_RDONLY,
      seen || rank == 0
          ? listed.path
          : fmt::format("{} on rank {} (every rank must see every input)", listed.path, rank));
  has_grown(listed, file);
  ends_ = hash_of_ends(listed, file);
}

File Unchanged::open(const InputFile& listed) const {
  File file = File::open(listed.path, O_RDONLY);
  check(listed, file);
  return file;
}

void Unchanged::check(const InputFile& listed, const File& file) const {
  if (has_grown(listed, file) && hash_of_ends(listed, file) != ends_) refuse_changed(listed);
}

}  // namespace rankfold

#include "rankfold/input/files_ahead.h"

#include "rankfold/formats/parquet/parquet.h"

namespace rankfold::detail {

std::unique_ptr<FileSource> open_on_rank(const InputFile& file, int rank) {
  try {
    return file.pipe ? nullptr : std::make_unique<FileSource>(file);
  } catch (const Error&) {  // the better explanation, if this rank cannot see the file
    store_of(file.path).mark(file, rank);
    throw;
  }
}

ReadAhead read_ahead_for(const Shard& shard, const InputOptions& options) {
  if (is_named_parquet(shard.file.path)) return {0, 0, 0};  // only some of its columns are read
  const std::uint64_t begin = shard.begin - std::min<std::uint64_t>(shard.begin, 16);
  const std::uint64_t end =
      std::min(shard.end + 2 * options.decompression.buffer_bytes, shard.file.bytes);
  return {begin, end, std::min(ReadAhead::least_memory + options.read_ahead, end - begin)};
}

std::unique_ptr<FileSource> FilesAhead::next() {
  constexpr std::size_t most_at_once = 16;
  const InputOptions& options = pass_.options;
  std::size_t held = 0;
  for (const auto& [file, memory] : opened_) held += memory;
  for (; !unopened_.empty() && opened_.size() < most_at_once; unopened_ = unopened_.subspan(1)) {
    const Shard& shard = unopened_.front();
    if (store_of(shard.file.path).is_local()) break;
    const ReadAhead ahead = read_ahead_for(shard, options);
    held += ahead.memory;
    if (held > ReadAhead::least_memory + options.read_ahead) break;
    if (memory_.bytes() < options.read_ahead) memory_ = Lease(*options.pool, options.read_ahead);
    opened_.emplace_back(std::make_unique<FileSource>(shard.file), ahead.memory);
    opened_.back().first->file().expect(ahead);
  }
  if (!opened_.empty()) {
    auto file = std::move(opened_.front().first);
    opened_.pop_front();
    return file;
  }
  const InputFile& file = unopened_.front().file;
  unopened_ = unopened_.subspan(1);
  return open_on_rank(file, pass_.comm.rank());
}

}  // namespace rankfold::detail

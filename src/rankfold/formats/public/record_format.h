#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace rankfold {

// A format of a job's own. It only measures one record; finding where a shard's first record starts
// is the engine's affair, so the result is the same however the file is split.
struct RecordFormat {
  // The length of the record at the front of `bytes`, or nothing if more bytes must decide.
  // `is_all` says that no more follow. It may be tried anywhere in a file, and should throw a
  // BadRecord where no record starts: the sooner it does, the faster the job.
  std::function<std::optional<std::size_t>(std::string_view bytes, bool is_all)> length;
  // Unless set, files are decompressed and decoded as for any text, and messages give lines.
  bool binary = false;
};

}  // namespace rankfold

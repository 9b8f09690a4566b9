#include "rankfold/hdfs/file_bytes.h"

#include <fcntl.h>

#include "rankfold/hdfs/shell.h"
#include "rankfold/store/replacement.h"

namespace rankfold::detail::hdfs {

void read_all(ByteSource& source, Take take) {
  Bytes buffer;
  char* const start = buffer.room(mib);
  while (const std::size_t count = source.read({start, mib})) take({start, count});
}

void read_bytes(const Path& path, Take take) {
  if (is_directory(path)) fail(path, "Is a directory");
  PipeSource source(File::open(path.local, O_RDONLY, path.shown), [] {});
  read_all(source, take);
}

void write_whole(const Path& path, FunctionRef<void(Take)> produce) {
  namespace fs = std::filesystem;
  const auto write_to = [&](const File& file) {
    produce([&](std::string_view bytes) { file.write(bytes); });
  };
  if (fs::is_other(path.local) || path.local.string().starts_with("/dev/"))
    return write_to(File::open(path.local, O_WRONLY | O_APPEND, path.shown));
  const fs::path place = fs::weakly_canonical(fs::absolute(path.local));
  const std::string hidden = hidden_name_beside(place);
  const File file = File::open(hidden, O_WRONLY | O_CREAT | O_EXCL, path.shown);
  try {
    if (fs::exists(place)) fs::permissions(hidden, fs::status(place).permissions());
    write_to(file);
    file.sync();
    fs::rename(hidden, place);
  } catch (...) {
    std::error_code ignored;
    fs::remove(hidden, ignored);
    throw;
  }
}

}  // namespace rankfold::detail::hdfs

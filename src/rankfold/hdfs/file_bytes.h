#pragma once

#include "rankfold/base/public/function_ref.h"
#include "rankfold/hdfs/paths.h"
#include "rankfold/store/byte_source.h"

namespace rankfold::detail::hdfs {

using Take = FunctionRef<void(std::string_view)>;

void read_all(ByteSource& source, Take take);
// Of a file or a pipe. Throws for a directory.
void read_bytes(const Path& path, Take take);

// The file appears whole or not at all. A device or a pipe is written to as it is.
void write_whole(const Path& path, FunctionRef<void(Take)> produce);

}  // namespace rankfold::detail::hdfs

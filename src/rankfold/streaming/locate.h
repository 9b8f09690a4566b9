#pragma once

#include <filesystem>

#include "rankfold/streaming/spec.h"
#include "rankfold/system/process.h"

namespace rankfold::detail::streaming {

// Makes the program's argv ready to spawn, or says what is missing. A relative name is sought among
// the shipped files, then on the PATH, and last in the current directory, as Hadoop's local runner
// would.
void locate(Program& program, const std::filesystem::path& shipped, const Variables& variables);

}  // namespace rankfold::detail::streaming

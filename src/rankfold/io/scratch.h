#pragma once

#include <string>

#include "rankfold/io/file.h"

namespace rankfold {

// $TMPDIR or /tmp, unless that is in memory and /var/tmp is on disk.
std::string default_scratch_directory();

// A file without a name, so that it goes when the process does, however that ends.
File open_scratch_file(const std::string& directory);

}  // namespace rankfold

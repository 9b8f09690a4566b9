#pragma once

#include <string>
#include <vector>

#include "rankfold/compress/public/codec_kind.h"

namespace rankfold {

struct OutputOptions {
  std::string path;           // empty or "-" for standard output; a final slash means a directory
  Codec codec = Codec::none;  // a file's extension also chooses one
  bool overwrite = false;
  bool create_parents = false;
  // Besides parts, the files that this job's directory may hold. Others protect it from replacing.
  std::vector<std::string> members = {};
};

}  // namespace rankfold

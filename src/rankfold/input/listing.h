#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rankfold {

struct InputFile {
  std::string path;
  std::uint64_t bytes = 0;
  std::int64_t modified_ns = 0;
  bool pipe = false;  // read once, by rank 0; "-" is standard input

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& path& bytes& modified_ns& pipe;
  }
};

// Expands directories and globs, each in byte order of path.
std::vector<InputFile> list_inputs(const std::vector<std::string>& arguments);

// Throws if replacing `output`, an existing file or directory, would destroy one of `files`.
void check_not_input(const std::string& output, const std::vector<InputFile>& files);

}  // namespace rankfold

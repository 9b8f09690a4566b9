#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace rankfold {

struct InputFile {
  std::string path;
  std::uint64_t bytes = 0;
  std::int64_t modified_ns = 0;
  bool pipe = false;  // read once, by rank 0; "-" is standard input
  std::uint64_t inode = 0;

  bool is_standard_input() const { return path == "-" || path == "/dev/stdin"; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& path& bytes& modified_ns& pipe& inode;
  }
};

// Whether a path is a file that the job itself keeps, such as its checkpoint.
using IsOwnFile = std::function<bool(const std::string&)>;

// Expands directories and globs, each in byte order of path and without the job's own files.
std::vector<InputFile> list_inputs(const std::vector<std::string>& arguments,
                                   const IsOwnFile& is_own);

// Throws if replacing `output`, an existing file or directory, would destroy one of `files`.
void check_not_input(const std::string& output, const std::vector<InputFile>& files);

}  // namespace rankfold

#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "rankfold/store/byte_source.h"

struct archive;

namespace rankfold::detail {

bool is_archive(std::string_view head);

// Streams the members of a zip or tar archive. As a source, it gives the current member's bytes.
class ArchiveReader : public ByteSource {
 public:
  enum class Kind { file, directory, symbolic_link, hard_link, other };
  struct Member {
    std::string path;
    Kind kind;
    std::string link_target;
  };

  ArchiveReader(BufferedReader& in, std::string name, std::size_t memory_limit);
  std::optional<Member> next();
  std::size_t read(std::span<char> to) override;

 private:
  [[noreturn]] void fail() const;
  void check_end();
  void count_members(std::string_view directory);

  BufferedReader& in_;
  std::string name_;
  std::size_t most_members_;
  std::size_t members_ = 0;
  bool reading_directory_ = false;
  bool zip_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::exception_ptr source_error_;  // must not unwind through the C library
};

}  // namespace rankfold::detail

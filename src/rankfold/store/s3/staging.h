#pragma once

#include <map>
#include <string>
#include <vector>

#include "rankfold/store/store.h"

namespace rankfold::detail::s3 {

// One request's worth of an object.
struct Part {
  std::uint32_t object;  // its place among the staged output's
  std::uint32_t number;  // from 1
  std::uint64_t offset;
  std::uint64_t bytes;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& object& number& offset& bytes;
  }
};

// S3 takes a part of 5 MiB to 5 GiB, except for the last, and 10,000 parts.
std::uint64_t part_bytes_for(std::uint64_t object_bytes);

// What one rank has written to a staged output. Ranks write ranges of any size, so the bytes wait
// in scratch space until each part can be put together on one rank.
class Staging : Immovable {
 public:
  Staging(const Scratch& scratch, std::string name) : scratch_(scratch), name_(std::move(name)) {}

  void write(const std::string& member, std::uint64_t offset, std::string_view bytes);

  struct PartsOfRank {
    std::vector<std::string> members;  // of the whole staged output, in order
    std::vector<Part> parts;           // this rank's
  };
  // Collective. Each part goes to the rank that has most of it.
  PartsOfRank share_out(Comm& comm, Exchange exchange);
  // What nobody has written is zeros.
  void read(const std::string& member, std::uint64_t offset, std::span<char> to) const;

 private:
  struct StagedRange {
    std::uint64_t bytes;
    std::uint64_t at;  // in the file
  };

  const Scratch& scratch_;
  std::string name_;
  File file_;
  std::uint64_t size_ = 0;
  std::map<std::string, std::map<std::uint64_t, StagedRange>>
      staged_ranges_;  // by member and offset
};

}  // namespace rankfold::detail::s3

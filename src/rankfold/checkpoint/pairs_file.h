#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rankfold/checkpoint/run_identity.h"
#include "rankfold/engine/local_pairs.h"

namespace rankfold::detail {

// Pairs in order, in one HDF5 file of a checkpoint.
struct PairsFile {
  std::uint64_t number = 0;
  std::uint64_t pairs = 0;
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;

  std::string path_in(const std::string& directory) const;
  static bool is_name(std::string_view name);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& number& pairs& bytes& checksum;
  }
};

// How saved pairs go back to the ranks. Each rank gets one segment, numbered by its rank.
enum class Loading {
  evenly,
  renumbered,      // the same, where keys end in the four bytes of their segment's number
  whole_segments,  // what one rank saved in a segment stays together
};

// Both are collective.
PairsFile write_pairs_file(LocalPairs& own, Loading loading, const std::string& directory,
                           std::uint64_t number, const RunIdentity& run);
void verify(Comm& comm, const PairsFile& file, const std::string& directory);  // throws DamagedData

// This rank's part of the files' pairs, one file after the other.
std::unique_ptr<LocalPairs> load_pairs(Engine& engine, const std::vector<PairsFile>& files,
                                       const std::string& directory, Loading loading);

}  // namespace rankfold::detail

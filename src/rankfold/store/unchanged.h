#pragma once

#include <cstdint>

#include "rankfold/store/listing.h"
#include "rankfold/system/file.h"

namespace rankfold {

// Tells an input that has only grown since the listing from one that was replaced or rewritten.
// Every function throws an Error that names the file.
class Unchanged {
 public:
  Unchanged() = default;
  // Make it right after the listing: it remembers how the content starts and ends.
  Unchanged(const InputFile& listed, int rank);

  File open(const InputFile& listed) const;
  void check(const InputFile& listed, const File& file) const;

 private:
  std::uint64_t ends_ = 0;  // their hash
};

}  // namespace rankfold

#pragma once

#include <string>

#include "rankfold/system/file.h"

namespace rankfold::detail {

// Where a rank keeps what it needs only for a while.
class Scratch {
 public:
  // Without a choice, the first of $TMPDIR, /tmp and /var/tmp that is on disk.
  explicit Scratch(const std::string& chosen);

  const std::string& directory() const { return directory_; }
  // A file without a name, so that it goes when the process does, however that ends.
  File open_file() const;
  // The same, but refused where it would take the memory that it is meant to free.
  File open_spill_file() const;
  void check_takes_spills() const;

 private:
  std::string directory_;
  bool takes_spills_ = true;
};

}  // namespace rankfold::detail

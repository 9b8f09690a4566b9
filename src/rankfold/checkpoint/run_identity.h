#pragma once

#include <string>

#include "rankfold/hdf5/hdf5_file.h"
#include "rankfold/store/store.h"

namespace rankfold::detail {

// What a checkpoint was computed from. `key` decides whether two runs are the same; the description
// only says where they are not.
class RunIdentity {
 public:
  std::string key;
  std::string program;  // must be the same too, where a file names one

  // Only rank 0's description counts.
  void describe(std::string_view what, std::string_view value);
  void describe(std::string_view role, const InputFile& file);

  // Collective. With `briefly`, a description of very many inputs is left out.
  void write_to(Comm& comm, Hdf5Writer& file, bool briefly) const;
  // Throws unless the file is this run's.
  void check(const Hdf5Reader& file) const;
  [[noreturn]] void refuse(const Hdf5Reader& file) const;  // and says what differs

 private:
  std::string difference_from(std::string_view earlier) const;

  std::string description_;  // lines of what, a tab and its value
};

}  // namespace rankfold::detail

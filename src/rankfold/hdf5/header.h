#pragma once

// The start of a file that is being written: all of it but the arrays' elements. The library lays
// it out in memory on one rank, so it does no I/O and no collective that could fail or hang.

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "rankfold/hdf5/library.h"

namespace rankfold::detail {

class Hdf5Header : Immovable {
 public:
  // `name` is for messages.
  explicit Hdf5Header(std::string name);

  // `object` is an array's name, or "/".
  void set(const std::string& object, const std::string& name, const Hdf5Writer::Attribute& value);
  // Returns the offset in the file at which the elements belong.
  std::uint64_t add_array(const std::string& name, Element element, std::uint64_t count);
  std::string_view finish();  // the bytes, which end before the first array

 private:
  std::int64_t checked(std::int64_t result) const;

  std::string name_;
  std::vector<char> image_;
  std::optional<Hdf5Handle> file_;
};

}  // namespace rankfold::detail

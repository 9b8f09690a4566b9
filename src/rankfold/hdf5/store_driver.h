#pragma once

#include <exception>

#include "rankfold/hdf5/library.h"
#include "rankfold/store/store.h"

namespace rankfold::detail {

// Lets the library read a file that is in no file system, by ranges.
class StoreDriver : Immovable {
 public:
  explicit StoreDriver(const InputFile& file);
  ~StoreDriver();

  herr_t choose_in(hid_t access_properties);
  void rethrow_failure();  // of a read, which the library only knows to have failed

 private:
  struct OpenFile;
  static H5FD_class_t callbacks();
  herr_t read(std::uint64_t offset, std::size_t count, char* to) noexcept;

  std::uint64_t size_;
  std::unique_ptr<RangeReader> reader_;
  std::exception_ptr failure_;
  hid_t id_;
};

}  // namespace rankfold::detail

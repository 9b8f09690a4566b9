#include "rankfold/hdf5/store_driver.h"

#include <cstring>

namespace rankfold::detail {

struct StoreDriver::OpenFile : H5FD_t {
  StoreDriver* driver;
  haddr_t end_of_addresses;
};

StoreDriver::StoreDriver(const InputFile& file)
    : size_(file.bytes), reader_(store_of(file.path).open(file)) {
  const H5FD_class_t table = callbacks();
  id_ = H5FDregister(&table);
}

StoreDriver::~StoreDriver() { H5FDunregister(id_); }

H5FD_class_t StoreDriver::callbacks() {
  H5FD_class_t table{};
#ifdef H5FD_CLASS_VERSION
  table.version = H5FD_CLASS_VERSION;
  table.value = H5_VFD_RESERVED;  // the first that is free for programs' own use
#endif
  table.name = "rankfold";
  table.maxaddr = HADDR_MAX >> 1U;
  table.fc_degree = H5F_CLOSE_STRONG;
  table.fapl_size = sizeof(void*);
  table.open = [](const char*, unsigned, hid_t properties, haddr_t) -> H5FD_t* {
    return new OpenFile{{}, *static_cast<StoreDriver* const*>(H5Pget_driver_info(properties)), 0};
  };
  table.close = [](H5FD_t* file) -> herr_t {
    delete static_cast<OpenFile*>(file);
    return 0;
  };
  table.get_eoa = [](const H5FD_t* file, H5FD_mem_t) {
    return static_cast<const OpenFile*>(file)->end_of_addresses;
  };
  table.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) -> herr_t {
    static_cast<OpenFile*>(file)->end_of_addresses = end;
    return 0;
  };
  table.get_eof = [](const H5FD_t* file, H5FD_mem_t) -> haddr_t {
    return static_cast<const OpenFile*>(file)->driver->size_;
  };
  table.read = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t offset, std::size_t count, void* to) {
    return static_cast<OpenFile*>(file)->driver->read(offset, count, static_cast<char*>(to));
  };
  table.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, std::size_t, const void*) -> herr_t {
    return -1;
  };
  return table;
}

herr_t StoreDriver::choose_in(hid_t access_properties) {
  StoreDriver* const self = this;
  return H5Pset_driver(access_properties, id_, &self);
}

// The library expects zeros past the end of a file.
herr_t StoreDriver::read(std::uint64_t offset, std::size_t count, char* to) noexcept {
  const std::size_t within = offset < size_ ? std::min<std::uint64_t>(count, size_ - offset) : 0;
  std::memset(to + within, 0, count - within);
  try {
    if (within > 0) reader_->read_at(offset, to, within);
  } catch (...) {
    failure_ = std::current_exception();
    return -1;
  }
  return 0;
}

void StoreDriver::rethrow_failure() {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace rankfold::detail

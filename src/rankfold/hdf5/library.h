#pragma once

// Shared by the files of this folder alone: it brings in the HDF5 library.

#include <hdf5.h>

#include "rankfold/hdf5/hdf5_file.h"

namespace rankfold::detail {

// Errors become one message of ours, not a printed stack.
inline void silence_hdf5() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

// The innermost reason for the last call's failure.
inline std::string hdf5_failure() {
  std::string reason;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &reason);
  return reason;
}

inline hid_t type_of(Element element) {
  const std::array types{H5T_STD_U8LE,  H5T_STD_U32LE,  H5T_STD_U64LE, H5T_STD_I32LE,
                         H5T_STD_I64LE, H5T_IEEE_F32LE, H5T_IEEE_F64LE};
  return types.at(static_cast<std::size_t>(element));
}

inline Hdf5Handle flat_space(hsize_t size) {
  return {H5Screate_simple(1, &size, nullptr), H5Sclose};
}

// An invalid handle if the range is not all inside the array.
inline Hdf5Handle range_of(hid_t array, hsize_t first, hsize_t count) {
  Hdf5Handle space(H5Dget_space(array), H5Sclose);
  if (H5Sget_simple_extent_ndims(space) != 1 ||
      H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, nullptr) < 0)
    return {};
  return space;
}

}  // namespace rankfold::detail

#include "rankfold/hdf5/header.h"

#include "rankfold/base/public/sizes.h"
#include "rankfold/store/replacement.h"

namespace rankfold::detail {
namespace {

// The library puts all metadata into one block of this size, and the arrays after it.
constexpr std::size_t header_bytes = 8 * kib;

// Lends the in-memory driver `image`, and refuses it more.
H5FD_file_image_callbacks_t callbacks_for(std::vector<char>& image) {
  H5FD_file_image_callbacks_t callbacks{};
  callbacks.image_realloc = [](void*, std::size_t size, H5FD_file_image_op_t, void* own) -> void* {
    return size <= header_bytes ? own : nullptr;
  };
  callbacks.image_free = [](void*, H5FD_file_image_op_t, void*) -> herr_t { return 0; };
  callbacks.udata_copy = [](void* own) { return own; };
  callbacks.udata_free = [](void*) -> herr_t { return 0; };
  callbacks.udata = image.data();
  return callbacks;
}

}  // namespace

Hdf5Header::Hdf5Header(std::string name) : name_(std::move(name)), image_(header_bytes) {
  silence_hdf5();
  const Hdf5Handle access(checked(H5Pcreate(H5P_FILE_ACCESS)), H5Pclose);
  checked(H5Pset_fapl_core(access, header_bytes, false));
  H5FD_file_image_callbacks_t callbacks = callbacks_for(image_);
  checked(H5Pset_file_image_callbacks(access, &callbacks));
  checked(H5Pset_meta_block_size(access, header_bytes));
  checked(H5Pset_small_data_block_size(access, 0));
  // The 1.8 layout has checksums on its metadata, and every reader since 2008 knows it.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  const Hdf5Handle creation(checked(H5Pcreate(H5P_FILE_CREATE)), H5Pclose);
  checked(H5Pset_obj_track_times(creation, false));
  // The driver would first load a file of the name that it is given.
  const std::string unused_name = hidden_name_beside("/header");
  file_.emplace(checked(H5Fcreate(unused_name.c_str(), H5F_ACC_TRUNC, creation, access)), H5Fclose);
}

std::int64_t Hdf5Header::checked(std::int64_t result) const {
  if (result < 0) throw Error("HDF5 cannot lay out " + name_ + ": " + hdf5_failure());
  return result;
}

void Hdf5Header::set(const std::string& object, const std::string& name,
                     const Hdf5Writer::Attribute& value) {
  const auto* text = std::get_if<std::string>(&value);
  const auto* real = std::get_if<double>(&value);
  const Hdf5Handle type(
      checked(H5Tcopy(text != nullptr ? H5T_C_S1
                                      : type_of(real != nullptr ? Element::f64 : Element::u64))),
      H5Tclose);
  const void* data =
      real != nullptr ? static_cast<const void*>(real) : std::get_if<std::uint64_t>(&value);
  if (text != nullptr) {
    checked(H5Tset_size(type, text->size() + 1));
    data = text->c_str();
  }
  const Hdf5Handle space(checked(H5Screate(H5S_SCALAR)), H5Sclose);
  const Hdf5Handle owner(checked(H5Oopen(*file_, object.c_str(), H5P_DEFAULT)), H5Oclose);
  const Hdf5Handle attribute(
      checked(H5Acreate2(owner, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT)), H5Aclose);
  checked(H5Awrite(attribute, type, data));
}

std::uint64_t Hdf5Header::add_array(const std::string& name, Element element, std::uint64_t count) {
  const Hdf5Handle creation(checked(H5Pcreate(H5P_DATASET_CREATE)), H5Pclose);
  checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  checked(H5Pset_obj_track_times(creation, false));
  const Hdf5Handle array(checked(H5Dcreate2(*file_, name.c_str(), type_of(element),
                                            flat_space(count), H5P_DEFAULT, creation, H5P_DEFAULT)),
                         H5Dclose);
  if (count == 0) return header_bytes;
  const haddr_t offset = H5Dget_offset(array);
  if (offset == HADDR_UNDEF || offset < header_bytes) checked(-1);
  return offset;
}

std::string_view Hdf5Header::finish() {
  if (!file_->close()) checked(-1);
  return {image_.data(), image_.size()};
}

}  // namespace rankfold::detail

// Reads HDF5 with the serial API, on each rank by itself.

#include <fcntl.h>
#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/hdf5/store_driver.h"

namespace rankfold::detail {

bool is_hdf5(std::string_view head) { return head.starts_with("\x89HDF\r\n\x1a\n"); }

Hdf5Reader::Hdf5Reader(const InputFile& file) : path_(file.path) {
  silence_hdf5();
  const Hdf5Handle access(checked(H5Pcreate(H5P_FILE_ACCESS)), H5Pclose);
  checked(H5Pset_file_locking(access, false, true));  // locks fail on some network file systems
  if (store_of(path_).is_local()) {
    File::open(path_, O_RDONLY);  // a file that is missing or forbidden is not damaged
  } else {
    driver_ = std::make_unique<StoreDriver>(file);
    checked(driver_->choose_in(access));
  }
  file_.emplace(checked(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, access)), H5Fclose);
}

Hdf5Reader::~Hdf5Reader() = default;

std::int64_t Hdf5Reader::checked(std::int64_t result) const {
  if (driver_) driver_->rethrow_failure();
  if (result >= 0) return result;
  // A read that the system refused says nothing about the file, and must not get it replaced.
  const std::string reason = hdf5_failure();
  std::string_view cause = reason;
  take_until(cause, "error message = '");
  if (!cause.empty()) throw Error(fmt::format("cannot read {}: {}", path_, take_until(cause, "'")));
  damaged("HDF5 cannot read it");
}

void Hdf5Reader::require_format(const std::string& format, std::uint64_t newest_version) const {
  if (!has("format") || text("format") != format)
    throw Error(fmt::format("{} is an HDF5 file, but not a {}", path_, format));
  if (const std::uint64_t version = integer("format_version"); version > newest_version) {
    throw Error(
        fmt::format("{} has format version {}, and this release reads up to {}; upgrade Rankfold",
                    path_, version, newest_version));
  }
}

bool Hdf5Reader::has(const std::string& attribute) const {
  return checked(H5Aexists(*file_, attribute.c_str())) > 0;
}

void Hdf5Reader::read_attribute(const std::string& object, const std::string& name,
                                std::int64_t type, void* to) const {
  const Hdf5Handle attribute(
      checked(H5Aopen_by_name(*file_, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT)),
      H5Aclose);
  if (H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(attribute), H5Sclose)) != 1) checked(-1);
  checked(H5Aread(attribute, type, to));
}

std::uint64_t Hdf5Reader::integer(const std::string& attribute) const {
  std::uint64_t value = 0;
  read_attribute("/", attribute, H5T_NATIVE_UINT64, &value);
  return value;
}

double Hdf5Reader::real(const std::string& attribute) const {
  double value = 0;
  read_attribute("/", attribute, H5T_NATIVE_DOUBLE, &value);
  return value;
}

std::string Hdf5Reader::text(const std::string& attribute) const {
  std::array<char, 1024> value{};
  const Hdf5Handle type(checked(H5Tcopy(H5T_C_S1)), H5Tclose);
  checked(H5Tset_size(type, value.size()));
  read_attribute("/", attribute, type, value.data());
  return value.data();
}

std::uint64_t Hdf5Reader::stored_checksum(const std::string& array) const {
  std::uint64_t value = 0;
  read_attribute(array, "checksum", H5T_NATIVE_UINT64, &value);
  return value;
}

Hdf5Handle Hdf5Reader::open_array(const std::string& name) const {
  return {checked(H5Dopen2(*file_, name.c_str(), H5P_DEFAULT)), H5Dclose};
}

bool Hdf5Reader::has_array(const std::string& array) const {
  const Hdf5Handle handle(H5Dopen2(*file_, array.c_str(), H5P_DEFAULT), H5Dclose);
  if (driver_) driver_->rethrow_failure();
  return handle >= 0;
}

std::vector<std::uint64_t> Hdf5Reader::shape_of(const std::string& array) const {
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const Hdf5Handle space(H5Dget_space(open_array(array)), H5Sclose);
  return {sizes.begin(),
          sizes.begin() + checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr))};
}

std::uint64_t Hdf5Reader::rows_in_chunk(const std::string& array) const {
  std::array<hsize_t, 2> chunk{1, 1};
  const Hdf5Handle creation(H5Dget_create_plist(open_array(array)), H5Pclose);
  if (H5Pget_layout(creation) == H5D_CHUNKED) checked(H5Pget_chunk(creation, 2, chunk.data()));
  return chunk[0];
}

void Hdf5Reader::read_block(const std::string& array, Element element,
                            std::array<std::uint64_t, 2> first, std::array<std::uint64_t, 2> count,
                            void* to) const {
  const Hdf5Handle handle = open_array(array);
  const H5T_class_t kind = H5Tget_class(Hdf5Handle(H5Dget_type(handle), H5Tclose));
  if (kind != H5T_INTEGER && kind != H5T_FLOAT)
    throw Error(fmt::format("the array {} in {} does not hold numbers", array, path_));
  const Hdf5Handle space(H5Dget_space(handle), H5Sclose);
  const std::array<hsize_t, 2> corner{first[0], first[1]};
  const std::array<hsize_t, 2> sides{count[0], count[1]};
  checked(
      H5Sselect_hyperslab(space, H5S_SELECT_SET, corner.data(), nullptr, sides.data(), nullptr));
  // Left alone, the library would clamp and truncate.
  bool changes = false;
  const auto notice = [](H5T_conv_except_t, hid_t, hid_t, void*, void*, void* flag) {
    *static_cast<bool*>(flag) = true;
    return H5T_CONV_UNHANDLED;
  };
  const Hdf5Handle transfer(checked(H5Pcreate(H5P_DATASET_XFER)), H5Pclose);
  const bool widens = kind == H5T_FLOAT && element == Element::f64;  // NaN and infinity count too
  if (!widens) checked(H5Pset_type_conv_cb(transfer, notice, &changes));
  checked(H5Dread(handle, type_of(element), flat_space(count[0] * count[1]), space, transfer, to));
  if (changes)
    throw Error(
        fmt::format("the array {} in {} holds a value that the job's type cannot", array, path_));
}

std::uint64_t Hdf5Reader::size_of(const std::string& array) const {
  return static_cast<std::uint64_t>(
      checked(H5Sget_simple_extent_npoints(Hdf5Handle(H5Dget_space(open_array(array)), H5Sclose))));
}

std::size_t Hdf5Reader::element_bytes(const std::string& array) const {
  return H5Tget_size(Hdf5Handle(H5Dget_type(open_array(array)), H5Tclose));
}

void Hdf5Reader::read(const std::string& array, Element element, std::uint64_t first, void* to,
                      std::size_t count) const {
  if (count == 0) return;
  const Hdf5Handle handle = open_array(array);
  checked(H5Dread(handle, type_of(element), flat_space(count), range_of(handle, first, count),
                  H5P_DEFAULT, to));
}

std::string Hdf5Reader::read_bytes(const std::string& array) const {
  const std::uint64_t size = size_of(array);
  hsize_t file_bytes = 0;
  checked(H5Fget_filesize(*file_, &file_bytes));
  if (size > file_bytes) damaged("an array is larger than the file");
  std::string bytes(size, '\0');
  if (read<char>(array, 0, bytes) != stored_checksum(array)) damaged("its checksum is wrong");
  return bytes;
}

void agree_on_damage(Comm& comm, const std::string& path, FunctionRef<void()> work) {
  std::string reason;
  try {
    work();
  } catch (const DamagedData& damage) {
    reason = damage.reason();
  }
  if (!comm.any(!reason.empty())) return;
  throw DamagedData(
      path, fold_at_root(comm, reason, [](const auto& all) { return std::ranges::max(all); }));
}

}  // namespace rankfold::detail

#include <fcntl.h>

#include "rankfold/hdf5/library.h"

namespace rankfold {
namespace {

std::string failure_of(const Output& output) {
  return "cannot write " + output.name() + "; the disk may be full, or over its quota";
}

}  // namespace

bool hdf5_file_left_open() {
  return H5Fget_obj_count(static_cast<hid_t>(H5F_OBJ_ALL), H5F_OBJ_FILE) > 0;
}

Hdf5Writer::Hdf5Writer(Comm& comm, Output& output, const std::string& format, std::uint64_t version)
    : comm_(comm), output_(output) {
  if (output.kind() != Output::Kind::file || output.codec() != Codec::none) {
    throw UsageError("an HDF5 file cannot be compressed, nor written to " + output.name());
  }
  silence_hdf5();
  const Hdf5Handle access(checked(H5Pcreate(H5P_FILE_ACCESS)), H5Pclose);
  checked(H5Pset_fapl_mpio(access, comm.native(), MPI_INFO_NULL));
  // The 1.8 layout has checksums on its metadata, and every reader since 2008 knows it.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  const std::string& path = output.stage();
  comm.barrier();
  file_.emplace(checked(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)), H5Fclose);
  plain_ = File::open(path, O_WRONLY, output.name());
  set("format", format);
  set("format_version", version);
}

// Closing is collective, and after a failure the other ranks may never come.
Hdf5Writer::~Hdf5Writer() {
  if (array_) array_->abandon();
  if (file_) file_->abandon();
}

std::int64_t Hdf5Writer::checked(std::int64_t result) const {
  if (result < 0) throw Error(failure_of(output_));
  return result;
}

void Hdf5Writer::set(const std::string& name, const Attribute& value) {
  set_on(*file_, name, value);
}

void Hdf5Writer::set_on(std::int64_t object, const std::string& name, const Attribute& value) {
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
  comm_.barrier();
  const Hdf5Handle attribute(
      checked(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT)), H5Aclose);
  checked(H5Awrite(attribute, type, data));
}

void Hdf5Writer::begin_array(const std::string& name, Element element, std::uint64_t count) {
  written_.push_back({name, element, comm_.sum_before(count)});
  const Hdf5Handle creation(checked(H5Pcreate(H5P_DATASET_CREATE)), H5Pclose);
  checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  checked(H5Pset_obj_track_times(creation, false));
  const Hdf5Handle space = flat_space(comm_.sum(count));
  array_.emplace(checked(H5Dcreate2(*file_, name.c_str(), type_of(element), space, H5P_DEFAULT,
                                    creation, H5P_DEFAULT)),
                 H5Dclose);
}

// Each rank's part is one long range, so collective buffering would only add a hop.
void Hdf5Writer::append(const void* values, std::size_t count) {
  if (count == 0) return;
  Written& array = written_.back();
  const std::uint64_t first = array.first + array.count;
  checked(H5Dwrite(*array_, type_of(array.element), flat_space(count),
                   range_of(*array_, first, count), H5P_DEFAULT, values));
  const std::size_t element_bytes = H5Tget_size(type_of(array.element));
  plain_.start_sync(H5Dget_offset(*array_) + first * element_bytes, count * element_bytes);
  array.checksum += checksum_of(array.element, first, values, count);
  array.count += count;
  comm_.poll();
}

void Hdf5Writer::end_array() {
  set_on(*array_, "checksum", comm_.sum(written_.back().checksum));
  if (!array_->close()) checked(-1);
}

void Hdf5Writer::write(const std::string& name, Element element, const void* values,
                       std::size_t count) {
  constexpr std::size_t most_at_once = 8 * mib;  // MPI-IO counts in 32 bits
  begin_array(name, element, count);
  for (std::size_t done = 0; done < count; done += most_at_once) {
    append(static_cast<const char*>(values) + done * H5Tget_size(type_of(element)),
           std::min(most_at_once, count - done));
  }
  end_array();
}

void Hdf5Writer::finish() {
  comm_.barrier();
  if (!file_->close()) checked(-1);
  plain_.sync();
  comm_.barrier();
  try {
    const Hdf5Reader reader(output_.staged_path());
    std::vector<std::uint64_t> chunk(32 * kib);
    for (const Written& array : written_) {
      std::uint64_t checksum = 0;
      for (std::uint64_t done = 0; done < array.count; done += chunk.size()) {
        const std::size_t count = std::min<std::uint64_t>(chunk.size(), array.count - done);
        reader.read(array.name, array.element, array.first + done, chunk.data(), count);
        checksum += checksum_of(array.element, array.first + done, chunk.data(), count);
        comm_.poll();
      }
      if (comm_.sum(checksum) != reader.stored_checksum(array.name)) checked(-1);
    }
  } catch (const DamagedData&) {
    checked(-1);
  }
}

}  // namespace rankfold

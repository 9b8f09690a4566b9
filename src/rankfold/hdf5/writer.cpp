// Writes HDF5 in parallel without MPI-IO. Rank 0 lays out the metadata, and each rank writes its
// elements at their offsets. That allows only contiguous arrays without compression.

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/require.h"
#include "rankfold/hdf5/header.h"

namespace rankfold::detail {

Hdf5Writer::Hdf5Writer(Comm& comm, Output& output, const std::string& format, std::uint64_t version)
    : comm_(comm), output_(output) {
  if (output.kind() != Output::Kind::file || output.codec() != Codec::none) {
    throw UsageError("an HDF5 file cannot be compressed, nor written to " + output.name());
  }
  if (output.written()) throw Error("an HDF5 file cannot follow what " + output.name() + " holds");
  output.start();
  file_ = output.open(0);
  if (comm.is_root()) header_ = std::make_unique<Hdf5Header>(output.name());
  set("format", format);
  set("format_version", version);
}

Hdf5Writer::~Hdf5Writer() = default;

void Hdf5Writer::set(const std::string& name, const Attribute& value) {
  if (header_) header_->set("/", name, value);
}

void Hdf5Writer::begin_array(const std::string& name, Element element, std::uint64_t size) {
  written_.push_back({name, element, size});
  array_offset_ = comm_.max(header_ ? header_->add_array(name, element, size) : 0);
}

void Hdf5Writer::put(std::uint64_t first, const void* values, std::size_t count) {
  WrittenArray& array = written_.back();
  require(first + count <= array.size, "the elements lie within the array");
  const std::size_t width = bytes_in(array.element);
  file_->write_at(array_offset_ + first * width, {static_cast<const char*>(values), count * width});
  array.checksum += checksum_of(array.element, first, values, count);
  if (array.ranges.empty() || array.ranges.back().second != first)
    array.ranges.emplace_back(first, first);
  array.ranges.back().second += count;
  comm_.poll();
}

void Hdf5Writer::end_array() {
  const WrittenArray& array = written_.back();
  std::array<std::uint64_t, 2> totals{array.checksum, 0};
  for (const auto& [first, end] : array.ranges) totals[1] += end - first;
  comm_.sum(totals);
  require(totals[1] == array.size, "as many elements were written as were counted");
  if (header_) header_->set(array.name, "checksum", totals[0]);
}

void Hdf5Writer::write(const std::string& name, Element element, const void* values,
                       std::size_t count) {
  constexpr std::size_t largest_write = mib;
  begin_array(name, element, comm_.sum(count));
  const std::uint64_t first = comm_.sum_before(count);
  for (std::size_t done = 0; done < count; done += largest_write) {
    put(first + done, static_cast<const char*>(values) + done * bytes_in(element),
        std::min(largest_write, count - done));
  }
  end_array();
}

void Hdf5Writer::finish() {
  if (header_) file_->write_at(0, header_->finish());
  file_->finish();
  comm_.barrier();
  try {
    if (const auto path = output_.local_path()) read_back(*path);
  } catch (const DamagedData& damage) {
    throw Error("cannot write " + output_.name() +
                ": the file system reported no error, but it reads back wrong (" + damage.reason() +
                ")");
  }
  output_.set_written({.is_final = true});
}

void Hdf5Writer::read_back(const std::string& path) const {
  const Hdf5Reader reader(path);
  std::vector<std::uint64_t> chunk(32 * kib);
  for (const WrittenArray& array : written_) {
    std::uint64_t checksum = 0;
    for (const auto& [first, end] : array.ranges) {
      for (std::uint64_t at = first; at < end; at += chunk.size()) {
        const std::size_t count = std::min<std::uint64_t>(chunk.size(), end - at);
        reader.read(array.name, array.element, at, chunk.data(), count);
        checksum += checksum_of(array.element, at, chunk.data(), count);
        comm_.poll();
      }
    }
    if (comm_.sum(checksum) != reader.stored_checksum(array.name))
      reader.damaged("a checksum is wrong");
  }
}

}  // namespace rankfold::detail

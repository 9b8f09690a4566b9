#include <fcntl.h>

#include "rankfold/hdf5/header.h"

namespace rankfold {

Hdf5Writer::Hdf5Writer(Comm& comm, Output& output, const std::string& format, std::uint64_t version)
    : comm_(comm), output_(output) {
  if (output.kind() != Output::Kind::file || output.codec() != Codec::none) {
    throw UsageError("an HDF5 file cannot be compressed, nor written to " + output.name());
  }
  file_ = File::open(output.stage(), O_WRONLY, output.name());
  if (comm.is_root()) header_ = std::make_unique<Hdf5Header>(output.name());
  set("format", format);
  set("format_version", version);
}

Hdf5Writer::~Hdf5Writer() = default;

void Hdf5Writer::set(const std::string& name, const Attribute& value) {
  if (header_) header_->set("/", name, value);
}

void Hdf5Writer::begin_array(const std::string& name, Element element, std::uint64_t count) {
  written_.push_back({name, element, comm_.sum_before(count)});
  const std::uint64_t total = comm_.sum(count);
  array_offset_ = comm_.max(header_ ? header_->add_array(name, element, total) : 0);
}

void Hdf5Writer::append(const void* values, std::size_t count) {
  Written& array = written_.back();
  const std::uint64_t first = array.first + array.count;
  const std::size_t width = bytes_in(array.element);
  file_.write_shared(array_offset_ + first * width,
                     {static_cast<const char*>(values), count * width});
  array.checksum += checksum_of(array.element, first, values, count);
  array.count += count;
  comm_.poll();
}

void Hdf5Writer::end_array() {
  const std::uint64_t checksum = comm_.sum(written_.back().checksum);
  if (header_) header_->set(written_.back().name, "checksum", checksum);
}

void Hdf5Writer::write(const std::string& name, Element element, const void* values,
                       std::size_t count) {
  constexpr std::size_t most_at_once = mib;
  begin_array(name, element, count);
  for (std::size_t done = 0; done < count; done += most_at_once) {
    append(static_cast<const char*>(values) + done * bytes_in(element),
           std::min(most_at_once, count - done));
  }
  end_array();
}

void Hdf5Writer::finish() {
  if (header_) file_.write_shared(0, header_->finish());
  file_.sync();
  file_ = File();  // an NFS client keeps stale pages of a file while it has it open for writing
  comm_.barrier();
  try {
    read_back();
  } catch (const DamagedData& damage) {
    throw Error("cannot write " + output_.name() +
                ": the file system reported no error, but it reads back wrong (" + damage.reason() +
                ")");
  }
}

void Hdf5Writer::read_back() const {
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
    if (comm_.sum(checksum) != reader.stored_checksum(array.name))
      reader.damaged("a checksum is wrong");
  }
}

}  // namespace rankfold

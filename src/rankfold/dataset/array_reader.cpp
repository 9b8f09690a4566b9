#include "rankfold/dataset/array_reader.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/comm/own_part.h"
#include "rankfold/system/file_status.h"

namespace rankfold::detail {

void read_array_slice(Engine& engine, Input& input, const ArraySlice& slice, Element element,
                      Observer& observer, VisitBlock visit) {
  const std::string& path = input.facts().first.path;
  if (input.facts().files != 1 || !is_hdf5(input.facts().first_bytes))
    throw Error("this job reads one HDF5 file, which must not be compressed or piped");
  refresh_names(path);
  const Hdf5Reader file(input.facts().first);
  if (!file.has_array(slice.name))
    throw Error(fmt::format("{} has no array {}", path, excerpt(slice.name)));
  const std::string array = fmt::format("the array {} in {}", slice.name, path);
  std::vector<std::uint64_t> shape = file.shape_of(slice.name);
  if (shape.size() == 1) shape.push_back(1);
  if (shape.size() != 2)
    throw Error(fmt::format("{} has {} dimensions, not one or two", array, shape.size()));
  const auto size_of = [&](const ArraySlice::Range& range, std::uint64_t size, const char* what) {
    const std::uint64_t end = range.end.value_or(size);
    if (range.begin > end || end > size)
      throw Error(fmt::format("{} has {}, and the job asks for {} to {}", array,
                              show_count(size, what), range.begin, end));
    return end - range.begin;
  };
  const std::uint64_t rows = size_of(slice.rows, shape[0], "row");
  const std::uint64_t columns = size_of(slice.columns, shape[1], "column");
  if (columns > engine.record_limit / bytes_in(element))
    throw Error(fmt::format("a row of {} is longer than a sixteenth of --memory", array));

  // In whole chunks where they fit, since the library decompresses a chunk for any part of it.
  const std::size_t row_bytes = std::max<std::size_t>(1, columns * bytes_in(element));
  const std::uint64_t chunk = file.rows_in_chunk(slice.name);
  const std::uint64_t step =
      std::min((mib / row_bytes / chunk + 1) * chunk, engine.record_limit / row_bytes);
  std::vector<std::uint64_t> block(std::min(step, rows) * row_bytes / 8 + 1);
  const auto [own_first, own_end] = own_part(engine.comm, rows);
  const std::uint64_t end = slice.rows.begin + own_end;
  const auto local = engine.comm.agreement().forbid_collectives();
  observer.start_segment(static_cast<std::uint32_t>(engine.comm.rank()));
  for (std::uint64_t first = slice.rows.begin + own_first; first < end;) {
    const std::uint64_t count = std::min(step - first % step, end - first);
    if (columns > 0)
      file.read_block(slice.name, element, {first, slice.columns.begin}, {count, columns},
                      block.data());
    visit(first, count, columns, block.data());
    first += count;
    engine.comm.poll();
    observer.consumed(count * row_bytes);
  }
  input.check_first_unchanged();
  engine.report.used_format("hdf5");
  engine.report.counter("records_read") += own_end - own_first;
  engine.report.counter("bytes_read") += (own_end - own_first) * row_bytes;
}

}  // namespace rankfold::detail

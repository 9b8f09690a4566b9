// The part of TableFiles that samples the start of the first file. All ranks get the sample, so all
// make the same plan.

#include <algorithm>
#include <numeric>

#include "rankfold/table/scan/table_files.h"

namespace rankfold::detail {

std::pair<double, std::vector<std::string>> TableFiles::read_sample(const RowCodec& codec,
                                                                    std::size_t width) {
  constexpr std::size_t most_rows = 2048;
  constexpr std::uint32_t step = 8;  // since a dictionary's entries may be long
  constexpr double usual_compression = 4;
  TableRequest request = request_of({.has_whole_rows = true});
  if (request.slots() < width) width = 0;
  for (std::size_t slot = 0; slot < request.slots(); ++slot)
    request.uses[slot].is_read = slot < width;
  request.merges_repeats = false;

  std::vector<std::string> rows;
  std::size_t room = ShardReader::head_bytes;
  double seen = 0;
  const auto add = [&](SourceBatch& batch) {
    seen += static_cast<double>(batch.rows());
    RowFaults faults;
    std::vector<ColumnPtr> columns;
    for (std::size_t slot = 0; slot < width; ++slot) columns.push_back(column(batch, slot, faults));
    const std::size_t count = width > 0 ? std::min(batch.rows(), most_rows - rows.size()) : 0;
    for (std::uint32_t first = 0; first < count && room > 0; first += step) {
      std::vector<std::uint32_t> some(std::min<std::size_t>(step, count - first));
      std::iota(some.begin(), some.end(), first);
      std::vector<ColumnPtr> cells;
      cells.reserve(width);
      for (const ColumnPtr& all : columns) cells.push_back(take(all, some));
      const ColumnPtr encoded = codec.encode(cells, some.size());
      for (const std::string_view row : encoded->texts()) {
        room -= std::min(room, row.size());
        if (room > 0) rows.emplace_back(row);
      }
    }
    return true;
  };
  for (const InputFile& file : input_.files()) {
    double rows_for_each_byte = 0;
    const auto read_start = [&](ShardReader& shard) {
      if (shard.name() != head_.file) return;
      TableReader reader(request);
      const Layout layout = detect_layout(reader, shard);
      auto bytes = static_cast<double>(std::max<std::uint64_t>(file.bytes, 1));
      if (TableReader::is_parquet(layout)) {
        reader.read(shard, layout, {}, [&](SourceBatch& batch) {
          add(batch);
          seen = static_cast<double>(batch.rows_of_file().value_or(0));
          shard.stop();
        });
      } else {
        reader.sample_head(shard, layout, add);
        if (!shard.head_is_all())
          bytes = static_cast<double>(shard.head().size()) /
                  (shard.is_decompressed() ? usual_compression : 1);
      }
      rows_for_each_byte = seen / bytes;
      shard.stop();
    };
    if (head_.file.starts_with(file.path) && input_.look(file, read_start))
      return {rows_for_each_byte * static_cast<double>(bytes()), std::move(rows)};
  }
  return {};
}

const TableFiles::TableSample& TableFiles::sample() {
  constexpr std::size_t most_columns = 64;
  if (sample_) return *sample_;
  if (input_.facts().has_pipe) return sample_.emplace(TableSample{static_cast<double>(bytes())});
  const Phase phase(engine_.report, "survey");
  std::vector<RowCodec::Kind> kinds;
  for (const Slot& slot : std::span(slots).first(std::min(slots.size(), most_columns)))
    kinds.push_back(slot.spec.holds_bytes() ? RowCodec::Kind::bytes : RowCodec::Kind::number);
  const RowCodec codec(kinds);
  auto [rows_of_table, rows] = engine_.comm.broadcast(read_sample(codec, kinds.size()));
  TableSample& sample =
      sample_.emplace(TableSample{rows_of_table, rows.size(), {}, std::move(rows)});
  sample.columns =
      codec.decode(std::vector<std::string_view>(sample.bytes.begin(), sample.bytes.end()));
  return sample;
}

}  // namespace rankfold::detail

// The rows are sorted by folder, and a part holds those that start within one chunk of its
// folder's bytes. So the cuts depend on the data alone.

#include <map>

#include "rankfold/comm/via_root.h"
#include "rankfold/formats/table/folders.h"
#include "rankfold/output/row_formatter.h"
#include "rankfold/table/operators/write.h"

namespace rankfold::detail {
namespace {

// What a row takes before compression. For Parquet it is an estimate, which depends on the values
// alone.
std::vector<std::uint64_t> sizes_of_rows(const Batch& batch, const ColumnIds& columns) {
  std::vector<std::uint64_t> sizes(batch.rows);
  for (const ColumnId id : columns) {
    const ColumnPtr column = without_dictionary(batch.columns[id]);
    for (std::size_t row = 0; row < batch.rows; ++row)
      sizes[row] +=
          column->is_null(row)
              ? 0
              : (column->physical == Physical::bytes ? column->texts()[row].size() + 4 : 8);
  }
  return sizes;
}

// A record's key is its folder, a zero and its segment. Its value is the row, and then the row's
// size.
std::string_view folder_in(std::string_view key) {
  return key.substr(0, key.size() - 1 - sizeof(std::uint32_t));
}
std::string_view row_in(const EncodedPair& record) {
  return record.value.substr(0, record.value.size() - sizeof(std::uint32_t));
}
std::uint32_t size_in(const EncodedPair& record) {
  return load<std::uint32_t>(row_in(record).end());
}

// How a segment starts and ends.
struct FoldersOfSegment {
  std::uint32_t number;
  std::optional<std::string> first = std::nullopt;
  std::string last = {};
  std::uint64_t bytes_in_last = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& number& first& last& bytes_in_last;
  }
};

std::vector<std::vector<std::uint64_t>> place_in_folders(
    const std::vector<std::vector<FoldersOfSegment>>& by_rank) {
  std::map<std::uint32_t, std::pair<const FoldersOfSegment*, std::size_t>> in_order;
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
    for (const FoldersOfSegment& segment : by_rank[rank])
      in_order[segment.number] = {&segment, rank};
  }
  std::vector<std::vector<std::uint64_t>> offsets(by_rank.size());
  std::string folder;
  std::uint64_t bytes = 0;
  for (const auto& [number, entry] : in_order) {
    const auto [segment, rank] = entry;
    offsets[rank].push_back(segment->first == folder ? bytes : 0);
    if (!segment->first) continue;
    bytes = segment->bytes_in_last + (segment->last == folder ? bytes : 0);
    folder = segment->last;
  }
  return offsets;
}

class PartWriter {
 public:
  PartWriter(PlanContext& context, Output& output)
      : context_(context),
        plan_(context.plan),
        output_(output),
        is_parquet_(plan_.syntax.format == RowFormat::parquet),
        layout_(plan_.columns, plan_.result) {}

  void write(OperatorPtr rows) {
    std::shared_ptr<Pairs> stored = store(std::move(rows));
    if (!plan_.partition_keys.empty()) stored = by_folder(stored->own(Order::any));
    if (is_parquet_) fit_types_to_values(context_, *read_stored(stored, layout_));
    LocalPairs& records = stored->own(Order::any);
    const std::vector<std::uint64_t> offsets = offsets_of_segments(records);

    constexpr std::array extensions{".tsv", ".csv", ".jsonl", ".parquet"};
    const auto writer =
        open_writer(context_, output_,
                    {.has_chosen_parts = true,
                     .extension = extensions.at(static_cast<std::size_t>(plan_.syntax.format))},
                    !is_parquet_);
    const Phase phase(context_.engine.report, "write");
    const RowLayout of_lines({{.storage = Storage::formatted, .is_nullable = false}}, {0});
    const RowLayout& layout = is_parquet_ ? layout_ : of_lines;
    const auto write_batch = [&](const Batch& batch) {
      writer->add(columns_of(batch, layout.ids()), batch.rows);
    };
    RowDecoder decoder(layout, *writer, write_batch);
    auto next_offset = offsets.begin();
    std::uint64_t offset = 0;
    std::optional<PartName> part;
    ForwardingObserver forwarding(decoder, [&](std::uint32_t) {
      offset = *next_offset++;
      part.reset();
    });
    const std::uint64_t part_bytes = output_.options().part_bytes;
    records.scan(Spool::Reader::drain, forwarding, [&](const EncodedPair& record) {
      const bool starts_folder = part && part->folder != folder_in(record.key);
      if (starts_folder) offset = 0;
      const std::uint64_t number = part_bytes == 0 ? 0 : offset / part_bytes;
      if (!part || starts_folder || part->number != number) {
        decoder.flush();
        writer->choose_part(part.emplace(PartName{std::string(folder_in(record.key)), number}));
      }
      offset += size_in(record);
      decoder.add({.whole = {}, .key = record.key, .value = row_in(record)});
    });
    decoder.flush();
    writer->finish();
  }

 private:
  void append_folders(Bytes& out, std::span<const ColumnPtr> keys, std::size_t row) {
    names_.resize(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      auto& [value, name] = names_[i];
      const auto own = keys[i]->is_null(row) ? std::nullopt : std::optional(keys[i]->texts()[row]);
      if (name.empty() || own != value) {
        value = own;
        name = folder_name({plan_.partition_names[i], value}) + "/";
      }
      out.append(name);
    }
  }

  std::shared_ptr<Pairs> store(OperatorPtr rows) {
    std::optional<RowFormatter> formatter;
    RowSyntax syntax = plan_.syntax;
    syntax.keeps_lines |= plan_.is_formatted;
    if (!is_parquet_) formatter.emplace(syntax, plan_.schema);
    Bytes key;
    Bytes value;
    const auto add = [&](const Batch& batch, LocalPairs& out) {
      const ColumnPtr encoded =
          formatter ? formatter->lines_of(columns_of(batch, plan_.result), batch.rows)
                    : layout_.encode(batch);
      const std::vector<std::uint64_t> sizes =
          formatter ? std::vector<std::uint64_t>() : sizes_of_rows(batch, plan_.result);
      std::vector<ColumnPtr> keys = columns_of(batch, plan_.partition_keys);
      std::ranges::transform(keys, keys.begin(), without_dictionary);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        key.clear();
        append_folders(key, keys, row);
        key.push_back(0);
        append_big_endian(key, out.segment(), sizeof(std::uint32_t));
        value.clear();
        value.append(encoded->texts()[row]);
        value.append_fixed(
            narrow<std::uint32_t>(formatter ? value.size() + syntax.line_end.size() : sizes[row]));
        out.add_raw(key.view(), value.view());
      }
    };
    context_.formats_rows = formatter.has_value();
    return collect(
        context_, std::move(rows),
        {.add = add,
         .loading = plan_.partition_keys.empty() ? Loading::evenly : Loading::renumbered});
  }

  std::shared_ptr<Pairs> by_folder(LocalPairs& records) const {
    auto sorted = std::make_unique<LocalPairs>(context_.engine);
    visit_in_order(records, UINT64_MAX, *sorted,
                   [&](const EncodedPair& record) { sorted->add_raw(record.key, record.value); });
    return std::make_shared<Pairs>(std::move(sorted), Pairs::State::in_order, false);
  }

  // For each of this rank's segments, the bytes that lie before it in its first folder.
  std::vector<std::uint64_t> offsets_of_segments(LocalPairs& records) const {
    std::vector<FoldersOfSegment> own;
    OnSegment observer([&](std::uint32_t number) { own.push_back({number}); });
    records.scan(Spool::Reader::keep, observer, [&](const EncodedPair& record) {
      FoldersOfSegment& segment = own.back();
      if (!segment.first) segment.first = folder_in(record.key);
      if (segment.last != folder_in(record.key))
        segment = {segment.number, segment.first, std::string(folder_in(record.key))};
      segment.bytes_in_last += size_in(record);
    });
    return ask_root(context_.engine.comm, own, place_in_folders);
  }

  PlanContext& context_;
  const QueryPlan& plan_;
  Output& output_;
  bool is_parquet_;
  RowLayout layout_;
  std::vector<std::pair<std::optional<std::string>, std::string>>
      names_;  // the last of each key's folders
};

}  // namespace

void write_parts(PlanContext& context, OperatorPtr rows, Output& output) {
  PartWriter(context, output).write(std::move(rows));
}

}  // namespace rankfold::detail

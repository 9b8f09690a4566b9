// Opens a Parquet file through our stores, with Arrow's allocations under the memory budget.

#include "rankfold/formats/parquet/file.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <fmt/format.h>

#include <map>

#include "rankfold/base/public/strings.h"
#include "rankfold/compress/codec.h"
#include "rankfold/formats/parquet/arrow_types.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

constexpr std::size_t beyond_share = 16 * mib;  // as other decoders get

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const auto& child : field.children) add_leaves(child, leaves);
}

std::pair<std::uint64_t, std::uint64_t> range_of(const parquet::ColumnChunkMetaData& chunk) {
  const std::int64_t dictionary = chunk.has_dictionary_page() ? chunk.dictionary_page_offset() : 0;
  const auto begin = static_cast<std::uint64_t>(
      dictionary > 0 ? std::min(dictionary, chunk.data_page_offset()) : chunk.data_page_offset());
  return {begin, begin + static_cast<std::uint64_t>(chunk.total_compressed_size())};
}

}  // namespace

// A stored file, as Arrow reads one.
class StoredBytes final : public arrow::io::RandomAccessFile {
 public:
  StoredBytes(const InputFile& listed, arrow::MemoryPool& pool)
      : listed_(listed), pool_(pool), reader_(store_of(listed.path).open(listed)) {}

  void expect(const std::map<std::uint64_t, std::uint64_t>& ranges) {
    std::erase_if(expected_, [&](const auto& entry) { return !ranges.contains(entry.first); });
    for (const auto& [begin, end] : ranges) {
      if (expected_.contains(begin)) continue;
      PrefetchRange& added = expected_[begin] = {end, store_of(listed_.path).open(listed_)};
      added.reader->expect({begin, end, ReadAhead::least_memory / ranges.size()});
    }
  }

  arrow::Result<std::int64_t> ReadAt(std::int64_t position, std::int64_t count, void* to) override {
    const auto offset = static_cast<std::uint64_t>(position);
    if (position < 0 || count < 0 || offset > listed_.bytes)
      return arrow::Status::IOError("an offset lies outside it");
    const std::uint64_t size = std::min(static_cast<std::uint64_t>(count), listed_.bytes - offset);
    auto near = expected_.upper_bound(offset);
    const bool is_expected = near != expected_.begin() && offset < (--near)->second.end;
    try {
      (is_expected ? near->second.reader : reader_)->read_at(offset, static_cast<char*>(to), size);
    } catch (const Error&) {  // the library would make it its own
      failure = std::current_exception();
      return arrow::Status::IOError("a read failed");
    }
    return static_cast<std::int64_t>(size);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t position,
                                                       std::int64_t count) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateResizableBuffer(count, &pool_));
    ARROW_ASSIGN_OR_RAISE(const std::int64_t got, ReadAt(position, count, buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(got, false));
    return std::shared_ptr<arrow::Buffer>(std::move(buffer));
  }
  using RandomAccessFile::ReadAt;
  arrow::Result<std::int64_t> GetSize() override {
    return static_cast<std::int64_t>(listed_.bytes);
  }

  // Parquet's reader keeps no position.
  arrow::Result<std::int64_t> Read(std::int64_t /*count*/, void* /*to*/) override {
    return unused();
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t /*count*/) override {
    return unused();
  }
  arrow::Status Seek(std::int64_t /*position*/) override { return unused(); }
  arrow::Result<std::int64_t> Tell() const override { return unused(); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  std::exception_ptr failure;

 private:
  struct PrefetchRange {
    std::uint64_t end;
    std::unique_ptr<RangeReader> reader;
  };
  static arrow::Status unused() { return arrow::Status::NotImplemented("reading in sequence"); }

  const InputFile& listed_;
  arrow::MemoryPool& pool_;
  std::unique_ptr<RangeReader> reader_;
  std::map<std::uint64_t, PrefetchRange> expected_;
};

ParquetFile::ParquetFile(InputFile listed, std::size_t budget)
    : listed_(std::move(listed)),
      record_limit_(shares::record.of(budget)),
      pool_(shares::decoder.of(budget) + beyond_share),
      bytes_(std::make_shared<StoredBytes>(listed_, pool_)) {
  check_ends();
  parquet::ReaderProperties by_pages(&pool_);
  by_pages.enable_buffered_stream();
  by_pages.set_page_checksum_verification(true);
  try {
    metadata_ = parquet::ParquetFileReader::Open(bytes_, by_pages)->metadata();
    if (metadata_->is_encryption_algorithm_set()) throw ArrowFailure("encrypted");
    // Each column that is read has a buffer.
    const std::int64_t leaves = std::max(metadata_->num_columns(), 1);
    by_pages.set_buffer_size(
        std::clamp<std::int64_t>(std::int64_t{4 * mib} / leaves, kib, 64 * kib));
    reader_ = parquet::ParquetFileReader::Open(bytes_, by_pages, metadata_);
    find_groups();
    find_columns();
  } catch (const std::exception& failure) {
    explain(failure);
  }
}

ParquetFile::~ParquetFile() = default;

void ParquetFile::check_ends() const {
  std::string end(4, '\0');
  const auto size = static_cast<std::int64_t>(listed_.bytes);
  if (!bytes_->ReadAt(std::max<std::int64_t>(0, size - 4), 4, end.data()).ok())
    std::rethrow_exception(bytes_->failure);
  if (end == "PARE") explain(ArrowFailure("encrypted"));
  if (end != "PAR1" || size < 12)
    throw DamagedData(listed_.path, "it does not end as Parquet does");
}

// However a writer has placed its groups, each must fall to one shard, and in order.
void ParquetFile::find_groups() {
  std::uint64_t rows_before = 0;
  std::uint64_t middle = 0;
  for (int number = 0; number < metadata_->num_row_groups(); ++number) {
    const auto group = metadata_->RowGroup(number);
    if (group->num_rows() <= 0 || group->num_columns() == 0) continue;
    const auto first = group->ColumnChunk(0);
    if (!first->file_path().empty())
      throw Error(listed_.path + " only points to other Parquet files; name those");
    const std::uint64_t end = range_of(*group->ColumnChunk(group->num_columns() - 1)).second;
    middle = std::clamp(range_of(*first).first / 2 + end / 2, middle, listed_.bytes - 1);
    groups_.push_back({number, rows_before, static_cast<std::uint64_t>(group->num_rows()), middle});
    rows_before += groups_.back().rows;
  }
  if (rows_before != static_cast<std::uint64_t>(metadata_->num_rows()))
    throw ArrowFailure("its row groups do not add up to its rows");
}

void ParquetFile::find_columns() {
  parquet::ArrowReaderProperties types(false);
  types.set_arrow_extensions_enabled(true);
  types.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  const parquet::SchemaDescriptor& leaves = *metadata_->schema();
  checked_by_arrow(parquet::arrow::SchemaManifest::Make(&leaves, metadata_->key_value_metadata(),
                                                        types, &manifest_));
  for (const auto& field : manifest_.schema_fields)
    columns_.push_back({&field, spec_of(field, leaves)});

  std::vector<std::string> names;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    names.push_back(columns_[i].spec.name);
    if (columns_[i].spec.type.id != TypeId::record) continue;
    for (const auto& member : columns_[i].field->children) {
      ColumnSpec& spec =
          columns_.emplace_back(ParquetColumn{&member, spec_of(member, leaves)}).spec;
      spec.name = names[i] + "." + spec.name;
      spec.is_nullable = true;
    }
  }
  names_ = NameIndex(names);
}

void ParquetColumn::add_leaves_to(std::vector<int>& leaves) const { add_leaves(*field, leaves); }

void ParquetFile::expect(std::span<const RowGroup> groups, const std::vector<int>& leaves) {
  constexpr std::size_t most_at_once = 32;
  if (store_of(listed_.path).is_local()) return;
  std::map<std::uint64_t, std::uint64_t> ranges;
  for (const RowGroup& group : groups) {
    for (const int leaf : leaves) {
      if (ranges.size() < most_at_once)
        ranges.insert(range_of(*metadata_->RowGroup(group.number)->ColumnChunk(leaf)));
    }
  }
  std::erase_if(ranges, [&](const auto& range) {
    return range.first >= std::min(range.second, listed_.bytes);
  });
  bytes_->expect(ranges);
}

void ParquetFile::explain(const std::exception& failure, const RowGroup* group,
                          const std::vector<int>& leaves) const {
  if (bytes_->failure) std::rethrow_exception(bytes_->failure);
  if (dynamic_cast<const Error*>(&failure) != nullptr) throw;
  const std::string_view reason = failure.what();
  if (reason == "encrypted")
    throw Error(listed_.path + " is encrypted Parquet, which cannot be read");
  if (pool_.refused == 0) {
    throw DamagedData(
        listed_.path,
        fmt::format("{}Arrow says {}",
                    group != nullptr ? fmt::format("of row group {}, ", group->number + 1) : "",
                    excerpt(reason)));
  }
  // At worst each column is one page, which is held compressed, decompressed and as values.
  std::size_t needed = 0;
  for (const int leaf : leaves) {
    const auto chunk = metadata_->RowGroup(group->number)->ColumnChunk(leaf);
    needed += static_cast<std::size_t>(2 * chunk->total_compressed_size() +
                                       3 * chunk->total_uncompressed_size());
  }
  needed = std::max(needed, 2 * pool_.refused) - beyond_share;
  throw Error(
      fmt::format("{} of {} does not fit in the budget; it needs up to --memory {}M",
                  group != nullptr ? fmt::format("row group {}", group->number + 1) : "the footer",
                  listed_.path, shares::decoder.whole_for(needed) / mib + 1));
}

}  // namespace rankfold::detail

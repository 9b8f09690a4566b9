// Random access to xz's blocks, through the index at the end of each stream.

#include <lzma.h>

#include <algorithm>
#include <array>

#include "rankfold/compress/blocks.h"

namespace rankfold::detail {

#if LZMA_VERSION >= 50040002  // the first that has lzma_filters_free()

namespace {

class XzBlocks final : public BlockDecoder {
 public:
  XzBlocks(FileSource& file, std::string name, std::size_t memory)
      : file_(file.file()),
        file_size_(file.size()),
        in_(file),
        name_(std::move(name)),
        memory_(memory) {}
  ~XzBlocks() override { lzma_end(&stream_); }

  // From the last stream to the first. liblzma's own reader takes time in the square of the
  // streams.
  void read_index() {
    for (std::uint64_t end = file_size_; end > 0;) {
      constexpr std::string_view padding("\0\0\0\0", 4);
      end = bytes_before(end, padding.size()) == padding ? end - padding.size() : read_stream(end);
      if (blocks_.size() * sizeof(IndexEntry) > memory_)
        throw Error(name_ + " has so many blocks that it needs a larger --memory");
    }
    std::ranges::sort(blocks_, {}, &IndexEntry::place);
  }

  std::optional<std::uint64_t> find(std::uint64_t from, std::uint64_t end) override {
    const std::size_t found = first_from(from);
    return found < first_from(end) ? std::optional(blocks_[found].place) : std::nullopt;
  }
  void start(std::uint64_t place, std::uint64_t end) override {
    next_ = first_from(place);
    end_ = first_from(end);
    inside_ = false;
  }
  std::uint64_t place() const override {
    return next_ < blocks_.size() ? blocks_[next_].place : 8 * file_size_;
  }

  std::size_t read(std::span<char> to) override {
    while (inside_ || next_ < end_) {
      if (!inside_) open(blocks_[next_++]);
      const lzma_ret code = decode(to);
      if (code != LZMA_OK && code != LZMA_STREAM_END) damaged();
      inside_ = code == LZMA_OK;
      if (stream_.avail_out < to.size()) return to.size() - stream_.avail_out;
    }
    return 0;
  }

 private:
  struct IndexEntry {
    std::uint64_t place;
    std::uint64_t unpadded_bytes;
    std::uint64_t plain_bytes;
    lzma_check check;
  };

  [[noreturn]] void damaged() const { throw DamagedData(name_, "invalid xz data or checksum"); }

  std::size_t first_from(std::uint64_t place) const {
    return static_cast<std::size_t>(
        std::ranges::lower_bound(blocks_, place, {}, &IndexEntry::place) - blocks_.begin());
  }

  // Valid until the next call.
  std::string_view bytes_before(std::uint64_t end, std::uint64_t count) {
    if (count > std::min<std::uint64_t>(end, memory_)) damaged();
    if (end - count < window_start_ || end > window_start_ + window_.size()) {
      window_.resize(std::min(end, std::max(count, 64 * kib)));
      window_start_ = end - window_.size();
      file_.read_at(window_start_, window_.data(), window_.size());
    }
    return std::string_view(window_).substr(end - count - window_start_, count);
  }

  // Adds the blocks of the stream that ends there, and returns its start.
  std::uint64_t read_stream(std::uint64_t end) {
    const auto before = [this](std::uint64_t place, std::uint64_t count) {
      return reinterpret_cast<const std::uint8_t*>(bytes_before(place, count).data());
    };
    lzma_stream_flags footer{};
    if (lzma_stream_footer_decode(&footer, before(end, LZMA_STREAM_HEADER_SIZE)) != LZMA_OK)
      damaged();
    lzma_index* decoded = nullptr;
    std::uint64_t memory = memory_;
    std::size_t used = 0;
    const lzma_ret code = lzma_index_buffer_decode(
        &decoded, &memory, nullptr, before(end - LZMA_STREAM_HEADER_SIZE, footer.backward_size),
        &used, footer.backward_size);
    const std::unique_ptr<lzma_index, void (*)(lzma_index*)> index(
        decoded, [](lzma_index* one) { lzma_index_end(one, nullptr); });
    if (code != LZMA_OK || used != footer.backward_size || lzma_index_stream_size(decoded) > end)
      damaged();
    const std::uint64_t start = end - lzma_index_stream_size(decoded);
    lzma_stream_flags header{};
    if (lzma_stream_header_decode(
            &header, before(start + LZMA_STREAM_HEADER_SIZE, LZMA_STREAM_HEADER_SIZE)) != LZMA_OK ||
        lzma_stream_flags_compare(&header, &footer) != LZMA_OK)
      damaged();
    lzma_index_iter at;
    for (lzma_index_iter_init(&at, decoded);
         lzma_index_iter_next(&at, LZMA_INDEX_ITER_BLOCK) == 0;) {
      blocks_.push_back({8 * (start + at.block.compressed_file_offset), at.block.unpadded_size,
                         at.block.uncompressed_size, footer.check});
    }
    return start;
  }

  lzma_ret decode(std::span<char> to) {
    in_.peek(1);
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(in_.view().data());
    stream_.avail_in = in_.view().size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(to.data());
    stream_.avail_out = to.size();
    const lzma_ret code = lzma_code(&stream_, LZMA_RUN);
    in_.consume(in_.view().size() - stream_.avail_in);
    return code;
  }

  void open(const IndexEntry& entry) {
    in_.seek(entry.place / 8);
    const std::string_view bytes = in_.peek(LZMA_BLOCK_HEADER_SIZE_MAX);
    const auto* header = reinterpret_cast<const std::uint8_t*>(bytes.data());
    std::array<lzma_filter, LZMA_FILTERS_MAX + 1> filters{};
    block_ = {};
    block_.version = 1;
    block_.check = entry.check;
    block_.filters = filters.data();
    block_.header_size = bytes.empty() ? 1 : lzma_block_header_size_decode(header[0]);
    if (block_.header_size > bytes.size() ||
        lzma_block_header_decode(&block_, nullptr, header) != LZMA_OK)
      damaged();
    in_.consume(block_.header_size);
    const bool fits = lzma_raw_decoder_memusage(filters.data()) <= memory_;
    const bool is_as_listed =
        lzma_block_compressed_size(&block_, entry.unpadded_bytes) == LZMA_OK &&
        (block_.uncompressed_size == LZMA_VLI_UNKNOWN ||
         block_.uncompressed_size == entry.plain_bytes);
    block_.uncompressed_size = entry.plain_bytes;
    const bool is_open = fits && is_as_listed && lzma_block_decoder(&stream_, &block_) == LZMA_OK;
    lzma_filters_free(filters.data(), nullptr);
    block_.filters = nullptr;
    if (!fits) throw Error(name_ + " was compressed with a window that needs a larger --memory");
    if (!is_open) damaged();
  }

  const RangeReader& file_;
  std::uint64_t file_size_;
  std::string window_;
  std::uint64_t window_start_ = 0;
  BufferedReader in_;
  std::string name_;
  std::size_t memory_;
  std::vector<IndexEntry> blocks_;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  bool inside_ = false;
  lzma_block block_{};
  lzma_stream stream_{};
};

}  // namespace

std::unique_ptr<BlockDecoder> xz_blocks(FileSource& file, const std::string& name,
                                        std::size_t memory) {
  auto blocks = std::make_unique<XzBlocks>(file, name, memory);
  blocks->read_index();
  return blocks;
}

#else

std::unique_ptr<BlockDecoder> xz_blocks(FileSource&, const std::string&, std::size_t) {
  return nullptr;
}

#endif

}  // namespace rankfold::detail

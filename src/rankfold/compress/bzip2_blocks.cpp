// Random access to bzip2's blocks, as in lbzip2 and Hadoop. A block starts at any bit, and only the
// next signature tells where it ends. Shifted to a byte boundary, and given a header and an end
// mark, it is a stream that libbz2 can read.

#include <array>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/compress/blocks.h"

namespace rankfold::detail {
namespace {

class Bzip2Blocks final : public BlockDecoder {
 public:
  Bzip2Blocks(FileSource& file, std::string name) : file_(file), name_(std::move(name)) {}

  std::optional<std::uint64_t> find(std::uint64_t from, std::uint64_t end) override {
    auto place = find_mark(from, end);
    while (place && bits_at(*place, mark_bits) != block_mark) place = find_mark(*place + 1, end);
    return place;
  }

  void start(std::uint64_t place, std::uint64_t end) override {
    checks.clear();
    block_.reset();
    end_ = end;
    place_ = place == 0 ? past_header(0) : place;
    pass_stream_ends();
  }

  std::size_t read(std::span<char> to) override {
    while (block_ || place_ < std::min(end_, 8 * file_.size())) {
      if (!block_) return open_block(to);
      if (const std::size_t count = block_->decoder->read(to); count > 0) return count;
      checks.push_back({false, crc_at(place_)});
      place_ = block_->end;
      block_.reset();
      pass_stream_ends();
    }
    return 0;
  }
  std::uint64_t place() const override { return place_; }

 private:
  static constexpr std::uint64_t block_mark = 0x314159265359;
  static constexpr std::uint64_t end_mark = 0x177245385090;
  static constexpr unsigned mark_bits = 48;
  static constexpr std::uint64_t most_block_bits = 8 * 3 * mib;

  struct Bzip2Block {
    Bzip2Block(std::string stream, std::uint64_t next, const std::string& name)
        : bytes(std::move(stream)), end(next), decoder(decompress(Codec::bzip2, in, name, 0)) {}
    std::string bytes;
    std::uint64_t end;
    MemorySource source{bytes};
    BufferedReader in{source, bytes.size()};
    std::unique_ptr<Decoder> decoder;
  };

  [[noreturn]] void damaged(const char* reason) const { throw DamagedData(name_, reason); }

  // With zeros past the file's end.
  const char* bytes_at(std::uint64_t offset, std::size_t count) {
    if (offset < window_start_ || offset + count > window_start_ + window_.size()) {
      window_start_ = offset;
      window_.assign(std::max(count, 512 * kib), '\0');
      if (offset < file_.size())
        file_.file().read_at(offset, window_.data(),
                             std::min<std::uint64_t>(window_.size(), file_.size() - offset));
    }
    return window_.data() + (offset - window_start_);
  }
  static std::uint64_t word_at(const char* bytes) {
    return __builtin_bswap64(load<std::uint64_t>(bytes));
  }
  std::uint64_t bits_at(std::uint64_t place, unsigned count) {
    return word_at(bytes_at(place / 8, 8)) << place % 8 >> (64 - count);
  }
  std::uint32_t crc_at(std::uint64_t mark) {
    return static_cast<std::uint32_t>(bits_at(mark + mark_bits, 32));
  }

  std::optional<std::uint64_t> find_mark(std::uint64_t from, std::uint64_t end) {
    // What the second byte of a mark can be, whichever bit it starts at.
    static constexpr auto may_be_second = [] {
      std::array<bool, 256> table{};
      for (unsigned shift = 0; shift < 8; ++shift)
        table[block_mark >> (32 + shift) & 0xff] = table[end_mark >> (32 + shift) & 0xff] = true;
      return table;
    }();
    constexpr std::size_t step = 16 * kib;
    end = std::min(end, 8 * file_.size());
    for (std::uint64_t offset = from / 8; 8 * offset < end; offset += step) {
      const char* const bytes = bytes_at(offset, step + 8);
      for (std::size_t at = 0; at < step; ++at) {
        if (!may_be_second[static_cast<unsigned char>(bytes[at + 1])]) continue;
        for (unsigned shift = 0; shift < 8; ++shift) {
          const std::uint64_t bits = word_at(bytes + at) << shift >> (64 - mark_bits);
          const std::uint64_t place = 8 * (offset + at) + shift;
          if ((bits == block_mark || bits == end_mark) && place >= from && place < end)
            return place;
        }
      }
    }
    return std::nullopt;
  }

  std::uint64_t past_header(std::uint64_t offset) {
    const std::string_view header(bytes_at(offset, 4), 4);
    if (!header.starts_with("BZh") || header[3] < '1' || header[3] > '9')
      damaged("invalid bzip2 data or checksum");
    if (offset + 4 == file_.size()) damaged("it ends early");
    return 8 * (offset + 4);
  }

  void pass_stream_ends() {
    while (place_ < 8 * file_.size() && bits_at(place_, mark_bits) == end_mark) {
      checks.push_back({true, crc_at(place_)});
      std::uint64_t offset = (place_ + mark_bits + 32 + 7) / 8;
      if (offset > file_.size()) damaged("it ends early");
      while (offset < file_.size() && *bytes_at(offset, 1) == '\0') ++offset;
      place_ = offset == file_.size() ? 8 * offset : past_header(offset);
    }
  }

  std::string as_stream(std::uint64_t begin, std::uint64_t end) {
    const std::uint32_t crc = crc_at(begin);
    const std::size_t whole_bytes = (end - begin) / 8;
    const auto odd_bits = static_cast<unsigned>((end - begin) % 8);
    const char* const from = bytes_at(begin / 8, whole_bytes + 16);
    std::string stream = "BZh9";
    stream.resize(4 + whole_bytes + 8);
    for (std::size_t at = 0; at <= whole_bytes; at += 7)
      store(stream.data() + 4 + at, __builtin_bswap64(word_at(from + at) << begin % 8));
    Uint128 tail = static_cast<unsigned char>(stream[4 + whole_bytes]) >> (8 - odd_bits);
    tail = ((tail << mark_bits | end_mark) << 32 | crc) << (8 - odd_bits);
    stream.resize(4 + whole_bytes);
    for (int byte = 10; byte >= (odd_bits == 0 ? 1 : 0); --byte)
      stream += static_cast<char>(tail >> 8 * byte);
    return stream;
  }

  // A mark can also occur within a block. What ends there fails before it gives a byte.
  std::size_t open_block(std::span<char> to) {
    constexpr int most_false_marks = 8;
    std::uint64_t end = place_;
    for (int tried = 0; tried <= most_false_marks && bits_at(place_, mark_bits) == block_mark;
         ++tried) {
      const auto next = find_mark(end + 1, place_ + most_block_bits);
      if (!next && tried == 0) damaged("it ends early");
      if (!next) break;
      end = *next;
      try {
        block_ = std::make_unique<Bzip2Block>(as_stream(place_, end), end, name_);
        if (const std::size_t count = block_->decoder->read(to); count > 0) return count;
      } catch (const DamagedData&) {
        block_.reset();
      }
    }
    damaged("invalid bzip2 data or checksum");
  }

  FileSource& file_;
  std::string name_;
  std::string window_;
  std::uint64_t window_start_ = 0;
  std::uint64_t place_ = 0;
  std::uint64_t end_ = 0;
  std::unique_ptr<Bzip2Block> block_;
};

}  // namespace

std::unique_ptr<BlockDecoder> bzip2_blocks(FileSource& file, const std::string& name) {
  return std::make_unique<Bzip2Blocks>(file, name);
}

}  // namespace rankfold::detail

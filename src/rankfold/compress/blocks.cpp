// Random access to gzip members and zstd frames. A block is found by its signature, which may occur
// by chance, so a start counts only once the block before it is seen to end there.

#include "rankfold/compress/blocks.h"

#include <array>
#include <bit>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

class MemberBlocks final : public BlockDecoder {
 public:
  MemberBlocks(Codec codec, FileSource& file, std::string name, std::size_t memory)
      : codec_(codec), in_(file), name_(std::move(name)), memory_(memory) {}

  std::optional<std::uint64_t> find(std::uint64_t from, std::uint64_t end) override {
    constexpr std::size_t mark_bytes = 4;
    const std::string_view rare =
        codec_ == Codec::gzip ? "\x8b" : "\xb5\x2a";  // a mark's second byte
    for (in_.seek((from + 7) / 8);
         8 * in_.offset() < end && in_.peek(mark_bytes).size() == mark_bytes;) {
      const std::string_view view = in_.view();
      for (std::size_t at = 0; at + mark_bytes <= view.size(); ++at) {
        if (view[at + 1] != rare.front() && view[at + 1] != rare.back()) continue;
        if (!is_mark(view.substr(at, mark_bytes))) continue;
        const std::uint64_t place = 8 * (in_.offset() + at);
        return place < end ? std::optional(place) : std::nullopt;
      }
      in_.consume(view.size() - mark_bytes + 1);
    }
    return std::nullopt;
  }

  void start(std::uint64_t place, std::uint64_t end) override {
    in_.seek(place / 8);
    decoder_ = decompress(codec_, in_, name_, memory_);
    decoder_->stop_at = (end + 7) / 8;
  }
  std::size_t read(std::span<char> to) override { return decoder_->read(to); }
  std::uint64_t place() const override { return 8 * in_.offset(); }

 private:
  bool is_mark(std::string_view bytes) const {
    if (codec_ == Codec::gzip) return bytes.starts_with("\x1f\x8b\x08") && (bytes[3] & 0xe0) == 0;
    const bool is_skippable_frame = (bytes[0] & 0xf0) == 0x50 && bytes.ends_with("\x2a\x4d\x18");
    return is_skippable_frame || bytes == "\x28\xb5\x2f\xfd";
  }

  Codec codec_;
  BufferedReader in_;
  std::string name_;
  std::size_t memory_;
  std::unique_ptr<Decoder> decoder_;
};

// gzip's mark is short enough to occur by chance.
std::optional<std::uint64_t> find_likely_block(BlockDecoder& blocks, Codec codec,
                                               std::uint64_t from, std::uint64_t bytes) {
  const std::uint64_t end = 8 * (from + bytes);
  auto place = blocks.find(8 * from, end);
  for (std::string trial(32 * kib, '\0'); place && codec == Codec::gzip;
       place = blocks.find(*place + 1, end)) {
    try {
      blocks.start(*place, *place + 1);
      for (std::size_t got = 0, count = 1; got < trial.size() && count > 0; got += count)
        count = blocks.read(trial);
      break;
    } catch (const DamagedData&) {
      continue;
    }
  }
  return place;
}

}  // namespace

std::unique_ptr<BlockDecoder> BlockDecoder::create(Codec codec, FileSource& file,
                                                   const std::string& name, std::size_t memory) {
  if (codec == Codec::bzip2) return bzip2_blocks(file, name);
  if (codec == Codec::xz) return xz_blocks(file, name, memory);
  if (codec != Codec::gzip && codec != Codec::zstd) return nullptr;
  return std::make_unique<MemberBlocks>(codec, file, name, memory);
}

bool follow_checks(std::uint32_t& crc, const std::vector<BlockCheck>& checks) {
  for (const BlockCheck& check : checks) {
    if (check.ends_stream && check.crc != crc) return false;
    crc = check.ends_stream ? 0 : std::rotl(crc, 1) ^ check.crc;
  }
  return true;
}

std::uint64_t range_bytes_for(FileSource& file, const std::string& name,
                              const DecompressOptions& options) try {
  BufferedReader in(file);
  const Codec codec = recognize_codec(in.peek(signature_bytes), name);
  const auto blocks = BlockDecoder::create(codec, file, name, options.decoder_memory);
  if (!blocks) return 0;
  in.seek(0);
  const auto plain = decompress(codec, in, name, options.decoder_memory);
  BufferedReader inner(*plain, signature_bytes);
  const std::string_view head = inner.peek(signature_bytes);
  if (head.empty() || !is_plain(head, "", options)) return 0;

  // A rank must be able to hold what a block decompresses to.
  const std::uint64_t largest = std::min(options.decoder_memory / 32, 64 * mib);
  constexpr std::uint64_t past_first_block = 16;
  const auto second = find_likely_block(*blocks, codec, past_first_block, largest);
  if (!second ||
      (file.size() > 2 * largest && !find_likely_block(*blocks, codec, file.size() / 2, largest)))
    return 0;
  const std::uint64_t block_bytes = *second / 8;
  return codec == Codec::bzip2 ? std::max(5 * block_bytes / 2, 16 * kib)
                               : std::max(block_bytes, 256 * kib);
} catch (const Error&) {
  return 0;  // reading it from its start will say what is wrong
}

}  // namespace rankfold::detail

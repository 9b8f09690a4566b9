// Streaming decompressors on the codecs' own libraries. Each reads any number of concatenated
// members, and verifies their checksums.

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <lzma.h>
#include <snappy-c.h>
#include <zstd.h>
#include <zstd_errors.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <bit>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/compress/codec.h"

namespace rankfold::detail {
namespace {

constexpr std::size_t most_at_once = 1 * gib;  // the libraries count in 32 bits

// Runs a library's decoder over one member after another.
class Members : public Decoder {
 public:
  Members(BufferedReader& in, std::string name) : in_(in), name_(std::move(name)) {}

  std::size_t read(std::span<char> to) final {
    to = to.first(std::min(to.size(), most_at_once));
    while (inside_ || start_member()) {
      const std::string_view from = in_.view().substr(0, most_at_once);
      const DecodeStep step = decode(from, to);
      in_.consume(from.size() - step.unread);
      inside_ = !step.member_ended;
      if (step.unfilled < to.size()) return to.size() - step.unfilled;
      if (inside_ && step.unread == from.size() && !in_.fill()) damaged("it ends early");
    }
    return 0;
  }

 protected:
  struct DecodeStep {
    std::size_t unread;
    std::size_t unfilled;
    bool member_ended;
  };
  virtual void restart() = 0;
  virtual DecodeStep decode(std::string_view from, std::span<char> to) = 0;

  [[noreturn]] void damaged(const std::string& reason) const { throw DamagedData(name_, reason); }
  [[noreturn]] void too_large() const {
    throw Error(name_ + " was compressed with a window that needs a larger --memory");
  }

 private:
  bool start_member() {
    while (started_ && in_.peek(1) == std::string_view("\0", 1)) in_.consume(1);  // padding
    if (in_.offset() >= stop_at) return false;
    if (in_.peek(16 * kib).empty()) return false;  // ISA-L wants a header in one piece
    restart();
    return inside_ = started_ = true;
  }

  BufferedReader& in_;
  std::string name_;
  bool inside_ = false;
  bool started_ = false;
};

const std::uint8_t* unsigned_data(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

// The C libraries share the names of these four fields.
template <class Stream>
void aim(Stream& stream, std::string_view from, std::span<char> to) {
  stream.next_in =
      reinterpret_cast<decltype(stream.next_in)>(const_cast<std::uint8_t*>(unsigned_data(from)));
  stream.avail_in = static_cast<std::uint32_t>(from.size());
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(to.data());
  stream.avail_out = static_cast<std::uint32_t>(to.size());
}

// ISA-L inflates about three times as fast as zlib.
class GzipDecoder : public Members {
 public:
  using Members::Members;

 private:
  void restart() override {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }
  DecodeStep decode(std::string_view from, std::span<char> to) override {
    aim(state_, from, to);
    const int code = isal_inflate(&state_);
    if (code == ISAL_INCORRECT_CHECKSUM) damaged("its checksum is wrong");
    if (code != ISAL_DECOMP_OK) damaged("invalid gzip data");
    return {state_.avail_in, state_.avail_out, state_.block_state == ISAL_BLOCK_FINISH};
  }
  inflate_state state_;
};

class ZlibDecoder : public Members {
 public:
  using Members::Members;
  ~ZlibDecoder() override { inflateEnd(&stream_); }

 private:
  void restart() override {
    inflateEnd(&stream_);
    if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
  }
  DecodeStep decode(std::string_view from, std::span<char> to) override {
    aim(stream_, from, to);
    const int code = inflate(&stream_, Z_NO_FLUSH);
    if (code != Z_OK && code != Z_STREAM_END && code != Z_BUF_ERROR) damaged("invalid zlib data");
    return {stream_.avail_in, stream_.avail_out, code == Z_STREAM_END};
  }
  z_stream stream_{};
};

class Bzip2Decoder : public Members {
 public:
  using Members::Members;
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  void restart() override {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  DecodeStep decode(std::string_view from, std::span<char> to) override {
    aim(stream_, from, to);
    const int code = BZ2_bzDecompress(&stream_);
    if (code != BZ_OK && code != BZ_STREAM_END) damaged("invalid bzip2 data or checksum");
    return {stream_.avail_in, stream_.avail_out, code == BZ_STREAM_END};
  }
  bz_stream stream_{};
};

class XzDecoder : public Members {
 public:
  XzDecoder(BufferedReader& in, const std::string& name, std::size_t limit)
      : Members(in, name), limit_(limit) {}
  ~XzDecoder() override { lzma_end(&stream_); }

 private:
  void restart() override {
    if (lzma_stream_decoder(&stream_, limit_, 0) != LZMA_OK) throw std::bad_alloc();
  }
  DecodeStep decode(std::string_view from, std::span<char> to) override {
    aim(stream_, from, to);
    const lzma_ret code = lzma_code(&stream_, LZMA_RUN);
    if (code == LZMA_MEMLIMIT_ERROR) too_large();
    if (code != LZMA_OK && code != LZMA_STREAM_END && code != LZMA_BUF_ERROR) {
      damaged("invalid xz data or checksum");
    }
    return {stream_.avail_in, stream_.avail_out, code == LZMA_STREAM_END};
  }
  std::size_t limit_;
  lzma_stream stream_{};
};

class ZstdDecoder : public Members {
 public:
  ZstdDecoder(BufferedReader& in, const std::string& name, std::size_t limit) : Members(in, name) {
    if (!context_) throw std::bad_alloc();
    const int window_bits = std::clamp(static_cast<int>(std::bit_width(limit)) - 1, 23, 31);
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, window_bits);
  }

 private:
  void restart() override { ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only); }
  DecodeStep decode(std::string_view from, std::span<char> to) override {
    ZSTD_inBuffer in{from.data(), from.size(), 0};
    ZSTD_outBuffer out{to.data(), to.size(), 0};
    const std::size_t code = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge) too_large();
    if (ZSTD_isError(code) != 0) damaged(ZSTD_getErrorName(code));
    return {in.size - in.pos, out.size - out.pos, code == 0};
  }
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx};
};

// Hadoop's framing of Snappy and LZ4. Lengths are big-endian.
//
// | Part of a block                      | Bytes                                          |
// |--------------------------------------|------------------------------------------------|
// | plain length                         | 4                                              |
// | chunks, until they decode to so much | each 4 of length, and then the compressed data |
class HadoopBlocksDecoder : public Decoder {
 public:
  HadoopBlocksDecoder(Codec codec, BufferedReader& in, std::string name, std::size_t limit)
      : codec_(codec), in_(in), name_(std::move(name)), limit_(std::min(limit / 2, most_at_once)) {}

  std::size_t read(std::span<char> to) override {
    while (ready_.empty()) {
      if (block_left_ > 0) {
        decode_chunk();
      } else if (in_.peek(1).empty()) {
        return 0;
      } else {
        block_left_ = take_length();
      }
    }
    const std::size_t count = ready_.copy(to.data(), to.size());
    ready_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view take(std::size_t count) {
    if (count > limit_) throw DamagedData(name_, "a chunk is longer than --memory allows");
    const std::string_view bytes = in_.peek(count);
    if (bytes.size() < count) throw DamagedData(name_, "it ends early");
    in_.consume(count);
    return bytes;
  }
  std::size_t take_length() { return __builtin_bswap32(load<std::uint32_t>(take(4).data())); }

  void decode_chunk() {
    const std::string_view chunk = take(take_length());
    std::size_t size = std::min({block_left_, limit_, 256 * chunk.size()});  // LZ4's best ratio
    char* to = plain_.room(size);
    bool valid = false;
    if (codec_ == Codec::hadoop_snappy) {
      valid = snappy_uncompress(chunk.data(), chunk.size(), to, &size) == SNAPPY_OK;
    } else {
      const int made = LZ4_decompress_safe(chunk.data(), to, static_cast<int>(chunk.size()),
                                           static_cast<int>(size));
      valid = made >= 0;
      size = static_cast<std::size_t>(made);
    }
    if (!valid) throw DamagedData(name_, "invalid compressed data");
    block_left_ -= size;
    ready_ = {to, size};
  }

  Codec codec_;
  BufferedReader& in_;
  std::string name_;
  std::size_t limit_;
  std::size_t block_left_ = 0;
  Bytes plain_;
  std::string_view ready_;
};

}  // namespace

std::unique_ptr<Decoder> decompress(Codec codec, BufferedReader& in, const std::string& name,
                                    std::size_t memory_limit) {
  switch (codec) {
    case Codec::gzip:
      return std::make_unique<GzipDecoder>(in, name);
    case Codec::zlib:
      return std::make_unique<ZlibDecoder>(in, name);
    case Codec::bzip2:
      return std::make_unique<Bzip2Decoder>(in, name);
    case Codec::xz:
      return std::make_unique<XzDecoder>(in, name, memory_limit);
    case Codec::zstd:
      return std::make_unique<ZstdDecoder>(in, name, memory_limit);
    case Codec::hadoop_snappy:
    case Codec::hadoop_lz4:
      return std::make_unique<HadoopBlocksDecoder>(codec, in, name, memory_limit);
    case Codec::none:
      break;
  }
  throw Error(name + " is not compressed");
}

}  // namespace rankfold::detail

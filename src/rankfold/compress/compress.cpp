// Streaming compressors on the codecs' own libraries. Each writes one member, and members can be
// concatenated, so ranks compress their parts independently.

#include <bzlib.h>
#include <lz4.h>
#include <lzma.h>
#include <snappy-c.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#include <vector>

#include "rankfold/base/public/sizes.h"
#include "rankfold/compress/codec.h"

namespace rankfold::detail {
namespace {

constexpr std::size_t chunk_bytes = 64 * kib;  // within the buffer of Hadoop's readers

void check_encoder(bool succeeded) {
  if (!succeeded) throw Error("compressing the output failed");
}

class Uncompressed : public Compressor {
 public:
  explicit Uncompressed(Deliver deliver) : deliver_(std::move(deliver)) {}
  void write(std::string_view bytes) override { deliver_(bytes); }
  void finish() override {}

 private:
  Deliver deliver_;
};

// Feeds a library's encoder a chunk at a time.
class Chunked : public Compressor {
 public:
  explicit Chunked(Deliver deliver) : deliver_(std::move(deliver)) {}

  void write(std::string_view bytes) final {
    while (!bytes.empty()) {
      std::string_view chunk = bytes.substr(0, chunk_bytes);
      bytes.remove_prefix(chunk.size());
      while (!chunk.empty()) step(chunk, false);
    }
  }
  void finish() final {
    std::string_view nothing;
    while (!step(nothing, true)) {
    }
  }

 protected:
  // Shortens `from` by what it read and `to` by what it filled. True when the member is whole.
  virtual bool encode(std::string_view& from, std::span<char>& to, bool last) = 0;

  template <class Stream, class Call>
  static auto run(Stream& stream, std::string_view& from, std::span<char>& to, Call call) {
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(from.data()));
    stream.avail_in = static_cast<unsigned>(from.size());
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(to.data());
    stream.avail_out = static_cast<unsigned>(to.size());
    const auto code = call();
    from.remove_prefix(from.size() - stream.avail_in);
    to = to.last(stream.avail_out);
    return code;
  }

 private:
  bool step(std::string_view& from, bool last) {
    std::span<char> room(buffer_);
    const bool whole = encode(from, room, last);
    deliver_({buffer_.data(), buffer_.size() - room.size()});
    return whole;
  }

  Deliver deliver_;
  std::vector<char> buffer_ = std::vector<char>(2 * chunk_bytes);
};

class DeflateEncoder : public Chunked {
 public:
  DeflateEncoder(Deliver deliver, bool gzip) : Chunked(std::move(deliver)) {
    constexpr int level = 4;  // several times faster than 6 on sorted text, and little larger
    check_encoder(
        deflateInit2(&stream_, level, Z_DEFLATED, gzip ? 31 : 15, 8, Z_DEFAULT_STRATEGY) == Z_OK);
  }
  ~DeflateEncoder() override { deflateEnd(&stream_); }

 private:
  bool encode(std::string_view& from, std::span<char>& to, bool last) override {
    const int code =
        run(stream_, from, to, [&] { return deflate(&stream_, last ? Z_FINISH : Z_NO_FLUSH); });
    check_encoder(code == Z_OK || code == Z_STREAM_END);
    return code == Z_STREAM_END;
  }
  z_stream stream_{};
};

class Bzip2Encoder : public Chunked {
 public:
  explicit Bzip2Encoder(Deliver deliver) : Chunked(std::move(deliver)) {
    check_encoder(BZ2_bzCompressInit(&stream_, 9, 0, 0) == BZ_OK);
  }
  ~Bzip2Encoder() override { BZ2_bzCompressEnd(&stream_); }

 private:
  bool encode(std::string_view& from, std::span<char>& to, bool last) override {
    const int code =
        run(stream_, from, to, [&] { return BZ2_bzCompress(&stream_, last ? BZ_FINISH : BZ_RUN); });
    check_encoder(code >= 0);
    return code == BZ_STREAM_END;
  }
  bz_stream stream_{};
};

class XzEncoder : public Chunked {
 public:
  explicit XzEncoder(Deliver deliver) : Chunked(std::move(deliver)) {
    check_encoder(lzma_easy_encoder(&stream_, 1, LZMA_CHECK_CRC64) == LZMA_OK);
  }
  ~XzEncoder() override { lzma_end(&stream_); }

 private:
  bool encode(std::string_view& from, std::span<char>& to, bool last) override {
    const lzma_ret code =
        run(stream_, from, to, [&] { return lzma_code(&stream_, last ? LZMA_FINISH : LZMA_RUN); });
    check_encoder(code == LZMA_OK || code == LZMA_STREAM_END);
    return code == LZMA_STREAM_END;
  }
  lzma_stream stream_{};
};

class ZstdEncoder : public Chunked {
 public:
  explicit ZstdEncoder(Deliver deliver) : Chunked(std::move(deliver)) {
    check_encoder(context_ != nullptr);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

 private:
  bool encode(std::string_view& from, std::span<char>& to, bool last) override {
    ZSTD_inBuffer in{from.data(), from.size(), 0};
    ZSTD_outBuffer out{to.data(), to.size(), 0};
    const std::size_t left =
        ZSTD_compressStream2(context_.get(), &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
    check_encoder(ZSTD_isError(left) == 0);
    from.remove_prefix(in.pos);
    to = to.subspan(out.pos);
    return left == 0;
  }
  std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx};
};

class HadoopBlocksEncoder : public Chunked {
 public:
  HadoopBlocksEncoder(Deliver deliver, Codec codec) : Chunked(std::move(deliver)), codec_(codec) {}

 private:
  bool encode(std::string_view& from, std::span<char>& to, bool last) override {
    if (last) return true;
    char* const body = to.data() + 8;
    std::size_t size = to.size() - 8;
    if (codec_ == Codec::hadoop_snappy) {
      check_encoder(snappy_compress(from.data(), from.size(), body, &size) == SNAPPY_OK);
    } else {
      size = static_cast<std::size_t>(LZ4_compress_default(
          from.data(), body, static_cast<int>(from.size()), static_cast<int>(size)));
      check_encoder(size > 0);
    }
    store(to.data(), __builtin_bswap32(static_cast<std::uint32_t>(from.size())));
    store(to.data() + 4, __builtin_bswap32(static_cast<std::uint32_t>(size)));
    from = {};
    to = to.subspan(8 + size);
    return false;
  }
  Codec codec_;
};

}  // namespace

std::unique_ptr<Compressor> Compressor::create(Codec codec, Deliver deliver) {
  switch (codec) {
    case Codec::gzip:
    case Codec::zlib:
      return std::make_unique<DeflateEncoder>(std::move(deliver), codec == Codec::gzip);
    case Codec::bzip2:
      return std::make_unique<Bzip2Encoder>(std::move(deliver));
    case Codec::xz:
      return std::make_unique<XzEncoder>(std::move(deliver));
    case Codec::zstd:
      return std::make_unique<ZstdEncoder>(std::move(deliver));
    case Codec::hadoop_snappy:
    case Codec::hadoop_lz4:
      return std::make_unique<HadoopBlocksEncoder>(std::move(deliver), codec);
    case Codec::none:
      break;
  }
  return std::make_unique<Uncompressed>(std::move(deliver));
}

}  // namespace rankfold::detail

#include <bzlib.h>
#include <lz4.h>
#include <lzma.h>
#include <snappy-c.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#include <vector>

#include "rankfold/compress/codec.h"

namespace rankfold {
namespace {

constexpr std::size_t chunk_bytes = 64 * kib;  // within the buffer of Hadoop's readers

void require(bool succeeded) {
  if (!succeeded) throw Error("compressing the output failed");
}

class Uncompressed : public Compressor {
 public:
  explicit Uncompressed(Sink sink) : sink_(std::move(sink)) {}
  void write(std::string_view bytes) override { sink_(bytes); }
  void finish() override {}

 private:
  Sink sink_;
};

// Feeds a library's encoder a chunk at a time.
class Chunked : public Compressor {
 public:
  explicit Chunked(Sink sink) : sink_(std::move(sink)) {}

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
    sink_({buffer_.data(), buffer_.size() - room.size()});
    return whole;
  }

  Sink sink_;
  std::vector<char> buffer_ = std::vector<char>(2 * chunk_bytes);
};

class DeflateEncoder : public Chunked {
 public:
  DeflateEncoder(Sink sink, bool gzip) : Chunked(std::move(sink)) {
    constexpr int level = 4;  // several times faster than 6 on sorted text, and little larger
    require(deflateInit2(&stream_, level, Z_DEFLATED, gzip ? 31 : 15, 8, Z_DEFAULT_STRATEGY) ==
            Z_OK);
  }
  ~DeflateEncoder() override { deflateEnd(&stream_); }

 private:
  bool encode(std::string_view& from, std::span<char>& to, bool last) override {
    const int code =
        run(stream_, from, to, [&] { return deflate(&stream_, last ? Z_FINISH : Z_NO_FLUSH); });
    require(code == Z_OK || code == Z_STREAM_END);
    return code == Z_STREAM_END;
  }
  z_stream stream_{};
};

class Bzip2Encoder : public Chunked {
 public:
  explicit Bzip2Encoder(Sink sink) : Chunked(std::move(sink)) {
    require(BZ2_bzCompressInit(&stream_, 9, 0, 0) == BZ_OK);
  }
  ~Bzip2Encoder() override { BZ2_bzCompressEnd(&stream_); }

 private:
  bool encode(std::string_view& from, std::span<char>& to, bool last) override {
    const int code =
        run(stream_, from, to, [&] { return BZ2_bzCompress(&stream_, last ? BZ_FINISH : BZ_RUN); });
    require(code >= 0);
    return code == BZ_STREAM_END;
  }
  bz_stream stream_{};
};

class XzEncoder : public Chunked {
 public:
  explicit XzEncoder(Sink sink) : Chunked(std::move(sink)) {
    require(lzma_easy_encoder(&stream_, 1, LZMA_CHECK_CRC64) == LZMA_OK);
  }
  ~XzEncoder() override { lzma_end(&stream_); }

 private:
  bool encode(std::string_view& from, std::span<char>& to, bool last) override {
    const lzma_ret code =
        run(stream_, from, to, [&] { return lzma_code(&stream_, last ? LZMA_FINISH : LZMA_RUN); });
    require(code == LZMA_OK || code == LZMA_STREAM_END);
    return code == LZMA_STREAM_END;
  }
  lzma_stream stream_{};
};

class ZstdEncoder : public Chunked {
 public:
  explicit ZstdEncoder(Sink sink) : Chunked(std::move(sink)) {
    require(context_ != nullptr);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

 private:
  bool encode(std::string_view& from, std::span<char>& to, bool last) override {
    ZSTD_inBuffer in{from.data(), from.size(), 0};
    ZSTD_outBuffer out{to.data(), to.size(), 0};
    const std::size_t left =
        ZSTD_compressStream2(context_.get(), &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
    require(ZSTD_isError(left) == 0);
    from.remove_prefix(in.pos);
    to = to.subspan(out.pos);
    return left == 0;
  }
  std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx};
};

class HadoopBlocksEncoder : public Chunked {
 public:
  HadoopBlocksEncoder(Sink sink, Codec codec) : Chunked(std::move(sink)), codec_(codec) {}

 private:
  bool encode(std::string_view& from, std::span<char>& to, bool last) override {
    if (last) return true;
    char* const body = to.data() + 8;
    std::size_t size = to.size() - 8;
    if (codec_ == Codec::hadoop_snappy) {
      require(snappy_compress(from.data(), from.size(), body, &size) == SNAPPY_OK);
    } else {
      size = static_cast<std::size_t>(LZ4_compress_default(
          from.data(), body, static_cast<int>(from.size()), static_cast<int>(size)));
      require(size > 0);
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

std::unique_ptr<Compressor> Compressor::create(Codec codec, Sink sink) {
  switch (codec) {
    case Codec::gzip:
    case Codec::zlib:
      return std::make_unique<DeflateEncoder>(std::move(sink), codec == Codec::gzip);
    case Codec::bzip2:
      return std::make_unique<Bzip2Encoder>(std::move(sink));
    case Codec::xz:
      return std::make_unique<XzEncoder>(std::move(sink));
    case Codec::zstd:
      return std::make_unique<ZstdEncoder>(std::move(sink));
    case Codec::hadoop_snappy:
    case Codec::hadoop_lz4:
      return std::make_unique<HadoopBlocksEncoder>(std::move(sink), codec);
    case Codec::none:
      break;
  }
  return std::make_unique<Uncompressed>(std::move(sink));
}

}  // namespace rankfold
